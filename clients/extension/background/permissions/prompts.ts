// The questions that wait for the person, oldest first, and what the answers do.

import { BridgeError } from "../../protocol/errors.ts";
import { lowest, parseGrant, parseScriptOrigin, withDuration } from "../../protocol/grant-rules.ts";
import {
  type Answered,
  asksForGrant,
  type Choice,
  type Decision,
  levelNeeded,
  type Question,
} from "../../protocol/prompts.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { updateBadge } from "../state/badge.ts";
import { readSettings } from "../state/settings.ts";
import { isStopped } from "../state/stopped.ts";
import { ceilingFor, type Level, levelFor, setGrant } from "./grants.ts";
import { fetchPickedFiles } from "./picked-files.ts";
import { PromptWindow } from "./prompt-window.ts";
import { replaceScriptGrants, scriptAccessFor } from "./script-grants.ts";

const MOST_PER_AGENT = 10;
const MOST_IN_ALL = 30;
const EXPIRY_MS = 10 * 60_000;
const EXPIRY_CHECK_MS = 1000;

interface Waiting {
  id: number;
  question: Question;
  ceiling: Level;
  expiresAt: number;
  resolve(decision: Decision): void;
}

let waiting: Waiting[] = [];
let lastId = 0;
let promptWindow: PromptWindow | undefined;
let expiryCheck: ReturnType<typeof setInterval> | undefined;
const enqueue = serialQueue();

export async function mayPrompt(): Promise<boolean> {
  return !(await readSettings()).noPrompt;
}

/** Waits for the person. Throws `rate_limited` if too many questions wait already. */
export async function promptUser(question: Question, signal: AbortSignal): Promise<Decision> {
  const ceiling = await ceilingFor(question.agent, question.origin);
  if (!(await mayPrompt())) return { answer: "denied" };
  if ((await isStopped()) || signal.aborted) return { answer: "withdrawn" };
  assertRoom(question);

  const { promise, resolve } = Promise.withResolvers<Decision>();
  const entry = { id: ++lastId, question, ceiling, expiresAt: Date.now() + EXPIRY_MS, resolve };
  const withdraw = () => settle([entry], { answer: "withdrawn" });
  signal.addEventListener("abort", withdraw);
  waiting.push(entry);
  show();
  // A grant may have come since the caller looked.
  reviewQuestions();
  return promise.finally(() => signal.removeEventListener("abort", withdraw));
}

export function withdrawQuestions(): void {
  settle(waiting, { answer: "withdrawn" });
}

/** After a change of grants or limits: settles the questions that it answers. */
export function reviewQuestions(): void {
  inTurn(review);
}

export async function bringQuestionsForward(): Promise<void> {
  await promptWindow?.summon();
}

export function onPromptPort(port: chrome.runtime.Port): void {
  if (promptWindow) void promptWindow.accept(port);
  else port.disconnect();
}

function assertRoom({ agent }: Question): void {
  const own = waiting.filter(({ question }) => question.agent.id === agent.id);
  if (own.length < MOST_PER_AGENT && waiting.length < MOST_IN_ALL) return;
  const message = `Too many questions wait for the person: the limit is ${MOST_PER_AGENT} for an agent and ${MOST_IN_ALL} in all. Wait for them with get_run, or withdraw some with abort_run.`;
  throw new BridgeError("rate_limited", message);
}

function settle(entries: Waiting[], decision: Decision): void {
  if (entries.length === 0) return;
  for (const { resolve } of entries) resolve(decision);
  waiting = waiting.filter((entry) => !entries.includes(entry));
  show();
}

function show(): void {
  void updateBadge({ questions: waiting.length });
  const [oldest, ...others] = waiting;
  if (!oldest) {
    clearInterval(expiryCheck);
    expiryCheck = undefined;
    promptWindow?.close();
    promptWindow = undefined;
    return;
  }
  // By the clock, since a timer stands still while the computer sleeps.
  expiryCheck ??= setInterval(expire, EXPIRY_CHECK_MS);
  promptWindow ??= new PromptWindow({
    onAnswer: (answered) => inTurn(() => take(answered)),
    onClosed() {
      promptWindow = undefined;
      settle(waiting, { answer: "denied" });
    },
  });
  const { id, question, ceiling } = oldest;
  promptWindow.show({ id, question, ceiling, othersWaiting: others.length });
}

function expire(): void {
  const overdue = waiting.filter(({ expiresAt }) => Date.now() >= expiresAt);
  settle(overdue, { answer: "expired" });
}

async function take(answered: Answered): Promise<void> {
  expire();
  // A lowering that came just before the answer goes first.
  await review();
  const [entry] = waiting;
  if (entry?.id !== answered.id) return;
  const decision = await carryOut(answered, entry).catch((error): Decision => {
    console.error(error);
    return { answer: "denied" };
  });
  settle([entry], decision);
  await review();
}

async function carryOut(answer: Choice, { question, ceiling }: Waiting): Promise<Decision> {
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
      await replaceScriptGrants([], [withDuration(grant, answer.duration, Date.now())]);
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
  for (const entry of [...waiting]) {
    const { question } = entry;
    if (question.kind === "script") {
      await reviewScript(entry, question);
      continue;
    }
    const level = await levelFor(question.agent, question.origin);
    const ceiling = await ceilingFor(question.agent, question.origin);
    const onlyReads = levelNeeded(question) === "read";
    const most = level ?? ceiling;
    if (most === "deny" || (most === "read" && !onlyReads)) {
      settle([entry], { answer: "denied" });
    } else if (asksForGrant(question) && level && (onlyReads || level === "act")) {
      settle([entry], { answer: "allowed" });
    } else if (question.kind === "access" && level === "confirm") {
      const { agent, origin, steps } = question;
      revise(entry, { question: { kind: "confirm", agent, origin, steps } });
    } else if (ceiling !== entry.ceiling) {
      revise(entry, { ceiling });
    }
  }
}

async function reviewScript(
  entry: Waiting,
  question: Question & { kind: "script" },
): Promise<void> {
  const access = await scriptAccessFor(question.agent, question.origin);
  const mayLast = access === "ask";
  if (access === "refuse") settle([entry], { answer: "denied" });
  else if (access === "run") settle([entry], { answer: "allowed" });
  else if (mayLast !== question.mayLast) revise(entry, { question: { ...question, mayLast } });
}

/** The new id voids an answer to what the window showed before. */
function revise(entry: Waiting, changes: Partial<Waiting>): void {
  Object.assign(entry, changes, { id: ++lastId });
  show();
}

/** One at a time, or a review could settle a question by the grant that its own answer is storing. */
function inTurn(work: () => Promise<void>): void {
  enqueue(work).catch(console.error);
}
