// What an agent's last steps in a tab changed, and how to take each back.

import { BridgeError } from "../../protocol/errors.ts";
import { Recent } from "../recent.ts";
import type { Batch } from "./batch.ts";

type Reversal = (batch: Batch) => Promise<void>;

interface Change {
  /** Its step, so that the fields of one `fill` go back together. */
  step: object;
  action: string;
  reversals: Reversal[];
}

const DEEPEST = 20;

const histories = new Recent<string, Change[]>(32);

function historyOf({ agent, tab }: Batch): Change[] {
  const key = `${tab.id} ${agent.id}`;
  const history = histories.get(key) ?? [];
  histories.set(key, history);
  return history;
}

/** Without a reversal, it notes a change that cannot be taken back. */
export function noteChange(batch: Batch, reversal?: Reversal): void {
  const { step } = batch;
  if (step.action === "undo") return;
  const history = historyOf(batch);
  if (history.at(-1)?.step !== step) history.push({ step, action: step.action, reversals: [] });
  if (reversal) history.at(-1)?.reversals.unshift(reversal);
  if (history.length > DEEPEST) history.shift();
}

export async function undo(batch: Batch): Promise<void> {
  const history = historyOf(batch);
  const change = history.at(-1);
  if (!change?.reversals.length) {
    const cause = change
      ? `The last change was a ${change.action}, which cannot be taken back`
      : "There is nothing of yours to undo in this tab";
    throw new BridgeError(
      "unsupported_action",
      `${cause}. Undo takes back a fill, type, check, select or navigation.`,
    );
  }
  for (const reversal of change.reversals) await reversal(batch);
  history.pop();
}

export function forgetChanges(): void {
  histories.clear();
}
