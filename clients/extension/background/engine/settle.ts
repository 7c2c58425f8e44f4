// Waits for what a step has set off: loads, requests, timers and changes to the page. It reads the
// tab's record, and asks the page nothing. On an idle page it returns at once.

import { WORK_EVENTS } from "../../protocol/activity.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { ignoring } from "../lib/errors.ts";
import { may, originOf } from "../permissions/access.ts";
import type { PageState } from "../tab/activity-record.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import type { Work } from "../tab/pending-work.ts";
import { injectDialogShims } from "../tab/shims/dialog-shim.ts";
import type { Snapshot } from "../tab/snapshot.ts";
import type { Tab } from "../tab/tab.ts";
import { workShim } from "../tab/work-shim.ts";
import type { Batch } from "./batch/batch.ts";
import { guardPage } from "./navigation/guards.ts";
import { awaitVisits } from "./navigation/visits.ts";

const TICK_MS = 4;
// A little over one frame, in which a page draws what it has just worked out.
const QUIET_MS = 20;
const AFTER_REQUEST_MS = 40;
const FIRST_CHANGE_MS = 200;
const UNKNOWN_TIMER_MS = 400;
const BUSY_PAGE_TIMEOUT_MS = 1000;
const TIMER_BEFORE_FIRST_CHANGE_MS = 2000;
// A page at work reports far more often than this, unless a script of its own holds it up.
const BLOCKED_AFTER_MS = 200;
const FETCH_TIMEOUT_MS = 4000;
// Where only the debugger could prevent it, a hidden tab runs timers and frames once a second.
const HIDDEN_TAB_LAG_MS = 1100;
export const LOAD_TIMEOUT_MS = 30_000;
const PARSE_TIMEOUT_MS = 10_000;
const LATE_EFFECT_TIMEOUT_MS = 10_000;
const MAX_LOADS = 5;

/** How things stood just before a step sent anything. */
export interface Baseline {
  at: number;
  events: number;
  requests: number;
  failedLoads: number;
  stays: number;
}

export function baselineOf({ traffic, activity, dialogs }: Tab): Baseline {
  const { requests, failedLoads } = traffic;
  activity.forgetReports();
  return { at: Date.now(), events: activity.events, requests, failedLoads, stays: dialogs.stays };
}

/**
 * `change`: the step should change something, so silence is worth a short wait.
 * `value`: the step has its proof already. `nothing`: another value follows at once.
 */
export type Awaiting = "change" | "value" | "nothing";

/** Gives whether anything was seen to happen. */
export async function settle(
  batch: Batch,
  baseline: Baseline,
  awaiting: Awaiting,
): Promise<boolean> {
  const { tab } = batch;
  const { traffic, activity } = tab;
  const frames = tab.openFrames();
  const hasChanged = () =>
    activity.events > baseline.events || frames.some(({ isOpen }) => !isOpen);
  let [began, loads] = [Date.now(), 0];
  for (;;) {
    if (await awaitVisits(batch)) began = Date.now();
    traffic.steppedAt = Date.now();
    if (traffic.loading && loads++ < MAX_LOADS) {
      await awaitLoad(batch);
      began = Date.now();
    }
    activity.claimRequests();
    const page = activity.pageState();
    if (batch.isInterrupted || (awaiting === "nothing" && !page.isLeaving)) return hasChanged();
    page.isLeaving &&= loads < MAX_LOADS;
    const isSilent = awaiting === "change" && !hasChanged();
    if (!goesOn(batch, page, { began, isSilent, baseline })) break;
    await activity.nextReport(TICK_MS);
  }
  if (hasChanged() || awaiting !== "change") return hasChanged();
  return hasPendingWork(batch, baseline.at) || isRestyled(batch);
}

/** Whether work is under way that this agent's steps have set off since then. */
export function hasPendingWork({ tab, agent }: Batch, since: number): boolean {
  return tab.activity.work.pending(agent.id).some((work) => work.since >= since);
}

interface Wait {
  began: number;
  /** The step should change something, and has not yet. */
  isSilent: boolean;
  baseline: Baseline;
}

function goesOn(
  { tab, agent }: Batch,
  page: PageState,
  { began, isSilent, baseline }: Wait,
): boolean {
  const { traffic, activity, dialogs } = tab;
  const now = Date.now();
  if (now - began > FETCH_TIMEOUT_MS || (dialogs.isOpen && !dialogs.answer)) return false;
  if (traffic.loading || traffic.inFlightSince(baseline.at)) return true;
  if (now - traffic.lastEndedAt < AFTER_REQUEST_MS) return true;
  if (page.busyAt && now - page.busyAt > BLOCKED_AFTER_MS) return true;

  const lag = page.isHidden && !tab.debugger.isAttached ? HIDDEN_TAB_LAG_MS : 0;
  const work = activity.work.unfinished(agent.id).flatMap(({ inPage }) => inPage ?? []);
  const longestTimer = isSilent ? TIMER_BEFORE_FIRST_CHANGE_MS : BUSY_PAGE_TIMEOUT_MS;
  const isDueSoon = ({ kind, since, delay = 0 }: (typeof work)[number]) =>
    kind === "timer" && delay <= longestTimer && now < since + delay + lag + BLOCKED_AFTER_MS;
  if (work.some(isDueSoon)) return true;

  const workEndedAt = Math.max(began, traffic.lastEndedAt, activity.work.lastEndedAt);
  // What has ended with nothing to show, such as a socket's first reply, may have more to follow.
  const quietFrom = Math.max(isSilent ? workEndedAt : began, page.changedAt);
  const quietMs = isSilent ? FIRST_CHANGE_MS : page.isAtRest ? 0 : QUIET_MS;
  const isBusy =
    page.busyAt > 0 ||
    page.isLeaving ||
    now < page.animatesUntil ||
    work.some(({ kind, since }) => kind !== "timer" && since >= baseline.at) ||
    now - quietFrom < quietMs ||
    now - page.unknownTimerAt < (isSilent ? BUSY_PAGE_TIMEOUT_MS : UNKNOWN_TIMER_MS) + lag;
  return isBusy && now - workEndedAt < BUSY_PAGE_TIMEOUT_MS + lag;
}

/** The page as a step left it, where that step had to look. */
export const lastLooks = new WeakMap<Batch, { index: number; events: number; page: Snapshot }>();

/** A style sheet can show and hide things with no trace in the DOM, so only a new tree tells. */
async function isRestyled(batch: Batch): Promise<boolean> {
  const { activity } = batch.tab;
  const page = await batch.snapshot().catch(ignorePageError);
  if (page) lastLooks.set(batch, { index: batch.index, events: activity.events, page });
  return activity.messages.showsChange;
}

/** For a step that has not had its effect: the page may only be waiting for its server. */
export async function awaitLateEffect(batch: Batch, { at }: Baseline, what: string): Promise<void> {
  await awaitPendingWork(batch, LATE_EFFECT_TIMEOUT_MS, at);
  const isWrite = ({ request, since }: Work) => since >= at && request && request.method !== "GET";
  if (batch.tab.activity.work.pending(batch.agent.id).some(isWrite))
    throw new BridgeError(
      "outcome_unknown",
      `The page is still at work on ${what}. Wait, and then observe.`,
    );
}

/** Waits for the agent's pending work, and then for what the page makes of it. */
export async function awaitPendingWork(
  batch: Batch,
  milliseconds: number,
  since = 0,
): Promise<void> {
  const { tab } = batch;
  const end = Date.now() + milliseconds;
  let busyAt = 0;
  while (Date.now() < end) {
    batch.assertRunning();
    await awaitVisits(batch);
    if (hasPendingWork(batch, since) || (busyAt && tab.traffic.loading))
      tab.traffic.steppedAt = busyAt = Date.now();
    else if (Date.now() - busyAt > FIRST_CHANGE_MS) return;
    await tab.activity.nextReport(QUIET_MS);
  }
}

/** Gives whether the new document arrived in time. One that never stops loading is used as it is. */
export async function awaitLoad(batch: Batch): Promise<boolean> {
  const { tab } = batch;
  const isOver = async (stage: string) => {
    tab.traffic.steppedAt = Date.now();
    if (tab.traffic.loading !== stage || batch.isInterrupted) return true;
    // Events from before we listened, or of a closed tab, never come.
    const info = await tab.info().catch(ignoring("tab_not_found"));
    if (!info || (info.status === "complete" && !info.pendingUrl && !tab.traffic.inFlightSince(0)))
      tab.traffic.loading = undefined;
    return tab.traffic.loading !== stage;
  };
  const awaitEndOf = async (stage: string, milliseconds: number) => {
    let end = Date.now() + milliseconds;
    for (let pause = 10; !(await isOver(stage)); pause = Math.min(pause * 1.5, 100)) {
      // The time that the person takes to answer is not the site's.
      if (await awaitVisits(batch)) end = Date.now() + milliseconds;
      if (Date.now() >= end) return false;
      if (tab.traffic.loading === stage) await tab.traffic.progress(pause);
    }
    return true;
  };
  const arrived = await awaitEndOf("requested", LOAD_TIMEOUT_MS);
  await awaitVisits(batch);
  await awaitEndOf("parsing", PARSE_TIMEOUT_MS);
  tab.traffic.loading = undefined;
  // A page that draws itself by script is still at work, so it has to be watched too.
  await tab
    .enter(batch, "read")
    .then((frame) => frame.call("beginStep"))
    .catch(ignorePageError);
  return arrived;
}

/** Begins the record of a step in every frame. In `pressed`, it begins as a button goes down. */
export async function beginObserving(tab: Tab, pressed?: Frame): Promise<Baseline> {
  if (!tab.debugger.isAttached) await injectDialogShims(tab);
  const begin = (frame: Frame) => frame.call("beginStep", frame === pressed).catch(ignorePageError);
  const begins = tab.openFrames().flatMap((frame) => [begin(frame), injectWorkShim(tab, frame)]);
  await Promise.all([...begins, guardPage(tab)]);
  return baselineOf(tab);
}

/** Nothing is changed in a document that the agent may only read. */
async function injectWorkShim({ effects: { actor } }: Tab, frame: Frame): Promise<void> {
  if (actor && (await may(actor, "act", originOf(frame.origin))))
    await frame.injectShim(workShim, WORK_EVENTS).catch(ignorePageError);
}
