// The part of the evidence that a verdict is about.

import type {
  Evidence,
  SeenAction,
  SeenConsole,
  SeenRequest,
} from "../../../protocol/generated.ts";
import { callOf, hasFailed, LOOKS, loadedAt } from "../../evidence/log.ts";
import { isLogin } from "./logins.ts";
import type { PageState } from "./page-state.ts";

export interface Scene {
  evidence: Evidence;
  page: PageState;
  url: string;
  now: number;
  from: number;
  /** The last step that could change the page. */
  action?: SeenAction;
  /** That step, or a check after it, if it failed. */
  failedStep?: SeenAction;
  /** Without what is incidental, or was mended since. */
  requests: SeenRequest[];
  messages: SeenConsole[];
  toasts: string[];
}

const PREPARES = /^(fill|type|check|select|hover|scroll)$/;
// The page never got these steps.
const REFUSED = /^(permission_denied|approval_denied|invalid_tool_input|browser_busy|aborted)$/;
// What starts later than this after a step is the page's own doing, or the person's.
const FOLLOWS_A_STEP_MS = 5000;
const SHORTEST_POLL_MS = 90;
// The time in ms, which a page adds to get past caches.
const CACHE_BUSTER = /(?<=[?&](_|t|ts|timestamp|nocache|cb)=)\d{13}\b/;

/** Since the last action. One that only prepares, and set nothing off, passes on the question. */
export function lastScene(evidence: Evidence, page: PageState, url: string, now: number): Scene {
  const steps = stepsOf(evidence);
  const acts = steps.filter(({ action }) => !LOOKS.test(action));
  const action = acts.at(-1);
  const last = steps.findLast(
    (step) => step === action || step.action === "expect" || step.outcome !== "ok",
  );
  const isFailure =
    last && last.outcome !== "ok" && !(last.outcome === "no_effect" && PREPARES.test(last.action));
  const setOff = ({ at }: SeenAction) =>
    evidence.requests?.some((each) => each.at >= at && !each.incidental && !isPoll(each, evidence));
  const decisive = acts.findLast((act) => !PREPARES.test(act.action) || setOff(act));
  const stepsEnd = (steps.at(-1)?.at ?? 0) + (steps.at(-1)?.durationMs ?? 0);
  const load = loadedAt(evidence);
  const sight = { evidence, page, url, now };
  if (load > stepsEnd + FOLLOWS_A_STEP_MS) return since(load, sight);
  const failedStep = isFailure ? last : undefined;
  return since(decisive?.at ?? 0, { ...sight, action: decisive ?? action, failedStep });
}

/** Since the present document was asked for. */
export function pageScene(scene: Scene): Scene {
  return since(Math.min(scene.from, loadedAt(scene.evidence)), scene);
}

export function since(
  from: number,
  scene: Omit<Scene, "from" | "requests" | "messages" | "toasts">,
): Scene {
  const { requests = [], console = [], toasts = [] } = scene.evidence;
  return {
    ...scene,
    from,
    requests: requests.filter(
      (each) => each.at >= from && !each.incidental && !isMended(each, scene.evidence),
    ),
    messages: console.filter(({ at }) => at >= from),
    toasts: toasts.filter(({ at }) => at >= from).map(({ text }) => text),
  };
}

function isMended(request: SeenRequest, evidence: Evidence): boolean {
  const lackedLogin = request.status === 401;
  const [url, call] = [request.url.replace(CACHE_BUSTER, ""), callOf(request)];
  return !!evidence.requests?.some((later) => {
    if (later.at <= request.at || later.durationMs === undefined) return false;
    const hasWorked = later.error === undefined && !hasFailed(later);
    const isOfAnotherStep = () => hasActed(evidence, request.at, later.at);
    if (callOf(later) !== call) {
      const isSignIn = lackedLogin && hasWorked && later.method === "POST" && isLogin(later.url);
      return isSignIn && isOfAnotherStep();
    }
    // With other parameters it is another try only if another step asked for it.
    const isSame =
      later.url.replace(CACHE_BUSTER, "") === url &&
      (later.bodyId === request.bodyId || lackedLogin);
    // Once the login is taken, only what came of that try counts.
    const isLetIn = lackedLogin && !!later.status && ![401, 403].includes(later.status);
    return (hasWorked || isLetIn) && (isSame || isOfAnotherStep());
  });
}

export function stepsOf({ actions = [] }: Evidence): SeenAction[] {
  return actions.filter(({ outcome }) => !REFUSED.test(outcome));
}

/** A call that the page repeats by itself, with no step in between. */
export function isPoll(request: SeenRequest, evidence: Evidence): boolean {
  const { requests = [] } = evidence;
  if (request.resource !== "fetch") return false;
  const call = callOf(request);
  const times = requests.filter((other) => callOf(other) === call).map(({ at }) => at);
  const unprompted = times.slice(1).filter((time, index) => {
    const before = times[index] ?? 0;
    return time - before >= SHORTEST_POLL_MS && !hasActed(evidence, before, time);
  });
  return unprompted.length >= 2;
}

/** A poll that ran before the action too. One that began with it may be the action's retries. */
export function isBackground(request: SeenRequest, { evidence, from }: Scene): boolean {
  const load = loadedAt(evidence);
  const ranBefore = evidence.requests?.some(
    (other) => other.at >= load && other.at < from && callOf(other) === callOf(request),
  );
  return !!ranBefore && isPoll(request, evidence);
}

function hasActed({ actions = [] }: Evidence, after: number, until: number): boolean {
  return actions.some(({ at, action }) => at > after && at <= until && !LOOKS.test(action));
}
