// `watch/` observes what the page does by itself, and tells the worker. This file counts changes,
// animations and timers, which the worker polls to learn when the page has settled after a step.

import { ancestry, focusedElement } from "../lib/dom.ts";
import { markSecret } from "../privacy/secret-fields.ts";
import { clearRowCache, invalidateChangedRows, invalidateRowAround } from "../tree/row-cache.ts";
import { isTicker, isTickOfTime } from "./clocks.ts";
import { reportToasts } from "./toasts.ts";

const WATCHED = {
  subtree: true,
  childList: true,
  characterData: true,
  characterDataOldValue: true,
  attributes: true,
  attributeOldValue: true,
};
const CHANGE_EVENTS = ["input", "change", "toggle", "scroll", "submit", "reset", "play", "pause"];
const MAX_AWAITED_ANIMATION_MS = 1000;
const LOADING_TEXT = /^\s*(loading|saving|sending|searching|please wait)[\s.…]*$/i;

export interface PageActivity {
  /** Counts up from the start of the step. */
  changes: number;
  /** The page set a timer since the last poll, so more may follow. */
  setTimer: boolean;
  hidden: boolean;
  /** Something is moving, or the page shows a loading indicator. */
  animating: boolean;
  /** A navigation is on its way, which the browser may not have announced yet. */
  leaving: boolean;
}

const observer = new MutationObserver(noteMutations);
let observedRoots = new WeakSet<Node>();
let listening: AddEventListenerOptions = {};
let treeVersion = 0;
let step = newStep();
let inStep = false;
let acted = false;

function newStep() {
  return {
    changes: 0,
    leaving: false,
    timerId: 0,
    frameId: 0,
    submits: [] as Event[],
    indicators: [] as Node[],
    /** The document does not list the animations in its shadow roots. */
    changedRoots: new Set<Document | ShadowRoot>([document]),
    caret: undefined as unknown[] | undefined,
    focusedAtStart: null as Element | null,
  };
}

export function watchActivity(signal: AbortSignal): void {
  listening = { capture: true, passive: true, signal };
  treeVersion++;
  clearRowCache();
  observeRoots([document]);
  // These restyle the page without touching the DOM.
  for (const type of ["mouseover", "click", "resize"])
    addEventListener(type, () => treeVersion++, listening);
  for (const type of ["change", "hashchange", "resize"])
    addEventListener(type, clearRowCache, listening);
  addEventListener("focusin", ({ target }) => invalidateRowAround(target as Node), listening);
  addEventListener("hashchange", () => step.changes++, listening);
  const noteNavigation = ({ destination }: NavigateEvent) => {
    if (destination.sameDocument) step.changes++;
    else step.leaving = true;
  };
  window.navigation?.addEventListener("navigate", noteNavigation, listening);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    observedRoots = new WeakSet();
    acted = inStep = false;
    step = newStep();
  });
}

export function observeRoots(roots: Node[]): void {
  for (const root of roots.filter((candidate) => !observedRoots.has(candidate))) {
    observedRoots.add(root);
    observer.observe(root, WATCHED);
    for (const type of CHANGE_EVENTS) root.addEventListener(type, noteEvent, listening);
  }
}

function noteEvent(event: Event): void {
  if (event.type === "scroll" && isOwnScroll(event.target as Node)) return;
  if (event.type === "submit") step.submits.push(event);
  else step.changes++;
}

const ownScrolls = new WeakMap<Node, string>();

/** Call after scrolling to the element. The events for that come a frame later, within the step. */
export function noteOwnScroll(element: Element): void {
  for (const scroller of [document, ...ancestry(element)])
    ownScrolls.set(scroller, scrollOf(scroller));
}

function isOwnScroll(scroller: Node): boolean {
  if (ownScrolls.get(scroller) === scrollOf(scroller)) return true;
  ownScrolls.delete(scroller);
  return false;
}

function scrollOf(scroller: Node): string {
  const isElement = scroller instanceof Element;
  return String(isElement ? [scroller.scrollLeft, scroller.scrollTop] : [scrollX, scrollY]);
}

function noteMutations(records: MutationRecord[]): void {
  const changed = new Set<Node>();
  for (const record of records) {
    const { type, target, attributeName, oldValue } = record;
    if (type === "attributes" && attributeName) {
      if (attributeName === "type" && oldValue === "password") markSecret(target as Element);
      if ((target as Element).getAttribute(attributeName) === oldValue) continue;
    }
    treeVersion++;
    invalidateChangedRows(record);
    if (isTickOfTime(record)) continue;
    changed.add(type === "characterData" ? (target.parentNode ?? target) : target);
  }
  for (const node of changed) if (!isTicker(node, inStep)) step.changes++;
  if (inStep) {
    for (const node of changed) {
      const root = node.getRootNode();
      if (root instanceof ShadowRoot) step.changedRoots.add(root);
    }
    step.indicators = [...new Set([...step.indicators, ...changed])].filter(isLoadingIndicator);
  }
  if (acted) reportToasts(records);
}

/** Goes up whenever the tree may have changed. */
export function version(): number {
  noteMutations(observer.takeRecords());
  return treeVersion;
}

export function beginStep(): void {
  version();
  step = { ...newStep(), timerId: nextTimerId(), frameId: nextFrameId() };
  step.focusedAtStart = focusedElement();
  inStep = acted = true;
}

/** For a key press, moving the focus or the caret is all the effect there may be. */
export function countFocusAndSelection(): void {
  step.caret = caretNow();
}

function caretNow(): unknown[] {
  const focused = focusedElement() as HTMLInputElement | null;
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection() ?? {};
  const inField = [focused, focused?.selectionStart, focused?.selectionEnd];
  return [...inField, anchorNode, anchorOffset, focusNode, focusOffset];
}

export function endStep(): void {
  inStep = false;
}

export function pageActivity(): PageActivity {
  version();
  const timerId = nextTimerId();
  const frameId = nextFrameId();
  // In a hidden tab, the next frame is as far off as a timer.
  const awaitsFrame = document.hidden && frameId > step.frameId + 1;
  const setTimer = step.timerId > 0 && (timerId > step.timerId + 1 || awaitsFrame);
  Object.assign(step, { timerId, frameId });
  const focused = focusedElement();
  const enteredField = focused !== step.focusedAtStart && focused?.matches(":read-write, select");
  const movedCaret = step.caret && caretNow().some((part, index) => part !== step.caret?.[index]);
  return {
    changes: step.changes + (enteredField || movedCaret ? 1 : 0),
    setTimer,
    hidden: document.hidden,
    animating:
      step.indicators.length > 0 ||
      [...step.changedRoots].some((root) => root.getAnimations().some(changesWhatIsShown)),
    leaving: step.leaving || step.submits.some(navigates),
  };
}

function navigates(submit: Event): boolean {
  return !submit.defaultPrevented && (submit.target as Element).getAttribute("method") !== "dialog";
}

/** Timer ids count up across all worlds of a page, so a gap shows that the page set one. */
function nextTimerId(): number {
  const id = window.setTimeout(() => {});
  window.clearTimeout(id);
  return id;
}

function nextFrameId(): number {
  const id = window.requestAnimationFrame(() => {});
  window.cancelAnimationFrame(id);
  return id;
}

function changesWhatIsShown(animation: Animation): boolean {
  const endTime = Number(animation.effect?.getComputedTiming().endTime);
  if (animation.playState !== "running" || !(endTime <= MAX_AWAITED_ANIMATION_MS)) return false;
  return (
    !(animation instanceof CSSTransition) ||
    !/color|shadow|outline|border/.test(animation.transitionProperty)
  );
}

/** A page that says that it is loading has not settled, even if we have seen no request. */
function isLoadingIndicator(node: Node): boolean {
  if (!(node instanceof Element) || !node.isConnected) return false;
  const says = !node.firstElementChild && LOADING_TEXT.test(node.textContent);
  return (says || node.getAttribute("aria-busy") === "true") && node.checkVisibility();
}
