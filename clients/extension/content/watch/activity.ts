// `watch/` records what an agent's step sets off in the page, and pushes that to the worker, which
// asks nothing while it waits. This file follows changes and events, and begins and ends steps.

import { WORK_EVENTS } from "../../protocol/activity.ts";
import { allElements, shadowRootOf } from "../lib/dom.ts";
import { markSecret } from "../privacy/secret-fields.ts";
import { noteChangedElements } from "./appeared-text.ts";
import { isTicker, isTickOfTime } from "./clocks.ts";
import { ignoreStandingIndicators } from "./indicators.ts";
import { isOwnScroll } from "./own-scrolls.ts";
import {
  noteActivity,
  noteUnknownTimer,
  onReportDue,
  reportForm,
  scheduleReport,
  sendDueReport,
  sendReport,
} from "./reports.ts";
import { RestWatch } from "./rest.ts";
import { SilentState } from "./silent-state.ts";
import { finishStep, phase, startStep, step } from "./step.ts";
import { hasSetUnknownTimer, scheduledWork, timersSet, watchTimers } from "./timers.ts";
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
// The page may answer these in a later task, so it is not at rest until a moment after them.
const INPUT_EVENTS = ["pointermove", "pointerup", "click", "keydown", "keyup", "drop", "focusout"];
const MAX_NEW_COMPONENTS = 10;
const MAX_CHANGED_ELEMENTS = 200;

const observer = new MutationObserver(noteMutations);
let observedRoots = new WeakSet<Node>();
let listening: AddEventListenerOptions = {};
let treeVersion = 0;
let mutatedAt = 0;

export function watchActivity(signal: AbortSignal): void {
  listening = { capture: true, passive: true, signal };
  treeVersion++;
  observeRoots([document]);
  watchTimers(signal, noteActivity);
  // These restyle the page without touching the DOM.
  for (const type of ["mouseover", "click", "resize"])
    addEventListener(type, () => treeVersion++, listening);
  for (const type of ["pointerdown", "mousedown"]) addEventListener(type, notePress, listening);
  for (const type of INPUT_EVENTS)
    addEventListener(type, () => phase === "in step" && noteActivity(), listening);
  for (const type of ["hashchange", WORK_EVENTS.viaServiceWorker])
    addEventListener(type, noteChange, listening);
  addEventListener("message", () => noteUnseenWork(), listening);
  const onUnseen = (event: Event) =>
    noteUnseenWork(JSON.parse((event as CustomEvent).detail).goesOn === true);
  addEventListener(WORK_EVENTS.unseen, onUnseen, listening);
  const noteNavigation = ({ destination }: NavigateEvent) => {
    noteUnseenWork();
    if (destination.sameDocument) return noteChange();
    step.isLeaving = true;
    if (phase === "in step") sendReport(false);
    noteActivity();
  };
  window.navigation?.addEventListener("navigate", noteNavigation, listening);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    observedRoots = new WeakSet();
  });
}

export function observeRoots(roots: Node[]): void {
  for (const root of roots.filter((candidate) => !observedRoots.has(candidate))) {
    observedRoots.add(root);
    observer.observe(root, WATCHED);
    for (const type of CHANGE_EVENTS) root.addEventListener(type, noteEvent, listening);
  }
}

function notePress(event: Event): void {
  if (phase === "aiming") beginStep();
  if (phase !== "in step") return;
  // What is drawn there cannot be seen from here, so nobody may say that nothing happened.
  if (event.composedPath()[0] instanceof HTMLCanvasElement) noteChange();
  else noteActivity();
}

/** `goesOn`: the quiet time begins again. */
function noteUnseenWork(goesOn = false): void {
  if (!step.rest) return;
  step.rest.hasUnseenWork = true;
  if (goesOn || step.rest.isAtRest) noteActivity();
}

function noteEvent(event: Event): void {
  if (event.type === "scroll" && isOwnScroll(event.target as Node)) return;
  if (event.type !== "submit") noteChange();
  else if (phase === "in step") step.submits.push(event);
  noteActivity();
}

function noteChange(): void {
  if (phase === "in step")
    Object.assign(step, { changes: step.changes + 1, changedAt: Date.now() });
  noteActivity();
}

function noteMutations(records: MutationRecord[]): void {
  const changes = records.filter(isRealChange);
  treeVersion += changes.length;
  if (changes.length) mutatedAt = Date.now();
  const parentOf = ({ type, target }: MutationRecord) =>
    type === "characterData" ? (target.parentNode ?? target) : target;
  const byNode = Map.groupBy(
    changes.filter((record) => !isTickOfTime(record)),
    parentOf,
  );
  const caused = [...byNode].filter(([node]) => !isTicker(node, phase === "in step"));
  if (phase === "idle") return;
  const inShadows = observeNewRoots(records);
  reportToasts(records, inShadows);
  if (phase === "aiming" || !caused.length) return;

  const [written, restyled]: [Element[], Element[]] = [inShadows, []];
  for (const [node, itsRecords] of caused.slice(0, MAX_CHANGED_ELEMENTS)) {
    const root = node.getRootNode();
    if (root instanceof ShadowRoot) step.changedRoots.add(root);
    for (const { type, addedNodes, attributeName, oldValue } of itsRecords) {
      for (const added of addedNodes) if (added instanceof Element) written.push(added);
      if (!(node instanceof Element)) continue;
      if (type === "attributes") restyled.push(node);
      else if (type === "characterData" || addedNodes[0] instanceof Text) written.push(node);
      if (attributeName === "hidden" || /display: *none/.test(oldValue ?? ""))
        noteChanged(node, true);
      const wasDisabled = attributeName === "disabled" && oldValue === null;
      if (wasDisabled && step.disabled.size < MAX_CHANGED_ELEMENTS) step.disabled.add(node);
    }
  }
  for (const element of restyled) noteChanged(element, false);
  for (const element of written) noteChanged(element, true);
  if (written.length <= MAX_CHANGED_ELEMENTS)
    noteChangedElements([...new Set(written)], [...new Set(restyled)]);
  noteChange();
}

/** A component that was just added has drawn itself unobserved. Returns what it drew. */
function observeNewRoots(records: MutationRecord[]): Element[] {
  const added = records
    .slice(0, MAX_NEW_COMPONENTS)
    .flatMap(({ addedNodes }) => [...addedNodes].slice(0, MAX_NEW_COMPONENTS));
  const small = added.filter(
    (node): node is Element =>
      node instanceof Element && node.getElementsByTagName("*").length < MAX_NEW_COMPONENTS,
  );
  const roots = small
    .flatMap((element) => [element, ...allElements(element)])
    .flatMap((element) => shadowRootOf(element) ?? []);
  observeRoots(roots);
  return roots.flatMap((root) => [...root.children]).filter((child) => child.localName !== "style");
}

function noteChanged(element: Element, mayBeNew: boolean): void {
  if (step.changed.size < MAX_CHANGED_ELEMENTS && !step.changed.get(element))
    step.changed.set(element, mayBeNew);
}

function isRealChange({ type, target, attributeName, oldValue }: MutationRecord): boolean {
  if (type !== "attributes" || !attributeName) return true;
  if (attributeName === "type" && oldValue === "password") markSecret(target as Element);
  return (target as Element).getAttribute(attributeName) !== oldValue;
}

export function lastMutationAt(): number {
  version();
  return mutatedAt;
}

/** Goes up whenever the tree may have changed. */
export function version(): number {
  noteMutations(observer.takeRecords());
  sendDueReport();
  return treeVersion;
}

/** `fromPress`: the step counts only from when a button goes down in this document. */
export function beginStep(fromPress = false): void {
  version();
  startStep(fromPress ? "aiming" : "in step");
  dispatchEvent(new Event(fromPress ? WORK_EVENTS.stepEnded : WORK_EVENTS.stepBegan));
  if (fromPress) return;
  step.silent = new SilentState();
  ignoreStandingIndicators();
  hasSetUnknownTimer();
  const before = timersSet();
  step.rest = new RestWatch(() => {
    noteUnknownTimer();
    return timersSet() > before;
  });
  scheduleReport();
}

/** For a key press, moving the focus or the caret is all the effect there may be. */
export function countFocusAndSelection(): void {
  step.silent?.includeCaret();
}

/** The step's input is whole. From now on, the page also reports as soon as it is at rest. */
export function reportRest(): void {
  if (phase === "in step") step.rest?.watch(onReportDue);
}

export function expectMoreInput(): void {
  step.rest?.watch();
}

/** Whether the page has answered the step so far by a change, or has put work off. */
export function hasReacted(): boolean {
  noteMutations(observer.takeRecords());
  const hasWork = scheduledWork().length > 0;
  return phase !== "in step" || step.changedAt > 0 || hasWork || !!step.rest?.mayHaveDeferred();
}

export function endStep(): void {
  if (phase === "idle") return;
  finishStep();
  reportForm(undefined);
  dispatchEvent(new Event(WORK_EVENTS.stepEnded));
}
