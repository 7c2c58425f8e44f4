// A flow's `check_specs` step. Only a server can run a spec's query, so the batch holds still here
// until one has read the tab's facts and sent its verdict. The flow stays one batch, with one key.

import { BridgeError } from "../../protocol/errors.ts";
import type { Verdict } from "../../protocol/generated.ts";
import { poll } from "../lib/time.ts";
import type { Batch } from "./batch/batch.ts";
import { awaitPendingWork } from "./settle.ts";

const PENDING_WORK_TIMEOUT_MS = 10_000;
// Long enough for an agent to come back with `get_run`.
const VERDICT_TIMEOUT_MS = 120_000;

interface Checkpoint {
  isOpen: boolean;
  verdict?: Verdict;
  reached: Promise<void>;
  onReached: () => void;
}

/** Each batch's present checkpoint, or else its next. */
const checkpoints = new WeakMap<Batch, Checkpoint>();

function checkpointOf(batch: Batch): Checkpoint {
  let checkpoint = checkpoints.get(batch);
  if (!checkpoint) {
    let onReached = () => {};
    const reached = new Promise<void>((resolve) => {
      onReached = resolve;
    });
    checkpoint = { isOpen: false, reached, onReached };
    checkpoints.set(batch, checkpoint);
  }
  return checkpoint;
}

export async function awaitVerdict(batch: Batch): Promise<void> {
  await awaitPendingWork(batch, PENDING_WORK_TIMEOUT_MS);
  const checkpoint = checkpointOf(batch);
  checkpoint.isOpen = true;
  checkpoint.onReached();
  const verdict = await poll(VERDICT_TIMEOUT_MS, () => {
    batch.assertRunning();
    return checkpoint.verdict;
  }).finally(() => {
    if (checkpoint.isOpen) checkpoints.delete(batch);
  });
  if (!verdict)
    throw new BridgeError("spec_not_checked", "No server checked the specs within two minutes.");
  if (verdict.code) throw new BridgeError(verdict.code, verdict.message ?? "");
}

export function isAtCheckpoint(batch: Batch): boolean {
  return checkpointOf(batch).isOpen && !batch.isInterrupted;
}

/** Never comes for a batch that is about to end, whose caller is better served by its outcome. */
export function nextCheckpoint(batch: Batch): Promise<void> {
  return batch.isInterrupted ? new Promise(() => {}) : checkpointOf(batch).reached;
}

/** A verdict may be sent twice, and counts for its own step alone. */
export function giveVerdict(batch: Batch, verdict: Verdict): void {
  const checkpoint = checkpointOf(batch);
  if (!checkpoint.isOpen || verdict.step !== batch.index) return;
  Object.assign(checkpoint, { verdict, isOpen: false });
  checkpoints.delete(batch);
}
