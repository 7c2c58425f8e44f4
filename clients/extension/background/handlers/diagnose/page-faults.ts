// What is wrong with the page itself.

import type { SeenConsole } from "../../../protocol/generated.ts";
import { HTML_PAGE } from "../../evidence/bodies.ts";
import { hasFailed, LOADS, loadedAt } from "../../evidence/log.ts";
import { isIncidental } from "../../evidence/noise.ts";
import { clip } from "../../privacy/clip.ts";
import { actCall, addressOf, type Finding, nameOf, placeOf, RELOAD } from "./finding.ts";
import { isLogin } from "./logins.ts";
import { HAND_OFF } from "./request-faults.ts";
import { pageScene, type Scene, stepsOf } from "./scope.ts";

const THROWN =
  /\b(Type|Reference|Range|Syntax)Error\b|Minified React error|error occurred in the </;
export const FETCH_FAILED = /Failed to fetch|NetworkError|Load failed/;
const HARMLESS = /ResizeObserver loop|\bAbortError\b|^Script error\.?$/;

export function stoppedPage({ page }: Scene): Finding | undefined {
  if (page.unread === "dialog") {
    const next = actCall({ action: "read", dialog: "dismiss" });
    return { kind: "blocking_dialog", line: "a dialog of the browser blocks the page", next };
  }
  if (page.unread !== "busy") return undefined;
  const line = "the page does not answer: a script is busy, or a dialog waits for the person";
  return { kind: "unresponsive", line, next: RELOAD };
}

/** A modal that the last step opened is no fault, unless `isAsked` is about just that. */
export function blockingOverlay(scene: Scene, isAsked = false): Finding | undefined {
  const { page, action, failedStep } = scene;
  const wasObscured = failedStep?.outcome === "target_obscured";
  const cameByItself = !action || LOADS.test(action.action);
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
export function sentToLogin({ evidence, action, from, url }: Scene): Finding | undefined {
  const first = evidence.navigations?.find(({ at }) => at >= from);
  if (!action || !LOADS.test(action.action) || !first) return undefined;
  if (isLogin(addressOf(first.url, url)) || !isLogin(addressOf(url, url))) return undefined;
  const line = `the page went on to a login, ${addressOf(url, url)}: the session has expired`;
  return { kind: "login_expired", line, next: HAND_OFF };
}

export function notHydrated(scene: Scene): Finding | undefined {
  const { page, evidence, url } = scene;
  const { requests } = pageScene(scene);
  if (
    requests.some(({ resource, durationMs }) => resource === "script" && durationMs === undefined)
  )
    return undefined;
  const cause = requests.find(
    (each) => each.resource === "script" && (hasFailed(each) || each.received === HTML_PAGE),
  );
  const clicks = stepsOf(evidence).filter(
    ({ at, action }) => at > loadedAt(evidence) && action === "click",
  );
  const thrown = scriptErrors(pageScene(scene)).find(({ at }) => at < (clicks[0]?.at ?? Infinity));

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
    ? `; ${nameOf(cause, url)} ${(cause.status ?? 0) < 400 && cause.received ? "is an HTML page, not a script" : `failed with ${cause.status ?? cause.error}`}`
    : thrown
      ? `; it threw ${clip(thrown.text, 100)}`
      : "";
  const next =
    cause || thrown ? `Fix that script, then ${RELOAD}` : `${RELOAD}, then diagnose again.`;
  return { kind: "not_hydrated", line: `the page never hydrated: ${state}${why}`, next, cause };
}

export function scriptError(scene: Scene): Finding | undefined {
  const [thrown] = scriptErrors(scene);
  if (!thrown) return undefined;
  const place = placeOf(thrown, scene.url);
  if (FETCH_FAILED.test(thrown.text)) {
    const line = `a request failed that was not seen: ${clip(thrown.text, 140)}${place}`;
    return { kind: "network_error", line, next: 'diagnose {"topic":"network"}' };
  }
  const line = `a script threw ${clip(thrown.text, 140)}${place}`;
  return { kind: "script_error", line, next: `Fix the script${place}, then ${RELOAD}` };
}

function scriptErrors({ messages, evidence, from, url }: Scene): SeenConsole[] {
  const lostNoise = evidence.requests?.some(
    (each) => each.incidental && each.at >= from && each.error,
  );
  const origin = URL.parse(url)?.origin ?? "";
  return messages
    .filter(({ level, text }) => level === "exception" || (level === "error" && THROWN.test(text)))
    .filter(({ text }) => !HARMLESS.test(text) && !(lostNoise && FETCH_FAILED.test(text)))
    .filter(({ file = "" }) => !isIncidental("script", "GET", file, origin));
}
