// The part of the evidence that a verdict is about.

import type {
  Evidence,
  SeenAction,
  SeenConsole,
  SeenRequest,
} from "../../../protocol/generated.ts";
import { endpointOf, hasFailed, loadedAt, READ_ACTIONS } from "../../evidence/log.ts";
import { isLogin } from "./logins.ts";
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
  messages: SeenConsole[];
  toasts: string[];
}

const PREPARATORY_ACTIONS = /^(fill|type|check|select|hover|scroll)$/;
// The page never got these steps.
const REFUSED = /^(permission_denied|approval_denied|invalid_tool_input|browser_busy|aborted)$/;
// What starts later than this after a step is the page's own doing, or the person's.
const STEP_EFFECT_WINDOW_MS = 5000;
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
  const acts = steps.filter(({ action }) => !READ_ACTIONS.test(action));
  const action = acts.at(-1);
  const last = steps.findLast(
    (step) => step === action || step.action === "expect" || step.outcome !== "ok",
  );
  const onlyPrepared = last?.outcome === "no_effect" && PREPARATORY_ACTIONS.test(last.action);
  const causedRequests = ({ at }: SeenAction) =>
    evidence.requests?.some((each) => each.at >= at && !each.incidental && !isPoll(each, evidence));
  const decisive = acts.findLast(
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
  scope: Omit<Scope, "from" | "requests" | "messages" | "toasts">,
): Scope {
  const { requests = [], console = [], toasts = [] } = scope.evidence;
  return {
    ...scope,
    from,
    requests: requests.filter(
      (each) => each.at >= from && !each.incidental && !isResolved(each, scope.evidence),
    ),
    messages: console.filter(({ at }) => at >= from),
    toasts: toasts.filter(({ at }) => at >= from).map(({ text }) => text),
  };
}

function isResolved(request: SeenRequest, evidence: Evidence): boolean {
  const lackedLogin = request.status === 401;
  const [url, endpoint] = [request.url.replace(CACHE_BUSTER, ""), endpointOf(request)];
  return !!evidence.requests?.some((later) => {
    if (later.at <= request.at || later.durationMs === undefined) return false;
    const hasWorked = later.error === undefined && !hasFailed(later);
    const isOfAnotherStep = () => hasActed(evidence, request.at, later.at);
    if (endpointOf(later) !== endpoint) {
      const isSignIn = lackedLogin && hasWorked && later.method === "POST" && isLogin(later.url);
      return isSignIn && isOfAnotherStep();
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

function hasActed({ actions = [] }: Evidence, after: number, until: number): boolean {
  return actions.some(({ at, action }) => at > after && at <= until && !READ_ACTIONS.test(action));
}
