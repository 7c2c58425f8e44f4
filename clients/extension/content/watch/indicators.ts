// What a page shows while it works: a busy region, a progress bar without an end, a spinner, or a
// few words that trail off in an ellipsis. Only those that come up after a step count.

import { type PageWork, trailsOff } from "../../protocol/activity.ts";
import { onDisconnect } from "../lib/connection.ts";
import { isVisible } from "../lib/dom.ts";
import { idOf } from "../lib/element-ids.ts";

export const BUSY =
  "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])";
// There, an ellipsis promises a dialog or shortens a text.
const HAS_OWN_ELLIPSIS =
  "a, button:enabled, label, select, li, td, [contenteditable], [role=button], [role=combobox], [role=option], [role^=menuitem], [role=row]";
const MAX_INDICATORS = 20;
const MAX_ELEMENTS_SEARCHED = 30;
const MAX_AWAITED_ANIMATION_MS = 1000;
const LATE_FRAME_MS = 500;

/** When each came up. */
const indicators = new Map<Element, number>();
/** Those that stood before the step. A change around them does not make them new. */
let standing = new WeakSet<Element>();
onDisconnect(() => indicators.clear());

export function ignoreStandingIndicators(): void {
  standing = new WeakSet([...document.querySelectorAll(BUSY)].filter(isVisible));
}

/** `changed` says of each element whether it may have just come up, or was only restyled. */
export function noteIndicators(
  changed: Map<Element, boolean>,
  animations: Animation[],
  from: number,
): void {
  const worded = [...changed].flatMap(([element, mayBeNew]) => {
    const inside = element.getElementsByTagName("*");
    return mayBeNew && inside.length <= MAX_ELEMENTS_SEARCHED
      ? [element, ...inside].filter(wordsOf)
      : [];
  });
  const marked = [...changed.keys()].flatMap((element) =>
    [element, ...element.querySelectorAll(BUSY)].filter((at) => at.matches(BUSY)),
  );
  const isNew = ({ startTime }: Animation) => Number(startTime ?? Number.POSITIVE_INFINITY) >= from;
  const spinning = animations.filter((each) => isNew(each) && spins(each)).flatMap(targetOf);
  // Several such texts are the shortened entries of a list.
  for (const element of [...(new Set(worded).size > 2 ? [] : worded), ...marked, ...spinning]) {
    const isKnown = indicators.has(element) || standing.has(element);
    if (!isKnown && indicators.size < MAX_INDICATORS && isIndicator(element))
      indicators.set(element, Date.now());
  }
}

export function shownIndicators(): PageWork[] {
  for (const element of indicators.keys()) if (!isIndicator(element)) indicators.delete(element);
  return [...indicators].flatMap(([element, since]): PageWork | [] => {
    if (!isVisible(element)) return [];
    const text = (wordsOf(element) && iconNameOf(element)) ?? undefined;
    const isOnlyWords = !text && !!wordsOf(element) && !element.matches(BUSY);
    const kind = isOnlyWords ? "ellipsis" : "indicator";
    return { id: `${kind} ${idOf(element)} ${since}`, kind, since, text };
  });
}

/** One that is still fading in is not visible yet. */
export function isIndicator(element: Element): boolean {
  const says = element.matches(BUSY) || !!wordsOf(element) || element.getAnimations().some(spins);
  return says && element.checkVisibility({ visibilityProperty: true });
}

function wordsOf(element: Element): string | undefined {
  const words = iconNameOf(element) ?? (element.firstElementChild ? "" : element.textContent);
  return trailsOff(words) && !element.closest(HAS_OWN_ELLIPSIS) ? words : undefined;
}

function iconNameOf(element: Element): string | null {
  return element.matches("img, svg, [role=img], [role=status]") ? element.ariaLabel : null;
}

export function targetOf({ effect }: Animation): Element[] {
  return effect instanceof KeyframeEffect && effect.target ? [effect.target] : [];
}

function spins({ playState, effect }: Animation): boolean {
  if (playState !== "running" || !(effect instanceof KeyframeEffect)) return false;
  if (Number.isFinite(effect.getComputedTiming().endTime)) return false;
  return effect.getKeyframes().some((frame) => frame.rotate || /rotate/.test(`${frame.transform}`));
}

/** The short animations that change what is shown. */
export function awaitedAnimations(animations: Animation[]): Animation[] {
  return animations.filter((animation) => {
    const isDecoration =
      animation instanceof CSSTransition &&
      /color|shadow|outline|border/.test(animation.transitionProperty);
    const isShort = endTimeOf(animation) <= MAX_AWAITED_ANIMATION_MS;
    return animation.playState === "running" && isShort && !isDecoration;
  });
}

/** By when the page should have heard that they are over, which it does only with a later frame. */
export function endOfAnimations(animations: Animation[]): number {
  const remaining = animations.map((each) => endTimeOf(each) - Number(each.currentTime));
  const longest = remaining.reduce((most, each) => Math.max(most, each), 0);
  return animations.length && Date.now() + longest + LATE_FRAME_MS;
}

function endTimeOf({ effect }: Animation): number {
  return Number(effect?.getComputedTiming().endTime);
}
