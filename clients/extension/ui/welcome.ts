// The first page. It shows the one thing to do now: pair, wait, or start using an agent.

import type { Overview } from "../protocol/commands.ts";
import { byId, focusHeading, showText } from "./dom.ts";
import { drawCommands } from "./own-command.ts";
import { drawPairForm } from "./pair-form.ts";
import { createWaitingCard, drawWaitingList } from "./waiting-list.ts";
import { describePairingProblem, describeStatus, isSetUp, needsPairing } from "./wording.ts";
import { send, watch } from "./worker.ts";

byId("status").after(createWaitingCard());
byId("start").onclick = () => send({ command: "start" });

watch((overview) => {
  drawCommands(overview);
  drawStatus(overview);
  drawWaitingList(overview);
  drawPairing(overview);
  drawNextSteps(overview);
});

function drawStatus(overview: Overview): void {
  const { status, pairing, stopped } = overview;
  const { headline, explanation } = describeStatus(overview);
  const isStarted = status.state !== "disconnected";
  byId("status").hidden = !isSetUp(overview);
  byId("status").dataset.state = isStarted && stopped ? "stopped" : status.state;
  showText("headline", headline);
  showText("explanation", explanation);
  byId("encrypted").hidden = !pairing?.confirmed || status.state !== "connected";
  byId("start").hidden = isStarted;
}

function drawPairing(overview: Overview): void {
  const card = byId("pairing");
  const wasHidden = card.hidden;
  card.hidden = !needsPairing(overview);
  drawPairForm(overview);
  showText("pairing-problem", describePairingProblem(overview));
  if (wasHidden && !card.hidden) byId("pairing-string").focus({ preventScroll: true });
  if (!wasHidden && card.hidden) focusHeading("headline");
}

function drawNextSteps({ status, testPage, isPairedByFolder }: Overview): void {
  byId("next").hidden = status.state !== "connected";
  // `setup` has added the bridge to the person's agents.
  byId("add-agent").hidden = isPairedByFolder;
  showText(
    "request",
    testPage
      ? `Use BrowserBridge to fill in the form at ${testPage}`
      : "Use BrowserBridge to sum up the page that I have open.",
  );
  byId("test-page").hidden = !testPage;
  byId("test-page").onclick = () => chrome.tabs.create({ url: testPage });
}
