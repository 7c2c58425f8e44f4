// The timers, requests and socket messages that a step has set off, as the worker's shim tells them. A page
// may hold on to the real `setTimeout`, so timers that pass the shim are noticed too.

import { type PageWork, WORK_EVENTS } from "../../protocol/activity.ts";
import { nextFrameId } from "./rest.ts";

const MAX_WORK = 50;
// What is further off is a session's timeout or the like, and no answer to a step.
const MAX_DELAY_MS = 10_000;
// A hidden tab draws about once a second.
const HIDDEN_FRAME_MS = 1500;

const work = new Map<string, PageWork>();
/** How many timers are accounted for since the last look: ours, and those that the shim told. */
let knownTimers = 0;
let lastIds = { timer: 0, frame: 0 };
let dueBy = 0;
let pageTimers = 0;

export function watchTimers(signal: AbortSignal, onChange: () => void): void {
  const listen = (type: string, react: (detail: Record<string, unknown>) => unknown) => {
    // The page can fire these events too, so nothing but numbers and our own words is kept.
    const listener = (event: Event) =>
      react(JSON.parse((event as CustomEvent).detail)) && onChange();
    addEventListener(type, listener, { signal });
  };
  listen(WORK_EVENTS.began, ({ id, kind, delay = 0, isCaused }) => {
    if (kind === "timer") [knownTimers, pageTimers] = [knownTimers + 1, pageTimers + 1];
    // A socket's first reply need not be its last.
    const lasts = kind === "socket" ? MAX_DELAY_MS : Number(delay);
    if (lasts <= MAX_DELAY_MS) dueBy = Math.max(dueBy, Date.now() + lasts);
    if (!isCaused || !(Number(delay) <= MAX_DELAY_MS) || work.size >= MAX_WORK) return false;
    const begun = { id: String(id), since: Date.now(), delay: Number(delay) };
    return work.set(begun.id, {
      ...begun,
      kind: kind === "timer" || kind === "request" || kind === "task" ? kind : "socket",
    });
  });
  hasSetUnknownTimer();
  listen(WORK_EVENTS.ended, ({ id }) => work.delete(String(id)));
  signal.addEventListener("abort", () => {
    work.clear();
    dispatchEvent(new Event(WORK_EVENTS.remove));
  });
}

export function scheduledWork(): PageWork[] {
  // A timer can be cleared behind the shim's back, and a message may never get a reply.
  for (const { id, since, delay = 0 } of work.values())
    if (Date.now() > since + delay + MAX_DELAY_MS) work.delete(id);
  return [...work.values()];
}

/** A timer of the content script. A plain one would be taken for the page's, and waited for. */
export function setOwnTimeout(callback: () => void, milliseconds: number): number {
  knownTimers++;
  return window.setTimeout(callback, milliseconds);
}

/**
 * Whether the page has set a timer since the last call that the shim did not tell. Timer ids count
 * up across all worlds of a page, so a gap shows one.
 */
export function hasSetUnknownTimer(): boolean {
  // In a hidden tab, the next frame is as far off as a timer.
  const ids = { timer: window.setTimeout(() => {}), frame: document.hidden ? nextFrameId() : 0 };
  window.clearTimeout(ids.timer);
  const awaitsFrame = lastIds.frame > 0 && ids.frame > lastIds.frame + 1;
  const hasGap = ids.timer > lastIds.timer + knownTimers + 1;
  if (hasGap) [dueBy, pageTimers] = [Date.now() + MAX_DELAY_MS, pageTimers + 1];
  if (ids.frame > lastIds.frame + 1) dueBy = Math.max(dueBy, Date.now() + HIDDEN_FRAME_MS);
  [lastIds, knownTimers] = [ids, 0];
  return hasGap || awaitsFrame;
}

/** Goes up with each timer that the page was seen to set. */
export function timersSet(): number {
  return pageTimers;
}

/** By when all that the page has scheduled so far has run. 0 if it never scheduled anything. */
export function timersDueBy(): number {
  hasSetUnknownTimer();
  return dueBy;
}
