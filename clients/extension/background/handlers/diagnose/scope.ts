// The part of the evidence that a verdict is about.

import type {
  Evidence,
  SeenAction,
  SeenConsole,
  SeenDialog,
  SeenRequest,
} from "../../../protocol/generated.ts";
import { endpointOf, hasFailed, loadedAt, READ_ACTIONS } from "../../evidence/log.ts";
import { withoutSpace } from "../../view/messages.ts";
import type { PageState } from "./page-state.ts";

export interface Scope {
  evidence: Evidence;
  page: PageState;
  url: string;
  now: number;
  from: number;
  /** The last step that could change the page. */
  action?: SeenAction;
  /** That step, or a check after it, if it failed. */
  failedStep?: SeenAction;
  /** Without those that are incidental, or were resolved by a later request. */
  requests: SeenRequest[];
  logged: SeenConsole[];
  /** What the page said, in a toast, a dialog or other new text, with the newest last. */
  messages: string[];
}

export const PREPARATORY_ACTIONS = /^(fill|type|check|select|hover|scroll)$/;
// The page never got these steps.
const REFUSED = /^(permission_denied|approval_denied|invalid_tool_input|browser_busy|aborted)$/;
// What starts later than this after a step is the page's own doing, or the person's.
const STEP_EFFECT_WINDOW_MS = 5000;
const FOLLOW_UP_MS = 1000;
const MIN_POLL_INTERVAL_MS = 90;
// The time in ms, which a page adds to get past caches.
const CACHE_BUSTER = /(?<=[?&](_|t|ts|timestamp|nocache|cb)=)\d{13}\b/;

/** Since the last action. One that only prepares, such as `fill`, counts if it caused a request. */
export function lastActionScope(
  evidence: Evidence,
  page: PageState,
  url: string,
  now: number,
): Scope {
  const steps = stepsOf(evidence);
  const acting = steps.filter(acts);
  const action = acting.at(-1);
  const last = steps.findLast(
    (step) => step === action || step.action === "expect" || step.outcome !== "ok",
  );
  const onlyPrepared = last?.outcome === "no_effect" && PREPARATORY_ACTIONS.test(last.action);
  const causedRequests = ({ at }: SeenAction) =>
    evidence.requests?.some((each) => each.at >= at && !each.incidental && !isPoll(each, evidence));
  const decisive = acting.findLast(
    (act) => !PREPARATORY_ACTIONS.test(act.action) || causedRequests(act),
  );
  const stepsEnd = (steps.at(-1)?.at ?? 0) + (steps.at(-1)?.durationMs ?? 0);
  const load = loadedAt(evidence);
  const input = { evidence, page, url, now };
  if (load > stepsEnd + STEP_EFFECT_WINDOW_MS) return scopeSince(load, input);
  const failedStep = last?.outcome === "ok" || onlyPrepared ? undefined : last;
  return scopeSince(decisive?.at ?? 0, { ...input, action: decisive ?? action, failedStep });
}

/** Since the present document was asked for. */
export function pageScope(scope: Scope): Scope {
  return scopeSince(Math.min(scope.from, loadedAt(scope.evidence)), scope);
}

export function scopeSince(
  from: number,
  scope: Omit<Scope, "from" | "requests" | "logged" | "messages">,
): Scope {
  const { requests = [], console = [] } = scope.evidence;
  // An earlier step's write may be answered only after the next step has begun.
  const isInScope = ({ at, method, durationMs = 0 }: SeenRequest) =>
    at + (method === "GET" ? 0 : durationMs) >= from;
  return {
    ...scope,
    from,
    requests: requests.filter(
      (each) => isInScope(each) && !each.incidental && !isResolved(each, scope.evidence),
    ),
    logged: console.filter(({ at }) => at >= from),
    messages: messagesSince(from, scope),
  };
}

function messagesSince(
  from: number,
  { evidence, page, action }: Pick<Scope, "evidence" | "page" | "action">,
): string[] {
  const { toasts = [], messages = [], dialogs = [] } = evidence;
  const ofPage = dialogs.flatMap((dialog) =>
    dialog.message && !remedyOf(dialog) ? { at: dialog.at, text: dialog.message } : [],
  );
  const all = [...toasts, ...messages, ...ofPage].sort((one, other) => one.at - other.at);
  // A page that refuses again may leave its message as it stands, or send it back with the form.
  const isSentBack = evidence.requests?.some(
    ({ at, method, resource }) => at >= from && method === "POST" && resource === "document",
  );
  const standsFrom = isSentBack ? 0 : ((action && triesOf(action, evidence)[0]?.at) ?? from);
  const answers = all.filter(
    ({ at, text }) => at >= from || (at >= standsFrom && page.words?.includes(withoutSpace(text))),
  );
  // An alert counts if it came with the page, or if a step brought it up and it still stands.
  const hasLoaded = loadedAt(evidence) >= from;
  const alerts = page.alerts?.filter(
    (alert) => hasLoaded || all.some(({ text }) => text === alert),
  );
  return [...new Set([...(alerts ?? []), ...answers.map(({ text }) => text)])];
}

/** Each time that this step was made. */
export function triesOf({ action, target }: SeenAction, evidence: Evidence): SeenAction[] {
  return stepsOf(evidence).filter((step) => step.action === action && step.target === target);
}

/** Only a prompt of the browser's own, which no step can accept, has a remedy in its answer. */
export function remedyOf({ answer = "" }: SeenDialog): string | undefined {
  return /^dismissed: (.+)/s.exec(answer)?.[1];
}

function isResolved(request: SeenRequest, evidence: Evidence): boolean {
  const lackedLogin = request.status === 401;
  const [url, endpoint] = [request.url.replace(CACHE_BUSTER, ""), endpointOf(request)];
  return !!evidence.requests?.some((later) => {
    if (later.at <= request.at || later.durationMs === undefined) return false;
    const hasWorked = later.error === undefined && !hasFailed(later);
    const isOfAnotherStep = () => hasActed(evidence, request.at, later.at);
    if (endpointOf(later) !== endpoint) {
      // A later step's POST that works has either signed in, or found the browser signed in.
      const isWrite = later.method === "POST" && !later.incidental;
      return lackedLogin && hasWorked && isWrite && isOfAnotherStep();
    }
    // With other parameters it is another try only if another step asked for it.
    const isSame =
      later.url.replace(CACHE_BUSTER, "") === url &&
      (later.bodyId === request.bodyId || lackedLogin);
    // Once the login is taken, only what came of that try counts.
    const isAuthenticated = lackedLogin && !!later.status && ![401, 403].includes(later.status);
    return (hasWorked || isAuthenticated) && (isSame || isOfAnotherStep());
  });
}

export function stepsOf({ actions = [] }: Evidence): SeenAction[] {
  return actions.filter(({ outcome }) => !REFUSED.test(outcome));
}

/** A call that the page repeats by itself, with no step in between. */
export function isPoll(request: SeenRequest, evidence: Evidence): boolean {
  const { requests = [] } = evidence;
  if (request.resource !== "fetch") return false;
  const endpoint = endpointOf(request);
  const times = requests.filter((other) => endpointOf(other) === endpoint).map(({ at }) => at);
  const unprompted = times.slice(1).filter((time, index) => {
    const before = times[index] ?? 0;
    return time - before >= MIN_POLL_INTERVAL_MS && !hasActed(evidence, before, time);
  });
  return unprompted.length >= 2;
}

/** A poll that ran before the action too. One that began with it may be the action's retries. */
export function isBackground(request: SeenRequest, { evidence, from }: Scope): boolean {
  const load = loadedAt(evidence);
  const ranBefore = evidence.requests?.some(
    (other) => other.at >= load && other.at < from && endpointOf(other) === endpointOf(request),
  );
  return !!ranBefore && isPoll(request, evidence);
}

/** A read that the page made by itself: as a repeat, or well after all that the step set off. */
export function isUnprompted(request: SeenRequest, { evidence, requests, action }: Scope): boolean {
  if (request.method !== "GET" || request.resource !== "fetch") return false;
  const endOf = ({ at, durationMs = 0 }: SeenAction | SeenRequest) => at + durationMs;
  const previous = evidence.requests?.findLast(
    (other) => other.at < request.at && endpointOf(other) === endpointOf(request),
  );
  const isRepeat =
    !!previous?.status &&
    !hasFailed(previous) &&
    endOf(previous) <= request.at &&
    !hasActed(evidence, previous.at, request.at);
  if (isRepeat || !action) return isRepeat;
  const causes = [...stepsOf(evidence).filter(acts), ...requests].filter(
    (each) => each !== request && each.at <= request.at,
  );
  return request.at > Math.max(...causes.map(endOf)) + FOLLOW_UP_MS;
}

function acts({ action }: SeenAction): boolean {
  return !READ_ACTIONS.test(action);
}

function hasActed({ actions = [] }: Evidence, after: number, until: number): boolean {
  return actions.some((step) => step.at > after && step.at <= until && acts(step));
}
