// Waits for what a step has set off: loads, requests, timers and changes to the page. On an idle
// page it returns at once.

import type { PageActivity } from "../../content/watch/activity.ts";
import { ignoring } from "../lib/errors.ts";
import { sleep } from "../lib/time.ts";
import { ignorePageError } from "../tab/frame.ts";
import { injectDialogShims } from "../tab/shims/dialog-shim.ts";
import type { Tab } from "../tab/tab.ts";
import type { Batch } from "./batch/batch.ts";
import { guardPage } from "./navigation/guards.ts";
import { awaitVisits } from "./navigation/visits.ts";

const POLL_MS = 8;
// A little over one frame, in which a page draws what it has just worked out.
const QUIET_MS = 20;
const AFTER_REQUEST_MS = 40;
const FIRST_CHANGE_MS = 200;
const TIMER_MS = 400;
const TIMER_BEFORE_FIRST_CHANGE_MS = 1000;
const BUSY_PAGE_TIMEOUT_MS = 1000;
const FETCH_TIMEOUT_MS = 4000;
// Where only the debugger could prevent it, a hidden tab runs timers and frames once a second.
const HIDDEN_TAB_LAG_MS = 1100;
const HIDDEN_TAB_POLL_MS = 50;
export const LOAD_TIMEOUT_MS = 30_000;
const PARSE_TIMEOUT_MS = 10_000;
const MAX_LOADS = 5;

/** How things stood just before a step sent anything. */
export interface Baseline {
  at: number;
  events: number;
  requests: number;
  failedLoads: number;
}

export function baselineOf(tab: Tab): Baseline {
  const { requests, failedLoads } = tab.traffic;
  return { at: Date.now(), events: eventCount(tab), requests, failedLoads };
}

function eventCount({ effects, traffic }: Tab): number {
  return effects.count + traffic.requests - traffic.polls.count + traffic.navigations;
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
  const { traffic } = tab;
  let [began, lastChangeAt] = [Date.now(), Date.now()];
  let [changes, timerAt, loads] = [0, 0, 0];
  let changed = false;
  for (let isFirst = true; ; isFirst = false) {
    if (await awaitVisits(batch)) began = lastChangeAt = Date.now();
    traffic.steppedAt = Date.now();
    if (traffic.loading && loads++ < MAX_LOADS) {
      await awaitLoad(batch);
      began = lastChangeAt = Date.now();
      [timerAt, isFirst] = [0, true];
    }
    const activity = await activityOf(tab);
    const now = Date.now();
    if (activity.changes !== changes) {
      [changes, lastChangeAt] = [activity.changes, now];
      // Assume that this change is what the page's timer was set for.
      if (!isFirst && now - timerAt > QUIET_MS) timerAt = 0;
    }
    if (activity.setTimer && (!timerAt || now === lastChangeAt)) timerAt = now;
    changed ||= changes > 0 || eventCount(tab) > baseline.events;
    if (batch.isInterrupted || (awaiting === "nothing" && !activity.leaving)) return changed;

    const silent = awaiting === "change" && !changed;
    const lag = activity.hidden ? HIDDEN_TAB_LAG_MS : 0;
    const isBusy =
      activity.animating ||
      (activity.leaving && traffic.loading === undefined && loads < MAX_LOADS) ||
      now - lastChangeAt < (silent ? FIRST_CHANGE_MS : QUIET_MS) ||
      now - timerAt < (silent ? TIMER_BEFORE_FIRST_CHANGE_MS : TIMER_MS) + lag;
    const fetching =
      traffic.inFlightSince(baseline.at) || now - traffic.lastEndedAt < AFTER_REQUEST_MS;
    const busyFor = now - Math.max(began, traffic.lastEndedAt);
    const goesOn = fetching || traffic.loading || (isBusy && busyFor < BUSY_PAGE_TIMEOUT_MS + lag);
    if (!goesOn || now - began > FETCH_TIMEOUT_MS) return changed;
    await sleep(lag && now - began > FIRST_CHANGE_MS ? HIDDEN_TAB_POLL_MS : POLL_MS);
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

async function activityOf(tab: Tab): Promise<PageActivity> {
  const frames = await tab.callAll("pageActivity");
  const inAny = (flag: keyof PageActivity) => frames.some((activity) => activity?.[flag]);
  return {
    // A page that is too busy to answer, or gone, has done something.
    changes: frames.reduce((sum, activity) => sum + (activity?.changes ?? 1), 0),
    hidden: !tab.debugger.isAttached && inAny("hidden"),
    setTimer: inAny("setTimer"),
    animating: inAny("animating"),
    leaving: inAny("leaving"),
  };
}

/** Starts the count of changes anew in every frame. */
export async function beginObserving(tab: Tab): Promise<Baseline> {
  if (!tab.debugger.isAttached) await injectDialogShims(tab);
  await Promise.all([tab.callAll("beginStep"), guardPage(tab)]);
  return baselineOf(tab);
}
