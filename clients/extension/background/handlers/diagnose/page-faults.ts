// What is wrong with the page itself.

import type { SeenConsole } from "../../../protocol/generated.ts";
import { HTML_PAGE } from "../../evidence/bodies.ts";
import { hasFailed, loadedAt, NAVIGATION_ACTIONS } from "../../evidence/log.ts";
import { isIncidental } from "../../evidence/noise.ts";
import { clip } from "../../privacy/clip.ts";
import {
  actCall,
  type Finding,
  formatLocation,
  formatUrl,
  RELOAD,
  requestName,
} from "./finding.ts";
import { isLogin } from "./logins.ts";
import { HAND_OFF } from "./request-faults.ts";
import { pageScope, type Scope, stepsOf } from "./scope.ts";

const THROWN =
  /\b(Type|Reference|Range|Syntax)Error\b|Minified React error|error occurred in the </;
export const FETCH_FAILED = /Failed to fetch|NetworkError|Load failed/;
const HARMLESS = /ResizeObserver loop|\bAbortError\b|^Script error\.?$/;

export function blockedPage({ page }: Scope): Finding | undefined {
  if (page.unread === "dialog") {
    const next = actCall({ action: "read", dialog: "dismiss" });
    return { kind: "blocking_dialog", line: "a dialog of the browser blocks the page", next };
  }
  if (page.unread !== "busy") return undefined;
  const line = "the page does not answer: a script is busy, or a dialog waits for the person";
  return { kind: "unresponsive", line, next: RELOAD };
}

/** A modal that the last step opened is no fault, unless `isAsked` is about just that. */
export function blockingOverlay(scope: Scope, isAsked = false): Finding | undefined {
  const { page, action, failedStep } = scope;
  const wasObscured = failedStep?.outcome === "target_obscured";
  const cameByItself = !action || NAVIGATION_ACTIONS.test(action.action);
  const isInTheWay = isAsked || cameByItself || failedStep?.outcome === "target_not_found";
  const layer = page.modal ?? (wasObscured ? page.banners?.at(-1) : undefined);
  if (!wasObscured && !(page.isCovered && !page.modal?.buttons.length) && !(layer && isInTheWay))
    return undefined;
  const kind = "blocking_overlay";
  const covered = wasObscured ? failedStep.target || "the target" : "the page";
  if (!layer)
    return { kind, line: `an overlay with no controls covers ${covered}`, next: "screenshot" };
  const next = layer.buttons.length
    ? `act: click one of ${layer.buttons.join("; ")}`
    : `observe {"ref":"${layer.ref}"}`;
  return { kind, line: `an overlay blocks ${covered}: ${layer.mention}`, next };
}

/** The page's own script, not the server, sent the tab to a login. */
export function sentToLogin({ evidence, action, from, url }: Scope): Finding | undefined {
  const first = evidence.navigations?.find(({ at }) => at >= from);
  if (!action || !NAVIGATION_ACTIONS.test(action.action) || !first) return undefined;
  if (isLogin(formatUrl(first.url, url)) || !isLogin(formatUrl(url, url))) return undefined;
  const line = `the page went on to a login, ${formatUrl(url, url)}: the session has expired`;
  return { kind: "login_expired", line, next: HAND_OFF };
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
  const isBlank = page.isBlank && (cause || (page.hasMount && !hasStarted));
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

function scriptErrors({ messages, evidence, from, url }: Scope): SeenConsole[] {
  const hasNoiseFailed = evidence.requests?.some(
    (each) => each.incidental && each.at >= from && each.error,
  );
  const origin = URL.parse(url)?.origin ?? "";
  return messages
    .filter(({ level, text }) => level === "exception" || (level === "error" && THROWN.test(text)))
    .filter(({ text }) => !HARMLESS.test(text) && !(hasNoiseFailed && FETCH_FAILED.test(text)))
    .filter(({ file = "" }) => !isIncidental("script", "GET", file, origin));
}
