// Says how a local agent is added. For a website's, the person types the code of the bridge's
// consent page, sees who asks, and decides.

import type { ConsentDecision, ConsentRequest } from "../protocol/generated.ts";
import { byId, create, showText } from "./dom.ts";
import { replaceInvisible } from "./invisible-characters.ts";
import { drawCommands } from "./own-command.ts";
import { guard, restartGuard } from "./prompt-guard.ts";
import { send, watch } from "./worker.ts";

type Decision = ConsentDecision["decision"];

const STAGES = ["unpaired", "code-form", "request", "done"] as const;
const OUTCOMES: Record<Decision, string> = {
  read: "Allowed to read",
  act: "Allowed to read and act",
  deny: "Denied",
};

const codeInput = byId<HTMLInputElement>("code");

/** The one that was looked up, whatever the field holds by now. */
let code: string | undefined;
let isWaiting = false;

watch((overview) => {
  drawCommands(overview);
  if (code !== undefined) return;
  show(overview.pairing?.confirmed ? "code-form" : "unpaired");
  codeInput.focus();
});

byId("back").hidden = history.length < 2;
byId("back").onclick = () => history.back();
byId("settings").onclick = () => chrome.runtime.openOptionsPage();

byId("code-form").onsubmit = async (event) => {
  event.preventDefault();
  const typed = codeInput.value;
  const reply = await waitingOn("look-up", () =>
    send({ command: "lookUpConsent", code: typed }, "code-problem"),
  );
  if (!reply?.consent) return codeInput.focus();
  code = typed;
  showRequest(reply.consent);
};

guard(byId("allow"), () => decide(byId<HTMLInputElement>("act").checked ? "act" : "read"));
byId("deny").onclick = () => decide("deny");

function showRequest({ clientName, redirectHost, scope }: ConsentRequest): void {
  const boxed = (text: string) =>
    create("bdi", { className: "quoted" }, replaceInvisible(text.replace(/\s+/g, " ")));
  byId("client-name").replaceChildren(clientName.trim() ? boxed(clientName) : "(no name)");
  byId("redirect-host").replaceChildren(boxed(redirectHost));
  byId("act-option").hidden = scope !== "act";
  show("request");
  byId("request-heading").focus();
  restartGuard();
}

async function decide(decision: Decision): Promise<void> {
  const reply = await waitingOn(decision === "deny" ? "deny" : "allow", () =>
    send({ command: "decideConsent", code: code ?? "", decision }, "decision-problem"),
  );
  if (!reply) return;
  showText("outcome", OUTCOMES[decision]);
  showText(
    "next",
    decision === "deny"
      ? "The agent gets no access."
      : "The page with the code now takes you back to the agent.",
  );
  show("done");
  byId("outcome").focus();
}

/** One at a time: the server counts the tries. */
async function waitingOn<T>(button: string, work: () => Promise<T>): Promise<T | undefined> {
  if (isWaiting) return undefined;
  isWaiting = true;
  const name = byId(button).textContent ?? "";
  showText(button, "Waiting…");
  return work().finally(() => {
    isWaiting = false;
    showText(button, name);
  });
}

function show(stage: (typeof STAGES)[number]): void {
  for (const id of STAGES) byId(id).hidden = id !== stage;
  byId("local").hidden = stage === "request" || stage === "done";
}
