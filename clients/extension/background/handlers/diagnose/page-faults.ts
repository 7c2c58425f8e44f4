// What is wrong with the page itself.

import type { SeenConsole } from "../../../protocol/generated.ts";
import { OFF_SCREEN } from "../../../protocol/input.ts";
import { HTML_PAGE } from "../../evidence/bodies.ts";
import { hasFailed, loadedAt, NAVIGATION_ACTIONS } from "../../evidence/log.ts";
import { isIncidental } from "../../evidence/noise.ts";
import { clip } from "../../privacy/clip.ts";
import type { BrowserState } from "../../tab/browser-state.ts";
import { actCall, type Finding, formatLocation, RELOAD, requestName } from "./finding.ts";

import type { Layer } from "./page-state.ts";
import { PREPARATORY_ACTIONS, pageScope, remedyOf, type Scope, stepsOf } from "./scope.ts";

// These are the words of browsers and of React, which no page chooses.
const THROWN =
  /\b(Type|Reference|Range|Syntax)Error\b|Minified React error|error occurred in the </;
export const FETCH_FAILED = /Failed to fetch|NetworkError|Load failed/;
const HARMLESS = /ResizeObserver loop|\bAbortError\b|^Script error\.?$/;

const STATE_VERDICTS: Record<BrowserState["name"], string> = {
  unloaded: "tab_asleep",
  frozen: "tab_asleep",
  crashed: "tab_crashed",
  unresponsive: "unresponsive",
  prompt: "browser_prompt",
};

export function blockedPage({ page }: Scope): Finding | undefined {
  if (page.browserState) {
    const { name, cause, remedy } = page.browserState;
    return { kind: STATE_VERDICTS[name], line: cause, next: remedy };
  }
  if (page.unread === "dialog") {
    const next = actCall({ action: "read", dialog: "dismiss" });
    return { kind: "blocking_dialog", line: "a dialog of the browser blocks the page", next };
  }
  if (page.unread !== "busy") return undefined;
  const line = "the page does not answer: a script is busy, or a dialog waits for the person";
  return { kind: "unresponsive", line, next: RELOAD };
}

/** A prompt of the browser that the page asked for, and that was refused. */
export function refusedPrompt({ evidence, from }: Scope): Finding | undefined {
  const prompt = evidence.dialogs?.findLast((dialog) => dialog.at >= from && remedyOf(dialog));
  if (!prompt) return undefined;
  const subject = prompt.message && ` (${prompt.message})`;
  const line = `the page asked for the browser's ${prompt.kind} prompt${subject}, which was dismissed`;
  const remedy = remedyOf(prompt) ?? "";
  return {
    kind: "browser_prompt",
    line,
    next: `${remedy.charAt(0).toUpperCase()}${remedy.slice(1)}.`,
  };
}

/** What kept input from the last step's target, as that step found it. */
export function obscuredTarget({ page, failedStep }: Scope): Finding | undefined {
  if (failedStep?.outcome !== "target_obscured") return undefined;
  const { reason = "", target } = failedStep;
  if (reason.includes(OFF_SCREEN)) {
    const next = "Reach it with press, such as ArrowDown and Enter, or fix the page's layout.";
    return { kind: "off_screen", line: reason, next };
  }
  const refs = reason.split(/\W+/);
  const layer = [page.modal ?? [], page.banners ?? []].flat().find(({ ref }) => refs.includes(ref));
  if (layer) return overlayFinding(layer, target || "the target");
  const line = reason || `an overlay covers ${target || "the target"}`;
  return { kind: "blocking_overlay", line, next: "screenshot" };
}

/** A modal that the last step opened is no fault, unless `isAsked` is about just that. */
export function blockingOverlay(scope: Scope, isAsked = false): Finding | undefined {
  const { page, action, failedStep, evidence, from } = scope;
  const { modal, isCovered } = page;
  const cameByItself = !action || NAVIGATION_ACTIONS.test(action.action);
  const hasFilled = stepsOf(evidence).some(
    (step) => step.at >= from && step.outcome === "ok" && PREPARATORY_ACTIONS.test(step.action),
  );
  // Nor is the modal in which the agent works.
  const isSuspect =
    (cameByItself || failedStep?.outcome === "target_not_found") && !(hasFilled && modal?.isInUse);
  if (modal && (isAsked || isSuspect || (isCovered && !modal.buttons.length)))
    return overlayFinding(modal, "the page");
  if (modal || !isCovered) return undefined;
  const line = "an overlay with no controls covers the page";
  return { kind: "blocking_overlay", line, next: "screenshot" };
}

function overlayFinding({ ref, mention, buttons }: Layer, covered: string): Finding {
  const next = buttons.length
    ? `act: click one of ${buttons.join("; ")}`
    : `observe {"ref":"${ref}"}`;
  return { kind: "blocking_overlay", line: `an overlay blocks ${covered}: ${mention}`, next };
}

export function notHydrated(scope: Scope): Finding | undefined {
  const { page, evidence, url } = scope;
  const { requests } = pageScope(scope);
  const scripts = requests.filter(({ resource }) => resource === "script");
  if (scripts.some(({ durationMs }) => durationMs === undefined)) return undefined;
  const cause = scripts.find((each) => hasFailed(each) || each.received === HTML_PAGE);
  const clicks = stepsOf(evidence).filter(
    ({ at, action }) => at > loadedAt(evidence) && action === "click",
  );
  const thrown = scriptErrors(pageScope(scope)).find(({ at }) => at < (clicks[0]?.at ?? Infinity));

  const wasIgnored = clicks.at(-1)?.outcome === "no_effect";
  const hasWorked = clicks.some(({ outcome }) => outcome === "ok");
  const isSuspect =
    cause || (page.hasMount && (page.hasListeners === false || thrown || wasIgnored));
  const isInert =
    page.hasIdleButtons &&
    (page.isServerRendered || (isSuspect && !page.hasListeners && !hasWorked));
  // A blank page that threw, or that waits for data, has a better explanation.
  const hasStarted = thrown || requests.some(({ resource }) => resource === "fetch");
  const isBlank = (page.isBare && cause) || (page.isBlank && page.hasMount && !hasStarted);
  if (!isInert && !isBlank) return undefined;

  const state = isBlank ? "its app drew nothing" : "its controls have no handlers";
  const why = cause
    ? `; ${requestName(cause, url)} ${(cause.status ?? 0) < 400 && cause.received ? "is an HTML page, not a script" : `failed with ${cause.status ?? cause.error}`}`
    : thrown
      ? `; it threw ${clip(thrown.text, 100)}`
      : "";
  const next =
    cause || thrown ? `Fix that script, then ${RELOAD}` : `${RELOAD}, then diagnose again.`;
  return { kind: "not_hydrated", line: `the page never hydrated: ${state}${why}`, next, cause };
}

export function scriptError(scope: Scope): Finding | undefined {
  const [thrown] = scriptErrors(scope);
  if (!thrown) return undefined;
  const location = formatLocation(thrown, scope.url);
  if (FETCH_FAILED.test(thrown.text)) {
    const line = `a request failed that was not seen: ${clip(thrown.text, 140)}${location}`;
    return { kind: "network_error", line, next: 'diagnose {"topic":"network"}' };
  }
  const line = `a script threw ${clip(thrown.text, 140)}${location}`;
  return { kind: "script_error", line, next: `Fix the script${location}, then ${RELOAD}` };
}

function scriptErrors({ logged, evidence, from, url }: Scope): SeenConsole[] {
  const hasNoiseFailed = evidence.requests?.some(
    (each) => each.incidental && each.at >= from && each.error,
  );
  const origin = URL.parse(url)?.origin ?? "";
  return logged
    .filter(({ level, text }) => level === "exception" || (level === "error" && THROWN.test(text)))
    .filter(({ text }) => !HARMLESS.test(text) && !(hasNoiseFailed && FETCH_FAILED.test(text)))
    .filter(({ file = "" }) => !isIncidental("script", "GET", file, origin));
}
