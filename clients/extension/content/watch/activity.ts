// `watch/` records what an agent's step sets off in the page, and pushes that to the worker, which
// asks nothing while it waits. This file follows changes and events, and sends the reports.

import { type ActivityReport, type FormAttempt, WORK_EVENTS } from "../../protocol/activity.ts";
import { notify } from "../lib/connection.ts";
import { allElements, shadowRootOf } from "../lib/dom.ts";
import { markSecret } from "../privacy/secret-fields.ts";
import { noteChangedElements, reportAppearedText } from "./appeared-text.ts";
import { isTicker, isTickOfTime } from "./clocks.ts";
import {
  awaitedAnimations,
  endOfAnimations,
  ignoreStandingIndicators,
  noteIndicators,
  shownIndicators,
} from "./indicators.ts";
import { isOwnScroll } from "./own-scrolls.ts";
import { RestWatch } from "./rest.ts";
import { SilentState } from "./silent-state.ts";
import { hasSetUnknownTimer, scheduledWork, setOwnTimeout, watchTimers } from "./timers.ts";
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
// A little over one frame, in which a page draws what it has just worked out.
const QUIET_MS = 20;
const BETWEEN_STEPS_MS = 100;
const MAX_NEW_COMPONENTS = 10;
const MAX_CHANGED_ELEMENTS = 200;

const observer = new MutationObserver(noteMutations);
let observedRoots = new WeakSet<Node>();
let listening: AddEventListenerOptions = {};
let treeVersion = 0;
let mutatedAt = 0;
/** `aiming`: the pointer is on its way, and what it stirs up is not the step's effect. */
let phase: "idle" | "aiming" | "in step" | "after step" = "idle";
let step = newStep();
let isReportDue = false;
let hasToldBusy = false;
let lastWork = "[]";

function newStep() {
  return {
    began: performance.now(),
    changes: 0,
    changedAt: 0,
    activeAt: 0,
    unknownTimerAt: 0,
    isLeaving: false,
    hasDisabled: false,
    submits: [] as Event[],
    changed: new Map<Element, boolean>(),
    /** The document does not list the animations in its shadow roots. */
    changedRoots: new Set<Document | ShadowRoot>([document]),
    silent: undefined as SilentState | undefined,
    rest: undefined as RestWatch | undefined,
  };
}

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
  addEventListener("hashchange", noteChange, listening);
  for (const type of [WORK_EVENTS.unseen, "message"])
    addEventListener(type, noteUnseenWork, listening);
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
    expectMoreInput();
    [phase, step, hasToldBusy, lastWork] = ["idle", newStep(), false, "[]"];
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

function noteUnseenWork(): void {
  if (!step.rest || step.rest.hasUnseenWork) return;
  step.rest.hasUnseenWork = true;
  if (step.rest.isAtRest) noteActivity();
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
      step.hasDisabled ||= attributeName === "disabled" && oldValue === null;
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
  // The worker is to know what is still under way when it reads the page.
  if (phase === "after step" && isReportDue) sendReport(true);
  return treeVersion;
}

/** `fromPress`: the step counts only from when a button goes down in this document. */
export function beginStep(fromPress = false): void {
  version();
  expectMoreInput();
  phase = fromPress ? "aiming" : "in step";
  step = newStep();
  dispatchEvent(new Event(fromPress ? WORK_EVENTS.stepEnded : WORK_EVENTS.stepBegan));
  if (fromPress) return;
  step.silent = new SilentState();
  step.rest = new RestWatch();
  ignoreStandingIndicators();
  hasSetUnknownTimer();
  scheduleReport(QUIET_MS);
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
  if (hasSetUnknownTimer()) step.unknownTimerAt ||= Date.now();
  const hasWork = step.unknownTimerAt > 0 || scheduledWork().length > 0;
  return phase !== "in step" || step.changedAt > 0 || hasWork || !!step.rest?.mayHaveDeferred();
}

export function endStep(): void {
  if (phase === "idle") return;
  expectMoreInput();
  phase = "after step";
  formAttempt = undefined;
  dispatchEvent(new Event(WORK_EVENTS.stepEnded));
}

let formAttempt: (() => FormAttempt) | undefined;

/** Until the step ends, each report says how the form stands. */
export function reportForm(describe: (() => FormAttempt) | undefined): void {
  formAttempt = describe;
}

/** Something happened that the next report should cover. */
export function noteActivity(): void {
  if (phase === "after step") scheduleReport(BETWEEN_STEPS_MS);
  if (phase !== "in step") return;
  step.activeAt = Date.now();
  step.rest?.stir();
  // Before the page's own code runs, which may keep it busy for long.
  if (!hasToldBusy) notify({ notice: "activity" });
  hasToldBusy = true;
  scheduleReport(QUIET_MS);
}

let reportTimer = { id: 0, at: 0 };

function scheduleReport(delay: number): void {
  if (isReportDue && reportTimer.at <= Date.now() + delay) return;
  isReportDue = true;
  clearTimeout(reportTimer.id);
  reportTimer = { id: 0, at: Date.now() + delay };
  if (document.hidden) {
    // A hidden tab runs its timers once a second, and its messages at once. There, the worker's
    // clock alone decides when the page is at rest.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      onReportDue();
    };
    port2.postMessage(null);
  } else reportTimer.id = setOwnTimeout(onReportDue, delay);
}

function onReportDue(): void {
  clearTimeout(reportTimer.id);
  isReportDue = false;
  if (phase === "idle") return;
  const untilQuiet = document.hidden ? 0 : step.activeAt + QUIET_MS - Date.now();
  const isQuiet = untilQuiet <= 0 || phase !== "in step" || !!step.rest?.isAtRest;
  const isFadingIn = sendReport(isQuiet);
  if (!isQuiet) scheduleReport(untilQuiet);
  else if (isFadingIn && !document.hidden) scheduleReport(BETWEEN_STEPS_MS);
}

/** Returns whether some text may still become visible. */
function sendReport(isQuiet: boolean): boolean {
  const isInStep = phase === "in step";
  // Between steps, only work that is under way can lead to more of it.
  const followsWork = isInStep || lastWork !== "[]";
  const roots = followsWork ? [...step.changedRoots] : [];
  const animations = roots.flatMap((root) => root.getAnimations());
  if (followsWork) noteIndicators(step.changed, animations, step.began);
  step.changed.clear();
  const isFadingIn = reportAppearedText();
  const work = [...scheduledWork(), ...shownIndicators()];
  const isNews = isInStep || hasToldBusy || JSON.stringify(work) !== lastWork;
  [lastWork, hasToldBusy] = [JSON.stringify(work), !isQuiet];
  if (!isNews) return isFadingIn;

  if (isInStep) noteWhatLeavesNoTrace();
  const { changes, changedAt, unknownTimerAt, hasDisabled, submits } = step;
  const awaited = awaitedAnimations(animations);
  for (const animation of awaited)
    for (const end of ["finish", "cancel"])
      animation.addEventListener(end, noteActivity, listening);
  const report: ActivityReport = {
    changes,
    changedAt,
    isQuiet,
    isAtRest: !!step.rest?.isAtRest,
    isHidden: document.hidden,
    isLeaving: step.isLeaving || submits.some(navigates),
    hasSubmitted: submits.length > 0,
    hasDisabled,
    animatesUntil: endOfAnimations(awaited),
    unknownTimerAt,
    work,
    form: formAttempt?.(),
  };
  step.changes = 0;
  notify({ notice: "activity", report });
  return isFadingIn;
}

function noteWhatLeavesNoTrace(): void {
  if (!step.changedAt && step.silent?.hasChanged())
    Object.assign(step, { changes: 1, changedAt: Date.now() });
  // A change that comes later is taken for what that timer was set for.
  if (step.changedAt - step.unknownTimerAt > QUIET_MS) step.unknownTimerAt = 0;
  if (hasSetUnknownTimer()) step.unknownTimerAt ||= Date.now();
}

function navigates(submit: Event): boolean {
  return !submit.defaultPrevented && (submit.target as Element).getAttribute("method") !== "dialog";
}
