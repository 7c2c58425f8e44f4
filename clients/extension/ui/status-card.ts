// What is going on, with Start, Stop and Resume, at the top of the popup and the settings.

import type { Overview } from "../protocol/commands.ts";
import { drawOwnTabList, drawWorkList } from "./agent-lists.ts";
import { byId, showText } from "./dom.ts";
import { shortcutFor } from "./shortcut.ts";
import { createStatusRows } from "./status-rows.ts";
import { createWaitingCard, drawWaitingList } from "./waiting-list.ts";
import { describePairingProblem, describeStatus, isSetUp, pluralize } from "./wording.ts";
import { send } from "./worker.ts";

const TOGGLE_NAMES = { start: "Start", stop: "Stop all agents", resume: "Resume" };

byId("status").append(...createStatusRows());
byId("status").after(createWaitingCard());
const shortcut = await shortcutFor("stop");

byId("show-questions").onclick = () => send({ command: "showQuestions" });
byId("retry").onclick = () => pressAndLeave("start");
byId("disconnect").onclick = () => pressAndLeave("disconnect");

export function drawStatusCard(overview: Overview): void {
  const { status, pairing, stopped, questions, presetsProblem, policy } = overview;
  const { headline, explanation } = describeStatus(overview);
  const started = status.state !== "disconnected";
  byId("status").dataset.state = started && stopped ? "stopped" : status.state;
  showText("headline", headline);
  showText("explanation", explanation);
  byId("encrypted").hidden = !pairing?.confirmed || status.state !== "connected";
  showText("pairing-problem", describePairingProblem(overview));
  showText("presets-problem", presetsProblem && `presets.json was not used. ${presetsProblem}`);
  showText(
    "policy-problem",
    policy.problem &&
      `Your organization’s policy has a fault, so every site is blocked. ${policy.problem}`,
  );
  byId("questions").hidden = questions === 0;
  showText("question-count", `${pluralize(questions, "question")} for you`);
  void drawWorkList(started && !stopped ? overview.working : []);
  drawOwnTabList(overview);
  drawWaitingList(overview);

  // One button for all three, so that it keeps the keyboard's focus.
  const command = started ? (stopped ? "resume" : "stop") : "start";
  showText("toggle", isSetUp(overview) ? TOGGLE_NAMES[command] : "");
  byId("toggle").className = command === "stop" ? "danger" : "primary";
  byId("toggle").onclick = ({ detail: clicks }) => {
    // The second half of a double click on Stop must not resume.
    if (command === "stop" || clicks < 2) void send({ command });
  };
  byId("retry").hidden = status.state !== "failed" || stopped;
  byId("while-started").hidden = !started;
  const howToStop = shortcut && `Or press ${shortcut} in any tab.`;
  byId("stop-hint").textContent = stopped ? "To go offline as well:" : howToStop;
}

/** For a button that goes away once it has worked. */
function pressAndLeave(command: "start" | "disconnect"): void {
  byId("toggle").focus();
  void send({ command });
}
