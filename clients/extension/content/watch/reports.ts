// Decides when the worker hears of a step's effects in this document, and makes the report.

import type { ActivityReport, FormAttempt } from "../../protocol/activity.ts";
import { connectionSignal, notify, onDisconnect } from "../lib/connection.ts";
import { reportAppearedText } from "./appeared-text.ts";
import {
  awaitedAnimations,
  endOfAnimations,
  noteIndicators,
  shownIndicators,
} from "./indicators.ts";
import { phase, step } from "./step.ts";
import { hasSetUnknownTimer, scheduledWork, setOwnTimeout } from "./timers.ts";

// A little over one frame, in which a page draws what it has just worked out.
const QUIET_MS = 20;
const BETWEEN_STEPS_MS = 100;

let formAttempt: (() => FormAttempt) | undefined;
let reportTimer = { id: 0, at: 0 };
let isReportDue = false;
let hasToldBusy = false;
let lastWork = "[]";
onDisconnect(() => ([hasToldBusy, lastWork] = [false, "[]"]));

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
  scheduleReport();
}

/** The worker is to know what is still under way when it reads the page. */
export function sendDueReport(): void {
  if (phase === "after step" && isReportDue) sendReport(true);
}

export function scheduleReport(delay = QUIET_MS): void {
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

export function onReportDue(): void {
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
export function sendReport(isQuiet: boolean): boolean {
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
  const { changes, changedAt, unknownTimerAt, disabled, submits } = step;
  const awaited = awaitedAnimations(animations);
  for (const animation of awaited)
    for (const end of ["finish", "cancel"])
      animation.addEventListener(end, noteActivity, { signal: connectionSignal() });
  const report: ActivityReport = {
    changes,
    changedAt,
    isQuiet,
    isAtRest: !!step.rest?.isAtRest,
    isHidden: document.hidden,
    isLeaving: step.isLeaving || submits.some(navigates),
    hasSubmitted: submits.length > 0,
    hasDisabled: [...disabled].some((at) => at.isConnected && at.hasAttribute("disabled")),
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
  noteUnknownTimer();
}

export function noteUnknownTimer(): void {
  if (hasSetUnknownTimer()) step.unknownTimerAt ||= Date.now();
}

function navigates(submit: Event): boolean {
  return !submit.defaultPrevented && (submit.target as Element).getAttribute("method") !== "dialog";
}
