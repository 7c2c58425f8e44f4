// Whether a document may still draw something by itself, whatever set that off.

import { trailsOff } from "../../protocol/activity.ts";
import { allElements, shadowRootOf } from "../lib/dom.ts";
import { lastMutationAt } from "./activity.ts";
import { BUSY, isIndicator } from "./indicators.ts";
import { nextFrameId } from "./rest.ts";
import { timersDueBy } from "./timers.ts";

const RECENT_MS = 300;
// An interval never ends, and shows only by what it draws, mostly once a second.
const RECENT_WITH_TIMERS_MS = 1500;

let lastFrameId = 0;

/** When the document began to load, if nothing is under way in it. */
export function idleDocumentBeganAt(): number | undefined {
  const dueBy = timersDueBy();
  const recent = dueBy ? RECENT_WITH_TIMERS_MS : RECENT_MS;
  const now = Date.now();
  if (document.readyState !== "complete" || now < dueBy || now - lastMutationAt() < recent)
    return undefined;
  return hasAskedForFrame() || showsWork() ? undefined : now - performance.now();
}

/** Since the last call. A hidden tab's frames count among its timers. */
function hasAskedForFrame(): boolean {
  if (document.hidden) return false;
  const before = lastFrameId;
  lastFrameId = nextFrameId();
  return lastFrameId > before + 1;
}

function showsWork(): boolean {
  const elements = [...allElements(document)];
  const roots = [document, ...elements.flatMap((element) => shadowRootOf(element) ?? [])];
  const mayIndicate = (element: Element) =>
    element.matches(BUSY) || (!element.firstElementChild && trailsOff(element.textContent));
  return (
    !!document.querySelector("meta[http-equiv=refresh i]") ||
    roots.some((root) => root.getAnimations().some(({ playState }) => playState === "running")) ||
    elements.some((element) => element instanceof HTMLMediaElement && !element.paused) ||
    elements.some((element) => mayIndicate(element) && isIndicator(element))
  );
}
