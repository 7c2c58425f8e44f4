// A run is a batch while it executes. If it outlasts its request it goes on, and `get_run` waits
// for it. The server names a run ahead, so that it can cancel the run, or ask for an answer that
// was lost.

import { BridgeError, toErrorBody } from "../../protocol/errors.ts";
import type {
  AbortRun,
  Agent,
  BridgeRequest,
  GetRun,
  PerformAction,
} from "../../protocol/generated.ts";
import { recordResult } from "../crossing/record.ts";
import { Batch } from "../engine/batch/batch.ts";
import { giveVerdict, isAtCheckpoint, nextCheckpoint } from "../engine/checkpoint.ts";
import { askedAbout } from "../engine/navigation/visits.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { randomId } from "../lib/random-id.ts";
import { withTimeout } from "../lib/time.ts";
import type { Caller } from "../permissions/access.ts";
import { logOutcome } from "../permissions/request-log.ts";
import { requestStateOf } from "../state/request-state.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import type { KeyClaim } from "./idempotency-store.ts";
import * as idempotency from "./idempotency-store.ts";
import type { Outcome } from "./outcome.ts";
import * as history from "./run-history.ts";
import { runSteps, validateSteps } from "./run-steps.ts";

interface Run {
  request: BridgeRequest;
  batch: Batch;
  startedAt: Date;
  outcome: Promise<Outcome>;
  /** The idempotency key that it holds. */
  claim?: KeyClaim;
  /** The run that held its key already, and whose outcome it shares. */
  joined?: Run;
  /** It outlasted a request, so its end is not logged with an answer. */
  isLong?: boolean;
  /** It was cancelled once under way, so a retry is told of that and does not start it anew. */
  keepsKey?: boolean;
}

const MAX_RUNNING = 256;
const CANCELLED = "The call was cancelled. The steps before this one ran.";

const running = new Map<string, Run>();
// A cancel can overtake its request, and a read becomes a run only once it has to ask.
const cancelledAhead = ownedByConnection(new BoundedMap<string, true>(1000));

export function hasRuns(): boolean {
  return running.size > 0;
}

export function performAction(request: PerformAction, caller: Caller): Promise<Outcome> {
  return runToOutcome(request, caller, (_, run) => runOnce(run, request), request.answerMs);
}

/** Starts a run: for a batch, a script, or a read that waits for the person or takes long. */
export function runToOutcome(
  request: BridgeRequest,
  caller: Caller,
  work: (batch: Batch, run: Run) => Promise<Outcome>,
  answerMs?: number,
): Promise<Outcome> {
  const runId = request.newRunId ?? randomId("r");
  const key = history.runKey(caller.agent, runId);
  if (running.has(key))
    throw new BridgeError("invalid_tool_input", `Run ${runId} is still running. Use a new id.`);
  if (running.size >= MAX_RUNNING) {
    throw new BridgeError(
      "browser_busy",
      `${MAX_RUNNING} batches are running in this browser, which is its limit. Try again later.`,
      { runId: runningOf(caller.agent)[0]?.batch.runId },
    );
  }
  const batch = new Batch(caller, "steps" in request ? request.steps : [], runId);
  const outcome = Promise.resolve()
    .then(() => work(batch, run))
    .catch((error): Outcome => ({ ok: false, error: toErrorBody(error) }))
    .then((result) => endRun(run, result));
  const run: Run = { request, batch, startedAt: new Date(), outcome };
  running.set(key, run);
  if (cancelledAhead.delete(key)) cancel(run);
  return awaitRun(run, caller, answerMs);
}

function endRun(run: Run, result: Outcome): Outcome {
  const { request, batch, isLong = false } = run;
  const { agent, runId } = batch;
  const { error } = result;
  const outcome =
    error?.code === "outcome_unknown" ? { ...result, error: { ...error, runId } } : result;
  batch.stalls.stop();
  recordResult(request, agent, outcome);
  running.delete(history.runKey(agent, runId));
  if (isLong) logOutcome(request, agent, outcome.error);
  if (isLong || request.type === "perform_action" || request.type === "evaluate")
    history.rememberRun(agent, summaryOf(run, outcome), outcome, isLong);
  return outcome;
}

async function runOnce(run: Run, request: PerformAction): Promise<Outcome> {
  const { batch } = run;
  // A sandbox has its own way to an address that was masked.
  validateSteps(request.sandbox ? request.steps.map(({ url, ...step }) => step) : request.steps);
  const claim = await idempotency.claimFor(batch.agent, request);
  if (!claim) return runSteps(batch, request);

  for (let holder = holderOf(claim); holder; holder = holderOf(claim)) {
    if (!holder.batch.isInterrupted) return join(run, claim, holder);
    // It is about to end, and the idempotency store will then say how far it came.
    await holder.outcome;
  }
  run.claim = claim;
  const earlier = await idempotency.acquireKey(claim);
  if (earlier) return earlier;
  const outcome = await runSteps(batch, request);
  await (batch.ran || run.keepsKey
    ? idempotency.recordOutcome(claim, batch, outcome)
    : idempotency.releaseKey(claim));
  return outcome;
}

function holderOf({ name }: KeyClaim): Run | undefined {
  return [...running.values()].find((run) => run.claim?.name === name);
}

async function join(run: Run, claim: KeyClaim, holder: Run): Promise<Outcome> {
  const assertSame = () =>
    idempotency.assertSameCall(claim, idempotency.keyUseOf(holder.claim as KeyClaim, holder.batch));
  assertSame();
  run.joined = holder;
  if (run.batch.isInterrupted) cancel(run);
  const outcome = await holder.outcome;
  // The holder may not have had its tab before.
  assertSame();
  return outcome;
}

async function awaitRun(run: Run, caller: Caller, answerMs = caller.timeoutMs): Promise<Outcome> {
  const { agent, timeoutMs } = caller;
  const next = Promise.race([run.outcome, nextCheckpoint(run.batch)]);
  const outcome = await withTimeout(Math.min(answerMs, timeoutMs), next, () => undefined);
  // An error names its tab also if a later request brings it.
  if (outcome) requestStateOf(agent).tabId ??= requestStateOf(run.batch.agent).tabId;
  return outcome || throwUnfinished(run);
}

function throwUnfinished(run: Run): never {
  const working = run.joined ?? run;
  working.isLong = true;
  const { index, steps, isAsking, runId } = working.batch;
  const details = { runId, step: steps.length ? index : undefined };
  if (isAsking) {
    const pending =
      "The person has not decided yet. They get to the question by Show in the BrowserBridge popup. Wait with get_run, or withdraw the request with abort_run.";
    throw new BridgeError("approval_pending", pending, {
      ...details,
      ...askedAbout(working.batch),
    });
  }
  if (isAtCheckpoint(working.batch)) {
    const tabId = tabNumberOf(working.batch.tab.id);
    throw new BridgeError("still_running", `Step ${index} waits for its specs to be checked.`, {
      ...details,
      checkpoint: { tabId, startedAt: working.startedAt.getTime() },
    });
  }
  const what = steps.length ? `Step ${index} of ${steps.length}` : "The request";
  const message = `${what} is still running. Wait for it with get_run, or end it with abort_run.`;
  throw new BridgeError("still_running", message, details);
}

function runningOf(agent: Agent): Run[] {
  return [...running.values()].filter(
    ({ batch, joined }) => batch.agent.id === agent.id && !joined,
  );
}

function summaryOf(run: Run, outcome?: Outcome): history.RunSummary {
  const { batch } = run.joined ?? run;
  const unfinished = batch.isAsking ? "approval_pending" : "running";
  const lastTabId = tabNumberOf((batch.currentTab ?? [...batch.visited].at(-1))?.id);
  const namedTabId = "tabId" in run.request ? run.request.tabId : undefined;
  return {
    runId: run.batch.runId,
    state: outcome ? (outcome.ok ? "done" : "failed") : unfinished,
    code: outcome?.error?.code,
    startedAt: run.startedAt.toISOString(),
    tabId: (outcome?.data?.tabId as number | undefined) ?? lastTabId ?? namedTabId,
    step: outcome?.error?.step ?? batch.index,
    steps: batch.steps.length,
    actions: history.actionsOf(run.request),
  };
}

async function awaitOutcome(caller: Caller, runId: string, answerMs?: number): Promise<Outcome> {
  const run = running.get(history.runKey(caller.agent, runId));
  if (run) return awaitRun(run, caller, answerMs);
  const ended = history.endedRun(caller.agent, runId);
  if (ended) return ended.outcome;
  throw new BridgeError(
    "run_not_found",
    "This browser does not know that run, or no longer. Observe the page to see what happened.",
  );
}

export async function getRun(
  { runId, answerMs, verdict }: GetRun,
  caller: Caller,
): Promise<Outcome> {
  if (runId !== undefined) {
    const run = running.get(history.runKey(caller.agent, runId));
    if (run && verdict) giveVerdict(run.batch, verdict);
    return awaitOutcome(caller, runId, answerMs);
  }
  const unfinished = runningOf(caller.agent).map((run) => summaryOf(run));
  return { ok: true, data: { runs: [...history.endedRunsOf(caller.agent), ...unfinished] } };
}

export async function abortRun({ runId, cancelled }: AbortRun, caller: Caller): Promise<Outcome> {
  const key = history.runKey(caller.agent, runId);
  const run = running.get(key);
  if (cancelled) {
    if (run) cancel(run);
    else cancelledAhead.set(key, true);
    return { ok: true, data: { runId } };
  }
  const aborted = new BridgeError("aborted", "The run was aborted. The steps before this one ran.");
  for (const each of [run, run?.joined]) each?.batch.interrupt(aborted);
  const { ok, error } = await awaitOutcome(caller, runId);
  const state = ok ? "done" : error?.code === "aborted" ? "aborted" : "failed";
  return { ok: true, data: { runId, state, step: error?.step } };
}

function cancel(run: Run): void {
  const working = run.joined ?? run;
  const { batch } = working;
  // A batch that still waits for its tab, or for the person's first answer, holds no tab.
  working.keepsKey ||= !!batch.currentTab || batch.index > 0;
  batch.interrupt(new BridgeError("aborted", CANCELLED));
}

/** Ends every run at its next safe point. */
export async function stopRuns(): Promise<void> {
  const stopped = new BridgeError(
    "stopped_by_user",
    "The person stopped BrowserBridge. The steps before this one ran.",
  );
  const runs = [...running.values()];
  for (const { batch } of runs) batch.interrupt(stopped);
  await withTimeout<unknown>(2000, Promise.all(runs.map((run) => run.outcome)), () => {});
}
