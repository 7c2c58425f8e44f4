// All that is left when no cause was seen.

import type { SeenConsole, SeenRequest } from "../../../protocol/generated.ts";
import { INLINE_SCRIPT_REFUSED } from "../../evidence/console-text.ts";
import { endpointOf, NAVIGATION_ACTIONS } from "../../evidence/log.ts";
import { clip } from "../../privacy/clip.ts";
import { type Finding, formatAction, formatLocation, formatUrl, RELOAD } from "./finding.ts";
import { FETCH_FAILED } from "./page-faults.ts";
import { failureTakenForNoise } from "./request-faults.ts";
import { pageScope, type Scope, triesOf } from "./scope.ts";
import { unsettled, withMessages } from "./unsettled.ts";

// What a framework's development build logs as errors.
const DEV_WARNING =
  /^(Warning:|\[Vue warn|You provided|Invalid (DOM|event|ARIA)|In HTML,)|react\.dev\/link/;

// The name of an `Error` object, as the console writes it.
const ERROR_OBJECT = /\b\w*(Error|Exception): /;
// After these outcomes, the page's state may say why. After others, the step's own error does.
const UNEXPLAINED = /^(no_effect|expectation_failed|form_invalid|value_not_kept|outcome_unknown)$/;

export function symptom(scope: Scope): Finding | undefined {
  const { failedStep, logged, messages, url } = scope;
  const error = loggedError(scope);
  const socket = closedSocket(scope);
  // The browser does not say which side closed it, so alone it proves nothing.
  if (socket && (failedStep || logged.some(({ text }) => /WebSocket/.test(text)))) {
    const line = `the WebSocket ${formatUrl(socket.url, url)} closed, and was not opened again`;
    const next = `Find in the server's log why it closed, then ${RELOAD}`;
    return { kind: "websocket_failed", line, next, cause: socket };
  }
  const mistaken = error && messages.length > 0 && failureTakenForNoise(scope);
  if (mistaken) return mistaken;
  if (error) {
    const place = formatLocation(error, url);
    const line = `the console has the error ${clip(error.text, 140)}${place}`;
    return withMessages({ kind: "script_error", line, next: `Read the script${place}.` }, scope);
  }
  if (!failedStep) return unsettled(scope);
  const kind = failedStep.outcome === "no_effect" ? "no_effect" : "step_failed";
  const line = `${formatAction(failedStep, url)}, and no request or script failed`;
  const state = UNEXPLAINED.test(failedStep.outcome) ? unsettled(scope) : undefined;
  return state ?? { kind, line, next: 'observe {"mode":"controls"}' };
}

export function closedSocket(scope: Scope): SeenRequest | undefined {
  const sockets = pageScope(scope).requests.filter(({ resource }) => resource === "websocket");
  const newest = new Map(sockets.map((socket) => [endpointOf(socket), socket]));
  return [...newest.values()].findLast(({ closedAt }) => closedAt);
}

/** Pages log much that breaks nothing, above all as they load. */
function loggedError(scope: Scope): SeenConsole | undefined {
  const { action, failedStep, logged, evidence } = scope;
  const errors = logged.filter(({ level, text }) => level === "error" && !DEV_WARNING.test(text));
  if (failedStep?.outcome === "no_effect") {
    // A script that was refused as the page loaded shows only when its button does nothing.
    return errors[0] ?? pageScope(scope).logged.find(({ text }) => text === INLINE_SCRIPT_REFUSED);
  }
  if (!action || NAVIGATION_ACTIONS.test(action.action))
    return failedStep && errors.find(({ text }) => ERROR_OBJECT.test(text));
  // What comes more often than the step was tried is the page's own chatter.
  const tries = triesOf(action, evidence).length;
  const stepEnd = action.at + (action.durationMs ?? 0);
  return errors.find(
    ({ at, text, count = 1 }) =>
      count <= tries && (failedStep || (at <= stepEnd && !FETCH_FAILED.test(text))),
  );
}
