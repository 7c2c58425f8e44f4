// Puts the writes that came together to the person, as one question.

import { BridgeError } from "../../../protocol/errors.ts";
import type { RawWrite, ShownWrite } from "../../../protocol/writes.ts";
import { withTimeout } from "../../lib/time.ts";
import { promptUser } from "../../permissions/prompts.ts";
import { describeWrite } from "../../permissions/writes/describe.ts";
import { addressOf, type HeldWrite } from "../../platform/write-hold.ts";
import { ignorePageError } from "../../tab/frame.ts";
import { hasSockets } from "../../tab/sockets.ts";
import type { StepCause, WriteGuard } from "./guard.ts";
import type { Refusal } from "./report.ts";

const KEEP_TAB_EVERY_MS = 20_000;
const ANSWER_TIMEOUT_MS = 1000;

/** A write from its arrival until the agent can be told what came of it. */
export interface HeldForStep {
  guard: WriteGuard;
  cause: StepCause;
  write: HeldWrite;
  heldAt: number;
  /** As the agent knows it. */
  name?: string;
  isAsking: boolean;
  /** The person has sent it themselves meanwhile. */
  isSuperseded?: boolean;
}

export interface Asked {
  site: string;
  cause: StepCause;
  members: { held: HeldForStep; shown: ShownWrite }[];
}

/** Each with what ends it unanswered. */
const waiting = new Map<Asked, AbortController>();

/** Gives undefined if they may go. */
export async function askToSend(asked: Asked): Promise<Refusal | undefined> {
  const { site, cause, members } = asked;
  const { batch } = cause;
  const confirmsStep = await canSendUnheld(asked);
  if (cause.confirmedSite === site) return undefined;

  const guards = new Set(members.map(({ held }) => held.guard));
  const keep = () => {
    for (const { tab, lifetime } of guards) {
      for (const each of [tab, cause.tab]) each.keepAlive();
      lifetime.prolong();
    }
  };
  const released = [...guards].map(({ lifetime }) => lifetime.released);
  const signal = AbortSignal.any([batch.signal, ...released]);
  const moot = new AbortController();
  const writes = members.map(({ shown }) => shown);
  const question = { agent: batch.agent, origin: site, steps: cause.describe(), writes };
  const keeping = setInterval(keep, KEEP_TAB_EVERY_MS);
  waiting.set(asked, moot);
  setAsking(asked, true);
  keep();
  try {
    const until = AbortSignal.any([signal, moot.signal]);
    const { answer } = await promptUser({ kind: "send", ...question, confirmsStep }, until);
    if (!signal.aborted && answer === "allowed" && confirmsStep) confirmStep(asked);
    if (!signal.aborted && (answer === "allowed" || moot.signal.aborted)) return undefined;
    cause.isWriteDenied = true;
    return answer === "allowed" ? "withdrawn" : answer;
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    return "crowded";
  } finally {
    waiting.delete(asked);
    clearInterval(keeping);
    setAsking(asked, false);
    if (!signal.aborted) keep();
  }
}

/** Call for a write of the person's own. Otherwise their Allow would send it a second time. */
export async function supersede(own: HeldWrite): Promise<void> {
  for (const [{ members }, moot] of waiting) {
    for (const { held } of members) {
      const { guard, write, heldAt } = held;
      if (guard.tab.id !== own.tabId || addressOf(write.url) !== addressOf(own.url)) continue;
      // Both pages may have put the time into it, and the person may have corrected a field.
      const isRepeat = guard.tab.userInput.lastOf.repeat > heldAt && write.method === own.method;
      if (isRepeat || (await contentOf(write)) === (await contentOf(own))) held.isSuperseded = true;
    }
    if (members.every(({ held }) => held.isSuperseded)) moot.abort();
  }
}

/** Unlike its bytes, this stays the same when a form is encoded anew. */
async function contentOf(write: RawWrite): Promise<string> {
  const { method, path, fields } = await describeWrite(write, { entered: [], secrets: [] });
  return JSON.stringify([method, path, fields]);
}

/** Such a page can send anything unseen, so asking about each of its writes would only nag. */
async function canSendUnheld({ site, members }: Asked): Promise<boolean> {
  const { guard } = members[0]?.held ?? {};
  // A page whose form waits cannot be asked.
  if (guard?.topOrigin !== site || members.some(({ held }) => held.write.navigates)) return false;
  const answer = hasSockets(guard.tab).catch(ignorePageError);
  return (await withTimeout(ANSWER_TIMEOUT_MS, answer, () => false)) ?? false;
}

function confirmStep({ cause, site }: Asked): void {
  cause.confirmedSite = site;
  for (const [other, moot] of waiting)
    if (other.cause === cause && other.site === site) moot.abort();
}

function setAsking({ members }: Asked, isAsking: boolean): void {
  for (const { held } of members) {
    const { guard, cause, write, name = "" } = held;
    held.isAsking = isAsking;
    if (write.navigates === "top") guard.tab.debugger.isPageSuspended = isAsking;
    if (isAsking) cause.tab.effects.awaitingApproval.set(held, [cause.batch.agent.id, name]);
    else cause.tab.effects.awaitingApproval.delete(held);
    // A download that follows is still the step's.
    if (!isAsking) guard.tab.lastAskedAt = cause.tab.traffic.steppedAt = Date.now();
  }
}
