// A batch is a run. One that outlasts its request goes on, and `get_run` waits for it.

import { BridgeError, toErrorBody } from "../../protocol/errors.ts";
import type { AbortRun, BridgeRequest, GetRun, PerformAction } from "../../protocol/generated.ts";
import type { Caller } from "../page/access.ts";
import { randomId } from "../random-id.ts";
import { Recent } from "../recent.ts";
import { logOutcome } from "../request-log.ts";
import { within } from "../time.ts";
import { Batch } from "./batch.ts";
import {
  type Claim,
  claimFor,
  recordOutcome,
  returnKey,
  takeKey,
  usedForOtherSteps,
} from "./ledger.ts";
import type { Outcome } from "./outcome.ts";
import { runSteps, validateSteps } from "./run-steps.ts";

interface Run {
  id: string;
  batch: Batch;
  claim?: Claim;
  outcome: Promise<Outcome>;
  state: "running" | "done" | "failed";
  /** Its id was given out, so somebody may ask for it. */
  isKnown: boolean;
}

type Work = (batch: Batch) => Promise<Outcome>;

const MOST_RUNNING = 256;

const running = new Set<Run>();
const finished = new Recent<string, Run>(100);

export async function performAction(request: PerformAction, caller: Caller): Promise<Outcome> {
  validateSteps(request.steps);
  const key = request.idempotencyKey;
  const claim = key === undefined ? undefined : await claimFor(caller.agent, key, request.steps);
  const twin = claim && [...running].find((run) => run.claim?.name === claim.name);
  if (twin && twin.claim?.stepsHash !== claim.stepsHash) throw usedForOtherSteps();
  const run = twin ?? startRun(request, caller, (batch) => runOnce(batch, request, claim), claim);
  return awaitRun(run, caller, request.answerMs);
}

/** For a reading that waits for the person, or outlasts its request. */
export function runToOutcome(
  request: BridgeRequest,
  caller: Caller,
  work: Work,
  answerMs?: number,
): Promise<Outcome> {
  return awaitRun(startRun(request, caller, work), caller, answerMs);
}

function startRun(request: BridgeRequest, caller: Caller, work: Work, claim?: Claim): Run {
  if (running.size >= MOST_RUNNING) {
    throw new BridgeError(
      "browser_busy",
      `${MOST_RUNNING} batches are running in this browser, which is its limit. Try again later.`,
    );
  }
  const batch = new Batch(caller, "steps" in request ? request.steps : []);
  const outcome = work(batch)
    .catch((error): Outcome => ({ ok: false, error: toErrorBody(error) }))
    .then((result) => {
      run.state = result.ok ? "done" : "failed";
      batch.stalls.stop();
      running.delete(run);
      if (run.isKnown) {
        finished.set(run.id, run);
        logOutcome(request, caller.agent, result.error);
      }
      return result;
    });
  const run: Run = { id: randomId("r"), batch, claim, outcome, state: "running", isKnown: false };
  running.add(run);
  return run;
}

async function runOnce(
  batch: Batch,
  request: PerformAction,
  claim: Claim | undefined,
): Promise<Outcome> {
  const earlier = claim && (await takeKey(claim));
  if (earlier) return earlier;
  const outcome = await runSteps(batch, request);
  if (claim) await (batch.ran ? recordOutcome(claim, outcome) : returnKey(claim));
  return outcome;
}

function awaitRun(run: Run, { timeoutMs }: Caller, answerMs = timeoutMs): Promise<Outcome> {
  return within(Math.min(answerMs, timeoutMs), run.outcome, () => {
    run.isKnown = true;
    const { index, steps, isAsking } = run.batch;
    const details = { runId: run.id, step: steps.length ? index : undefined };
    if (isAsking) {
      const pending =
        "The person has not decided yet. Wait with get_run, or withdraw the request with abort_run.";
      throw new BridgeError("approval_pending", pending, details);
    }
    const what = steps.length ? `Step ${index} of ${steps.length}` : "The request";
    const message = `${what} is still running. Wait for it with get_run, or end it with abort_run.`;
    throw new BridgeError("still_running", message, details);
  });
}

function runsOf({ agent }: Caller): Run[] {
  return [...finished.values(), ...running].filter(
    (run) => run.isKnown && run.batch.agent.id === agent.id,
  );
}

function findRun(caller: Caller, runId: string): Run {
  const run = runsOf(caller).find(({ id }) => id === runId);
  if (run) return run;
  throw new BridgeError(
    "run_not_found",
    "This browser does not know that run, or no longer. Observe the page to see what happened.",
  );
}

export async function getRun({ runId, answerMs }: GetRun, caller: Caller): Promise<Outcome> {
  if (runId !== undefined) return awaitRun(findRun(caller, runId), caller, answerMs);
  const runs = runsOf(caller).map(({ id, state, batch }) => ({
    runId: id,
    state: batch.isAsking ? "approval_pending" : state,
    step: batch.index,
    steps: batch.steps.length,
  }));
  return { ok: true, data: { runs } };
}

export async function abortRun({ runId }: AbortRun, caller: Caller): Promise<Outcome> {
  const run = findRun(caller, runId);
  run.batch.interrupt(
    new BridgeError("aborted", "The run was aborted. The steps before this one ran."),
  );
  const { error } = await awaitRun(run, caller);
  const state = error?.code === "aborted" ? "aborted" : run.state;
  return { ok: true, data: { runId, state, step: error?.step } };
}

/** Ends every run at its next safe point, and forgets their results. */
export async function stopRuns(): Promise<void> {
  const stopped = new BridgeError(
    "stopped_by_user",
    "The person stopped BrowserBridge. The steps before this one ran.",
  );
  for (const { batch } of running) batch.interrupt(stopped);
  await within<unknown>(2000, Promise.all([...running].map((run) => run.outcome)), () => {});
  finished.clear();
}
