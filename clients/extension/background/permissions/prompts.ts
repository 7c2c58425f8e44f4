// Asks the person a question, and applies the answer to the grants.

import {
  isBelow,
  type Level,
  lowest,
  parseGrant,
  parseScriptOrigin,
  withDuration,
} from "../../protocol/grant-rules.ts";
import {
  type Answered,
  asksForGrant,
  type Choice,
  type Decision,
  levelNeeded,
  type Question,
} from "../../protocol/prompts.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { readSettings } from "../state/settings.ts";
import { isStopped } from "../state/stopped.ts";
import { ceilingFor, levelFor, scriptAccessFor, scriptGrants, setGrant } from "./grants.ts";
import { fetchPickedFiles } from "./picked-files.ts";
import { type Prompt, PromptQueue } from "./prompt-queue.ts";
import { allowAlways, isAlwaysAllowed } from "./writes/allowed-writes.ts";

// Answers and reviews run one at a time. Otherwise a review could resolve a question by the grant
// that its own answer is storing.
const enqueue = serialQueue();
const prompts = new PromptQueue((answered) => {
  enqueue(() => handleAnswer(answered)).catch(console.error);
});

export async function mayPrompt(): Promise<boolean> {
  return !(await readSettings()).noPrompt;
}

/** Waits for the person. Throws `rate_limited` if too many questions wait already. */
export async function promptUser(question: Question, signal: AbortSignal): Promise<Decision> {
  const ceiling = await ceilingFor(question.agent, question.origin);
  if (!(await mayPrompt())) return { answer: "denied" };
  if ((await isStopped()) || signal.aborted) return { answer: "withdrawn" };
  const decision = prompts.add(question, ceiling, signal);
  // A grant may have come since the caller looked.
  reviewQuestions();
  return decision;
}

/** Oldest first. */
export function waitingQuestions(): Question[] {
  return prompts.pending.map(({ question }) => question);
}

export function withdrawQuestions(): void {
  prompts.resolve(prompts.pending, { answer: "withdrawn" });
}

/** After a change of grants or limits: resolves the questions that it answers. */
export function reviewQuestions(): void {
  enqueue(review).catch(console.error);
}

export async function bringQuestionsForward(): Promise<void> {
  await prompts.window?.focus();
}

export function onPromptPort(port: chrome.runtime.Port): void {
  if (prompts.window) void prompts.window.accept(port);
  else port.disconnect();
}

async function handleAnswer(answered: Answered): Promise<void> {
  prompts.expire();
  // If the person lowered the site just before they answered, that counts first.
  await review();
  const [prompt] = prompts.pending;
  if (prompt?.id !== answered.id) return;
  const decision = await applyChoice(answered, prompt).catch((error): Decision => {
    console.error(error);
    return { answer: "denied" };
  });
  prompts.resolve([prompt], decision);
  await review();
}

async function applyChoice(answer: Choice, { question, ceiling }: Prompt): Promise<Decision> {
  const { agent, origin } = question;
  const grantAt = (level: Level) => ({
    ...parseGrant({ agent: agent.id, origin, level }),
    agentName: agent.name,
  });
  switch (answer.choice) {
    case "allow":
      return { answer: "allowed" };
    case "grant":
      await setGrant(
        withDuration(grantAt(lowest(answer.level, ceiling)), answer.duration, Date.now()),
      );
      return { answer: "allowed" };
    case "grantScripts": {
      const grant = { agent: agent.id, agentName: agent.name, origin: parseScriptOrigin(origin) };
      await scriptGrants.replace([], [withDuration(grant, answer.duration, Date.now())]);
      return { answer: "allowed" };
    }
    case "allowKinds": {
      const kinds = (question.kind === "send" ? question.writes : []).flatMap(({ kind }) =>
        kind && answer.kindIds.includes(kind.id) ? [kind] : [],
      );
      if (kinds.length > 0) await allowAlways(agent, origin, kinds);
      return { answer: "allowed" };
    }
    case "files":
      return { answer: "allowed", files: await fetchPickedFiles(answer.files) };
    case "block":
      await setGrant(grantAt("deny"));
      return { answer: "denied" };
    case "deny":
      return { answer: "denied" };
  }
}

async function review(): Promise<void> {
  for (const prompt of [...prompts.pending]) {
    const { question } = prompt;
    if (question.kind === "script") {
      await reviewScript(prompt, question);
      continue;
    }
    if (question.kind === "send") {
      await reviewSend(prompt, question);
      continue;
    }
    const level = await levelFor(question.agent, question.origin);
    const ceiling = await ceilingFor(question.agent, question.origin);
    const onlyReads = levelNeeded(question) === "read";
    const highest = level ?? ceiling;
    if (highest === "deny" || (highest === "read" && !onlyReads)) {
      prompts.resolve([prompt], { answer: "denied" });
    } else if (asksForGrant(question) && level && (onlyReads || isBelow("confirm", level))) {
      allowByGrant(prompt);
    } else if (question.kind === "access" && level === "confirm") {
      const { agent, origin, steps, crossings } = question;
      prompts.update(prompt, { question: { kind: "confirm", agent, origin, steps, crossings } });
    } else if (ceiling !== prompt.ceiling) {
      prompts.update(prompt, { ceiling });
    }
  }
}

/** No grant answers the part of a question that is about text from another site. */
function allowByGrant(prompt: Prompt): void {
  const { agent, origin, crossings } = prompt.question;
  if (crossings?.length)
    prompts.update(prompt, { question: { kind: "crossing", agent, origin, crossings } });
  else prompts.resolve([prompt], { answer: "allowed" });
}

async function reviewScript(
  prompt: Prompt,
  question: Question & { kind: "script" },
): Promise<void> {
  const access = await scriptAccessFor(question.agent, question.origin);
  const mayLast = access === "ask";
  if (access === "refuse") prompts.resolve([prompt], { answer: "denied" });
  else if (access === "run") allowByGrant(prompt);
  else if (mayLast !== question.mayLast)
    prompts.update(prompt, { question: { ...question, mayLast } });
}

async function reviewSend(prompt: Prompt, question: Question & { kind: "send" }): Promise<void> {
  const { agent, origin, writes } = question;
  const level = await levelFor(agent, origin);
  if (isBelow(level ?? (await ceilingFor(agent, origin)), "guard")) {
    return prompts.resolve([prompt], { answer: "denied" });
  }
  const allowed = await Promise.all(writes.map((write) => isAlwaysAllowed(agent, origin, write)));
  if (level === "act" || allowed.every(Boolean)) prompts.resolve([prompt], { answer: "allowed" });
}
