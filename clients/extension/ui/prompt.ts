// The prompt window: shows the oldest question, and sends the person's answer to the worker.

import {
  type Choice,
  type FromPrompt,
  PROMPT_PORT,
  type ShownQuestion,
  type ToPrompt,
} from "../protocol/prompts.ts";
import { byId, showText } from "./dom.ts";
import { chosenAccess, drawAccessChoices } from "./prompt-access.ts";
import { drawCrossings } from "./prompt-crossings.ts";
import { drawPicker, pickedFiles } from "./prompt-files.ts";
import { expectPerson, guard, isLocked, restartGuard } from "./prompt-guard.ts";
import { drawQuestion } from "./prompt-question.ts";
import { keepWindowFitted } from "./prompt-size.ts";
import { drawSummary } from "./prompt-summary.ts";
import { chosenKinds, drawWrites } from "./prompt-writes.ts";
import { showTab } from "./show-tab.ts";
import { pluralize } from "./wording.ts";
import { send } from "./worker.ts";

const port = chrome.runtime.connect({ name: PROMPT_PORT });
let shown: ShownQuestion | undefined;

port.onMessage.addListener((message: ToPrompt) => {
  if (message === "summoned") expectPerson();
  else draw(message);
});

function draw(showing: ShownQuestion): void {
  const { id, question, othersWaiting } = showing;
  const others = `${pluralize(othersWaiting, "more question")} after this.`;
  showText("others", othersWaiting ? others : "");
  if (id === shown?.id) return;
  shown = showing;
  drawQuestion(question);
  drawAccessChoices(showing);
  drawPicker(question);
  drawWrites(question);
  drawSummary(question);
  drawCrossings(question);
  Object.assign(byId("question"), { hidden: false, ariaBusy: "false" }).dataset.id = String(id);
  restartGuard();
  byId("heading").focus();
  scrollTo(0, 0);
}

// The worker died, and its questions with it.
port.onDisconnect.addListener(() => {
  shown = undefined;
  byId("question").hidden = true;
  showText("heading", "This question has ended.");
  // A copy of this page in a tab stays, to say so.
  void chrome.windows.getCurrent().then(({ type }) => type === "popup" && close());
});

guard(byId("allow"), () => {
  if (shown?.question.kind === "send") return answer(chosenKinds());
  if (shown?.question.kind !== "pick") return answer(chosenAccess());
  const files = pickedFiles();
  if (files) answer({ choice: "files", files });
});
guard(byId("block"), () => answer({ choice: "block" }));
guard(byId("deny"), () => answer({ choice: "deny" }));
guard(byId("stop"), () => send({ command: "stop" }));
byId("show-page").onclick = () =>
  shown?.question.kind === "handoff" && showTab(shown.question.tabId);
// The person comes back from the browser's file dialog.
for (const end of ["change", "cancel"]) byId("files").addEventListener(end, expectPerson);

addEventListener("keydown", () => {
  if (isLocked && shown) port.postMessage("strayKey" satisfies FromPrompt);
});

keepWindowFitted();

function answer(choice: Choice): void {
  if (!shown) return;
  byId("question").ariaBusy = "true";
  port.postMessage({ ...choice, id: shown.id } satisfies FromPrompt);
}
