// Puts a question into words.

import { builtInName } from "../protocol/agent-names.ts";
import type { Agent } from "../protocol/generated.ts";
import type { Question, Sentence } from "../protocol/prompts.ts";
import { byId, create, showText } from "./dom.ts";
import { quote } from "./quote.ts";
import { agentName, pluralize } from "./wording.ts";

interface Wording {
  heading: string;
  lead: string;
  detail?: (Node | string)[];
  advice?: string;
  allow?: string;
  deny?: string;
}

export function drawQuestion(question: Question): void {
  const { heading, lead, detail = [], advice, allow = "Allow", deny = "Deny" } = describe(question);
  const steps = "steps" in question ? question.steps : [];
  for (const [id, text] of Object.entries({ heading, lead, advice, allow, deny })) {
    showText(id, text);
  }
  showText("site", question.origin);
  byId("agent").replaceChildren(...whoAsks(question.agent));
  byId("agent").title = `ID: ${question.agent.id}`;
  byId("detail").replaceChildren(...detail);
  byId("steps").replaceChildren(...steps.map(stepItem));
  byId("steps").hidden = steps.length === 0;
  byId("block").hidden = !["access", "confirm", "script", "visit"].includes(question.kind);
  byId("show-page").hidden = question.kind !== "handoff";
  byId("advice").className = question.kind === "script" ? "problem" : "muted";
}

function describe(question: Question): Wording {
  switch (question.kind) {
    case "access":
      return question.need === "read"
        ? {
            heading: "Let an agent read this site?",
            lead: "It wants to look at this site",
            detail: [
              "It would see what you see there, also in accounts that you are signed in to.",
            ],
          }
        : {
            heading: "Let an agent act on this site?",
            lead: stepsLead(question.steps),
            advice: "It would act as you, and see what you see there.",
          };
    case "send":
      return {
        heading:
          question.writes.length > 1
            ? `Send these ${question.writes.length} requests?`
            : "Send this request?",
        lead: question.steps.length > 0 ? "Set off by" : "The page is sending this for the agent",
        advice: question.confirmsStep
          ? "This page has a connection that cannot be held, such as a WebSocket. If you allow this, all else that the step sets off is sent too, as you."
          : "It has not left your browser. If you allow it, it is sent as you.",
      };
    case "confirm":
      return {
        heading: "Allow these steps?",
        lead: stepsLead(question.steps),
        advice: `It would act as you.${question.crossings?.length ? "" : " You allow these steps only."}`,
      };
    case "crossing":
      return { heading: "Let text go from one site to another?", lead: "" };
    case "script":
      return {
        heading: "Let an agent run a script on this site?",
        lead: "It wants to run",
        detail: quote(question.script, "value"),
        advice:
          "This lifts BrowserBridge’s promise to keep your secrets from the agent. A script can read this site’s passwords, card numbers, cookies and sign-in tokens, send them anywhere, and do all that you can do there." +
          (question.mayLast ? " If you allow more than once, you will not see later scripts." : ""),
      };
    case "leave":
      return {
        heading: `Let an agent ${question.way} this ${question.way === "close" ? "tab" : "page"}?`,
        lead: question.hasInput ? "You have unsent input in" : "It is a tab of your own",
        detail: quote(question.title, "element"),
        advice: question.hasInput
          ? "What you have entered there and not sent may be lost."
          : "The agent did not open this tab, and may not act on this site without asking.",
        deny: `Keep the ${question.way === "close" ? "tab" : "page"}`,
      };
    case "visit":
      return {
        heading: "Let an agent go to this site?",
        lead: question.method === "GET" ? "It wants to open" : "It wants to send a form to",
        detail: quote(question.url, "value"),
        advice:
          "The site gets this whole address, and your cookies for it. If you allow more than once, the agent can also see what you see there.",
      };
    case "reveal":
      return {
        heading: "Show this secret to an agent?",
        lead: "It wants to read",
        detail: [...quote(question.name, "element"), " ", ...quote(question.value, "value")],
        advice: "The agent and its model get this one value, this once.",
      };
    case "handoff":
      return {
        heading: "An agent needs your help",
        lead: "It says",
        detail: quote(question.reason, "value"),
        advice:
          "Do it in the page, then come back here and press Done. The agent is not watching meanwhile.",
        allow: "Done",
        deny: "Decline",
      };
    case "pick":
      return {
        heading: `An agent asks you for ${question.multiple ? "files" : "a file"}`,
        lead: "It wants to upload into this field",
        detail: quote(question.element, "element"),
        advice: "The site gets what you choose. The agent cannot look through your computer.",
        allow: "Upload",
        deny: "Decline",
      };
  }
}

function stepsLead({ length }: Sentence[]): string {
  return length === 0
    ? "It wants to click and type"
    : `It wants to take ${pluralize(length, "step")}`;
}

function whoAsks(agent: Agent): (Node | string)[] {
  if (agent.name && !builtInName(agent)) return quote(agent.name, "value");
  const name = create("b", {}, agentName(agent));
  return agent.id === "owner" ? [name, " (with the owner’s token)"] : [name];
}

function stepItem(sentence: Sentence): HTMLElement {
  const phrases = sentence.map(({ text, quotes }) => (quotes ? quote(text, quotes) : [text]));
  return create("li", {}, ...phrases.flatMap((phrase) => [...phrase, " "]));
}
