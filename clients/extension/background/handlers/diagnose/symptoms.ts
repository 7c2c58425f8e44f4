// All that is left when no cause was seen.

import type { SeenConsole, SeenRequest } from "../../../protocol/generated.ts";
import { INLINE_SCRIPT_REFUSED } from "../../evidence/console-text.ts";
import { endpointOf, NAVIGATION_ACTIONS } from "../../evidence/log.ts";
import { clip } from "../../privacy/clip.ts";
import { type Finding, formatAction, formatLocation, formatUrl, RELOAD } from "./finding.ts";
import { FETCH_FAILED } from "./page-faults.ts";
import { failureTakenForNoise, hasErrorWords } from "./request-faults.ts";
import { pageScope, type Scope, stepsOf } from "./scope.ts";

// What a framework's development build logs as errors.
const DEV_WARNING =
  /^(Warning:|\[Vue warn|You provided|Invalid (DOM|event|ARIA)|In HTML,)|react\.dev\/link/;

export function symptom(scope: Scope): Finding | undefined {
  const { failedStep, messages, url } = scope;
  const errorShown = errorShownOf(scope);
  const logged = loggedError(scope, !!errorShown);
  const socket = closedSocket(scope);
  // The browser does not say which side closed it, so alone it proves nothing.
  if (socket && (errorShown || failedStep || messages.some(({ text }) => /WebSocket/.test(text)))) {
    const line = `the WebSocket ${formatUrl(socket.url, url)} closed, and was not opened again`;
    const next = `Find in the server's log why it closed, then ${RELOAD}`;
    return { kind: "websocket_failed", line, next, cause: socket };
  }
  const mistaken = logged && errorShown && failureTakenForNoise(scope);
  if (mistaken) return mistaken;
  if (logged) {
    const place = formatLocation(logged, url);
    const line = `the console has the error ${clip(logged.text, 140)}${place}`;
    return { kind: "script_error", line, next: `Read the script${place}.` };
  }
  if (errorShown) {
    const line = `no request failed, but the page ${errorShown}`;
    return { kind: "error_shown", line, next: 'observe {"mode":"outline"}' };
  }
  if (!failedStep) return undefined;
  const kind = failedStep.outcome === "no_effect" ? "no_effect" : "step_failed";
  const line = `${formatAction(failedStep, url)}, and no request or script failed`;
  return { kind, line, next: 'observe {"mode":"controls"}' };
}

export function closedSocket(scope: Scope): SeenRequest | undefined {
  const sockets = pageScope(scope).requests.filter(({ resource }) => resource === "websocket");
  const newest = new Map(sockets.map((socket) => [endpointOf(socket), socket]));
  return [...newest.values()].findLast(({ closedAt }) => closedAt);
}

/** Pages log much that breaks nothing, above all as they load. */
function loggedError(scope: Scope, showsError: boolean): SeenConsole | undefined {
  const { action, failedStep, messages, evidence } = scope;
  const errors = messages.filter(({ level, text }) => level === "error" && !DEV_WARNING.test(text));
  if (failedStep?.outcome === "no_effect") {
    // A script that was refused as the page loaded shows only when its button does nothing.
    return (
      errors[0] ?? pageScope(scope).messages.find(({ text }) => text === INLINE_SCRIPT_REFUSED)
    );
  }
  if (showsError) return errors[0];
  const stepEnd =
    action && !NAVIGATION_ACTIONS.test(action.action) ? action.at + (action.durationMs ?? 0) : 0;
  // What comes more often than the step was tried is the page's own chatter.
  const tries = stepsOf(evidence).filter(
    (step) => step.action === action?.action && step.target === action.target,
  ).length;
  return errors.find(
    ({ at, text, count = 1 }) =>
      hasErrorWords(text) &&
      (failedStep || (at <= stepEnd && count <= tries && !FETCH_FAILED.test(text))),
  );
}

function errorShownOf({ toasts, evidence, from, requests, page }: Scope): string | undefined {
  const dialogs = evidence.dialogs?.filter(({ at, kind }) => at >= from && kind === "alert") ?? [];
  // A server that refuses a form sends it back with a 200, and the reason in the new page.
  const posted = requests.findLast(
    ({ resource, method }) => resource === "document" && method === "POST",
  );
  const alerts = posted ? (page.alerts ?? []) : [];
  const texts = [...alerts, ...dialogs.map(({ message }) => message), ...toasts];
  const text = texts.findLast(hasErrorWords);
  if (text) return `says: ${clip(text, 140)}`;
  const isSentBack = posted && !posted.redirectedTo && page.invalid?.length;
  return isSentBack ? "came back with invalid fields" : undefined;
}
