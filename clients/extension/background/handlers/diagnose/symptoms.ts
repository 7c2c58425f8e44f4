// All that is left when no cause was seen.

import type { SeenConsole, SeenRequest } from "../../../protocol/generated.ts";
import { INLINE_SCRIPT_REFUSED } from "../../evidence/console-text.ts";
import { callOf, LOADS } from "../../evidence/log.ts";
import { clip } from "../../privacy/clip.ts";
import { addressOf, type Finding, placeOf, RELOAD, tellAction } from "./finding.ts";
import { FETCH_FAILED } from "./page-faults.ts";
import { failureTakenForNoise, isBadNews } from "./request-faults.ts";
import { pageScene, type Scene, stepsOf } from "./scope.ts";

// What a framework's development build logs as errors.
const ADVICE =
  /^(Warning:|\[Vue warn|You provided|Invalid (DOM|event|ARIA)|In HTML,)|react\.dev\/link/;

export function symptom(scene: Scene): Finding | undefined {
  const { failedStep, messages, url } = scene;
  const complaint = complaintOf(scene);
  const logged = loggedError(scene, !!complaint);
  const socket = closedSocket(scene);
  // The browser does not say which side closed it, so alone it proves nothing.
  if (socket && (complaint || failedStep || messages.some(({ text }) => /WebSocket/.test(text)))) {
    const line = `the WebSocket ${addressOf(socket.url, url)} closed, and was not opened again`;
    const next = `Find in the server's log why it closed, then ${RELOAD}`;
    return { kind: "websocket_failed", line, next, cause: socket };
  }
  const mistaken = logged && complaint && failureTakenForNoise(scene);
  if (mistaken) return mistaken;
  if (logged) {
    const place = placeOf(logged, url);
    const line = `the console has the error ${clip(logged.text, 140)}${place}`;
    return { kind: "script_error", line, next: `Read the script${place}.` };
  }
  if (complaint) {
    const line = `no request failed, but the page ${complaint}`;
    return { kind: "error_shown", line, next: 'observe {"mode":"outline"}' };
  }
  if (!failedStep) return undefined;
  const kind = failedStep.outcome === "no_effect" ? "no_effect" : "step_failed";
  const line = `${tellAction(failedStep, url)}, and no request or script failed`;
  return { kind, line, next: 'observe {"mode":"controls"}' };
}

export function closedSocket(scene: Scene): SeenRequest | undefined {
  const sockets = pageScene(scene).requests.filter(({ resource }) => resource === "websocket");
  const newest = new Map(sockets.map((socket) => [callOf(socket), socket]));
  return [...newest.values()].findLast(({ closedAt }) => closedAt);
}

/** Pages log much that breaks nothing, above all as they load. */
function loggedError(scene: Scene, complains: boolean): SeenConsole | undefined {
  const { action, failedStep, messages, evidence } = scene;
  const errors = messages.filter(({ level, text }) => level === "error" && !ADVICE.test(text));
  if (failedStep?.outcome === "no_effect") {
    // A script that was refused as the page loaded shows only when its button does nothing.
    return (
      errors[0] ?? pageScene(scene).messages.find(({ text }) => text === INLINE_SCRIPT_REFUSED)
    );
  }
  if (complains) return errors[0];
  const stepEnd = action && !LOADS.test(action.action) ? action.at + (action.durationMs ?? 0) : 0;
  // What comes more often than the step was tried is the page's own chatter.
  const tries = stepsOf(evidence).filter(
    (step) => step.action === action?.action && step.target === action.target,
  ).length;
  return errors.find(
    ({ at, text, count = 1 }) =>
      isBadNews(text) &&
      (failedStep || (at <= stepEnd && count <= tries && !FETCH_FAILED.test(text))),
  );
}

function complaintOf({ toasts, evidence, from, requests, page }: Scene): string | undefined {
  const dialogs = evidence.dialogs?.filter(({ at, kind }) => at >= from && kind === "alert") ?? [];
  // A server that refuses a form sends it back with a 200, and the reason in the new page.
  const posted = requests.findLast(
    ({ resource, method }) => resource === "document" && method === "POST",
  );
  const alerts = posted ? (page.alerts ?? []) : [];
  const said = [...alerts, ...dialogs.map(({ message }) => message), ...toasts].findLast(isBadNews);
  if (said) return `says: ${clip(said, 140)}`;
  const isSentBack = posted && !posted.redirectedTo && page.invalid?.length;
  return isSentBack ? "came back with invalid fields" : undefined;
}
