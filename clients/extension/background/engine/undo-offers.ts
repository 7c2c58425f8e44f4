// The steps that the person can take back from the receipt: those that only set fields, for as long
// as nothing has been sent since. Stop does not clear these, since undo often follows it.

import type { ReceiptStep } from "../../protocol/receipt.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import type { Batch } from "./batch/batch.ts";
import { recordingOf, SETS_A_VALUE } from "./receipt/recorder.ts";
import { valuesLeftBy } from "./receipt/values.ts";
import { type ChosenChange, fieldChangeOf } from "./undo.ts";

// Each holds on to a tree of its page.
const MAX_OFFERS = 20;
const OFFERED_FOR_MS = 3600_000;

export const undoOffers = new BoundedMap<string, ChosenChange & { entry: ReceiptStep }>(MAX_OFFERS);

/** Call when a step has succeeded. */
export function offerUndo(batch: Batch): void {
  const entry = recordingOf(batch)?.entry;
  if (!entry || !SETS_A_VALUE.test(entry.action)) return;
  const [change, left] = [fieldChangeOf(batch), valuesLeftBy(batch)];
  if (!change || !left || !entry.changes.some(({ before, after }) => before !== after)) return;
  const { id } = entry;
  undoOffers.set(id, { entry, change, left });
  setTimeout(expire, OFFERED_FOR_MS, id);
}

function expire(id: string): void {
  undoOffers.delete(id);
}
