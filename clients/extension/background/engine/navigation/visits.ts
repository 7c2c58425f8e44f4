// Decides on a navigation that an agent caused, asks the person where the site has no grant, and
// tells the agent and the activity log what was stopped.

import { BridgeError } from "../../../protocol/errors.ts";
import type { ErrorCode } from "../../../protocol/generated.ts";
import { listen } from "../../lib/listen.ts";
import { sleep } from "../../lib/time.ts";
import { may, originOf } from "../../permissions/access.ts";
import { mayPrompt, promptUser } from "../../permissions/prompts.ts";
import { accessTo } from "../../permissions/site-list.ts";
import { accessAt, type HeldNavigation } from "../../platform/hold-scope.ts";
import { logRequest } from "../../state/activity.ts";
import { removeTab } from "../../tab/browser-tabs.ts";
import type { Transition } from "../../tab/transitions.ts";
import type { Batch } from "../batch/batch.ts";
import { wasShownUrl } from "../consent/approval.ts";
import { type Held, heldWriteOf } from "../writes/decide.ts";
import type { Cause, NavigationGuard } from "./guard.ts";

const POLL_MS = 5;
const KEEP_TAB_EVERY_MS = 20_000;
const MAX_LOGGED = 20;
const WAITS_FOR_NO_VISIT = /^(open_tab|close_tab|focus_tab|handoff)$/;

export class NavigationStopped extends BridgeError {}

/** A paused navigation that is not decided yet. */
interface Visit {
  guard: NavigationGuard;
  cause: Cause;
  navigation: HeldNavigation;
  origin: string;
  isAsking: boolean;
  /** Aborts once the tab has gone elsewhere. */
  replaced: AbortController;
  decided: Promise<void>;
}

type Refusal = { code: ErrorCode; why: string };

const undecided = new Set<Visit>();
const running = new WeakMap<Batch, Cause>();

export function beginCause(batch: Batch): Cause {
  const cause = running.get(batch) ?? {
    batch,
    tab: batch.tab,
    step: batch.step,
    describe: batch.describeStep,
    isRunning: true,
    approved: new Set(),
    isRefused: false,
    logged: new Set(),
  };
  running.set(batch, cause);
  return cause;
}

/** Runs a step or a script, which fails if a navigation of its own is stopped meanwhile. */
export async function withVisits<T>(batch: Batch, run: () => Promise<T>): Promise<T> {
  const action = batch.step?.action ?? "";
  if (!WAITS_FOR_NO_VISIT.test(action)) await awaitVisits(batch);
  const began = Date.now();
  try {
    const result = await run().catch(async (error) => {
      if (running.has(batch) || !WAITS_FOR_NO_VISIT.test(action)) await awaitVisits(batch);
      const wasAsked = (batch.currentTab?.lastAskedAt ?? 0) >= began;
      // Its time ran out while the person was thinking.
      const hasOnlyWaited = /^(wait|expect)$/.test(action) || (batch.step && !batch.stepSent);
      if (wasAsked && hasOnlyWaited && !batch.isInterrupted) return run();
      throw error;
    });
    if (running.has(batch)) await awaitVisits(batch);
    return result;
  } finally {
    const cause = running.get(batch);
    running.delete(batch);
    if (cause) [cause.isRunning, cause.endedAt] = [false, Date.now()];
    cause?.onEnd?.();
  }
}

/**
 * Waits for the tab's held navigations and writes. Gives whether the person was asked. Throws if one
 * of the running step's was stopped, or a write of the agent's that it has waited for.
 */
export async function awaitVisits(batch: Batch): Promise<boolean> {
  let wasAsked = false;
  let unsent: BridgeError | undefined;
  for (let held = heldOf(batch); held; held = heldOf(batch)) {
    const { decided, isAsking, cause } = held;
    // The batch's own end as soon as it is interrupted.
    if (cause.batch !== batch) batch.signal.throwIfAborted();
    const interrupted = new Promise<void>((resolve) => {
      if (isAsking) batch.signal.addEventListener("abort", () => resolve());
    });
    const error = isAsking
      ? await batch.whileAsking(() => Promise.race([decided, interrupted]))
      : await Promise.race([decided, sleep(POLL_MS)]);
    if (error && cause.batch.agent.id === batch.agent.id) unsent ??= error;
    wasAsked ||= isAsking;
  }
  const error = running.get(batch)?.error ?? unsent;
  if (error) throw error;
  return wasAsked;
}

/** For `approval_pending`. */
export function askedAbout(batch: Batch): { origin?: string; request?: string } {
  const held = heldOf(batch);
  if (held?.cause.batch.agent.id !== batch.agent.id) return {};
  return "origin" in held ? { origin: held.origin } : { request: held.name };
}

function heldOf(batch: Batch): Visit | Held | undefined {
  return visitOf(batch) ?? heldWriteOf(batch);
}

function visitOf(batch: Batch): Visit | undefined {
  return [...undecided].find(
    ({ guard, cause }) => cause === running.get(batch) || guard.tab === batch.currentTab,
  );
}

/** Gives whether it may go. */
export async function decideVisit(
  guard: NavigationGuard,
  navigation: HeldNavigation,
): Promise<boolean> {
  const { cause } = guard;
  const { frameId, url, requestId } = navigation;
  const { origin } = new URL(url);
  for (const earlier of undecided)
    if (earlier.guard === guard && earlier.navigation.frameId === frameId) earlier.replaced.abort();
  const { promise: decided, resolve } = Promise.withResolvers<void>();
  const replaced = new AbortController();
  const visit = { guard, cause, navigation, origin, isAsking: false, replaced, decided };
  // What a page loads into a new frame, or a frame into itself, is not the step's own doing.
  const isTargeted = frameId === 0 || guard.frameIds.has(frameId);
  undecided.add(visit);
  try {
    const refusal = await refusalOf(visit, isTargeted);
    if (!refusal) return true;
    guard.tab.traffic.onRequestStopped(requestId, frameId);
    if (replaced.signal.aborted) return false;
    report(cause, origin, refusal, isTargeted);
    if (guard.isBlank && frameId === 0) await removeTab(guard.tab.id);
    return false;
  } finally {
    undecided.delete(visit);
    replaced.abort();
    resolve();
  }
}

/** Gives undefined if the navigation may go. */
async function refusalOf(visit: Visit, isTargeted: boolean): Promise<Refusal | undefined> {
  const { guard, cause, origin, navigation: held } = visit;
  const { batch } = cause;
  const access = await accessTo(batch.agent, origin);
  if (access === "closed")
    return { code: "permission_denied", why: "is closed to you. Do not try another way in" };
  if (access === "open" || guard.isApproved(origin) || !isTargeted) return undefined;
  if (held.frameId !== 0 && !(await may(batch.agent, "read", held.initiator))) return undefined;
  const wasShown = cause.isRunning && held.method === "GET" && wasShownUrl(batch, held.url);
  const refusal = wasShown ? undefined : await askAbout(visit);
  if (refusal) return refusal;
  cause.approved.add(origin);
  if (held.frameId === 0 && !held.opensTab) guard.excursion = "leaving";
  await guard.refresh();
  guard.awaitFirstPage();
  return undefined;
}

async function askAbout(visit: Visit): Promise<Refusal | undefined> {
  const { url, method, requestId, frameId } = visit.navigation;
  const { guard, cause, origin, replaced } = visit;
  const { agent } = cause.batch;
  if (!(await mayPrompt())) {
    const why = "is not granted. Ask the person to allow this site in the BrowserBridge popup";
    return { code: "permission_denied", why };
  }
  const declined: Refusal = {
    code: "approval_denied",
    why: "the person did not allow. Do not try again unless they tell you to",
  };
  if (cause.isRefused) return declined;

  listen(replaced.signal, chrome.webNavigation.onCommitted, (at) => {
    if (at.tabId === guard.tab.id && [0, frameId].includes(at.frameId)) replaced.abort();
  });
  const keeping = setInterval(() => {
    for (const tab of [guard.tab, cause.tab]) tab.keepAlive();
    guard.prolong();
  }, KEEP_TAB_EVERY_MS);
  const signal = AbortSignal.any([cause.batch.signal, guard.released, replaced.signal]);
  visit.isAsking = true;
  guard.tab.debugger.isPageSuspended = !!requestId && frameId === 0;
  try {
    const { answer } = await promptUser({ kind: "visit", agent, origin, url, method }, signal);
    if (answer === "allowed" && !signal.aborted) return undefined;
    cause.isRefused ||= !replaced.signal.aborted;
    const { reason } = cause.batch.signal;
    return reason ? { code: reason.code, why: "nobody had allowed yet" } : declined;
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    return { code: error.code, why: "is not granted, and too many questions wait for the person" };
  } finally {
    visit.isAsking = false;
    if (![...undecided].some((other) => other.guard === guard && other.isAsking))
      guard.tab.debugger.isPageSuspended = false;
    clearInterval(keeping);
    guard.tab.lastAskedAt = Date.now();
  }
}

/** For what the browser could not hold: the step must not pass for a success. */
export function checkArrival(guard: NavigationGuard, arrival: Transition & { url: string }): void {
  const { cause, scope } = guard;
  const origin = originOf(arrival.url);
  const how = `${arrival.transitionType} ${arrival.transitionQualifiers}`;
  if (!origin || !cause.isRunning || /typed|bookmark|forward_back|from_address_bar/.test(how))
    return;
  if (accessAt(scope.sites, origin) === "open") return;
  const message = `The tab went to ${origin}, which is not open to you, before the browser could stop it. Tell the person.`;
  cause.error ??= new BridgeError("permission_denied", message, { origin });
  logRequest({ agent: cause.batch.agent, origin, action: "reached the site", outcome: "ok" });
}

function report(cause: Cause, origin: string, { code, why }: Refusal, isTargeted: boolean): void {
  const { agent } = cause.batch;
  if (!cause.logged.has(origin) && cause.logged.size < MAX_LOGGED) {
    cause.logged.add(origin);
    const action = isTargeted ? "go to the site" : "embed the site";
    logRequest({ agent, origin, action, outcome: code });
  }
  if (cause.isRunning && cause.error?.details.origin === origin) return;
  if (cause.isRunning && isTargeted && !cause.error) {
    const message = `This led to ${origin}, which ${why}. Nothing was sent there, but the page may have acted before that.`;
    cause.error = new NavigationStopped(code, message, { origin });
  } else if (cause.tab.effects.actor?.id === agent.id) {
    cause.tab.effects.add({ kind: "stoppedNavigations", origin });
  }
}
