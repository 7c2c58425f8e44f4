// What an agent's last steps in a tab changed, and how to undo each.

import { BridgeError } from "../../protocol/errors.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { assertGranted } from "../permissions/access.ts";
import type { Batch } from "./batch/batch.ts";
import { fieldNow, lastValues, verifyValues } from "./field-values.ts";
import { recordOldValue } from "./receipt/values.ts";
import { beginObserving } from "./settle.ts";
import { compareText } from "./targets/compare-text.ts";
import { type Control, elementError, type Target, targetKey } from "./targets/targets.ts";

type UndoAction = (batch: Batch) => Promise<void>;

interface Change {
  /** Its step, so that the fields of one `fill` go back together. */
  step: object;
  action: string;
  /** By what they restore, in the order of the step: a list may depend on the field before it. */
  undoActions: Map<string, UndoAction | undefined>;
  isUndone?: boolean;
}

/** A change that the person takes back, with the value that it left in each field. */
export interface ChosenChange {
  change: Change;
  left: Map<string, string>;
}

const MAX_DEPTH = 20;

const histories = ownedByConnection(new BoundedMap<string, Change[]>(32));
const chosenChanges = new WeakMap<Batch, ChosenChange>();

function historyOf({ agent, tab }: Batch): Change[] {
  const key = `${tab.id} ${agent.id}`;
  const history = (histories.get(key) ?? []).filter(({ isUndone }) => !isUndone);
  if (!histories.has(key)) tab.closed.addEventListener("abort", () => histories.delete(key));
  histories.set(key, history);
  return history;
}

/** Without an undo action, it records a change that cannot be taken back. */
export function recordChange(batch: Batch, undoAction?: UndoAction): void {
  const undoActions = undoActionsOfStep(batch);
  undoActions?.set("page", undoAction ?? undoActions.get("page"));
}

/** `restore` gets the field as it is by then. */
export function recordFieldChange(
  batch: Batch,
  target: Target,
  restore?: (later: Batch, now: Control) => Promise<void>,
): void {
  recordOldValue(batch, target);
  const [undoActions, key] = [undoActionsOfStep(batch), targetKey(target)];
  if (!undoActions || undoActions.has(key)) return;
  undoActions.set(
    key,
    restore && (async (later) => restore(later, await unchanged(later, target))),
  );
}

function undoActionsOfStep(batch: Batch): Change["undoActions"] | undefined {
  const { step } = batch;
  if (step.action === "undo") return undefined;
  const history = historyOf(batch);
  if (history.at(-1)?.step !== step)
    history.push({ step, action: step.action, undoActions: new Map() });
  if (history.length > MAX_DEPTH) history.shift();
  return history.at(-1)?.undoActions;
}

/** What the present step changed, if that is only fields, and each can be set back. */
export function fieldChangeOf(batch: Batch): Change | undefined {
  const change = batch.currentTab && historyOf(batch).at(-1);
  if (change?.step !== batch.step || change.undoActions.has("page")) return undefined;
  return [...change.undoActions.values()].includes(undefined) ? undefined : change;
}

/** The batch's `undo` takes back this change, and not its own agent's last. */
export function chooseChange(batch: Batch, chosen: ChosenChange): void {
  chosenChanges.set(batch, chosen);
}

/** The connection to a document ends on Stop and after an idle minute. Its elements keep their ids. */
async function reconnected(batch: Batch, target: Target): Promise<Target> {
  if (target.frame.isOpen) return target;
  const { frames } = await batch.snapshot();
  return { ...target, frame: frames.find(({ key }) => key === target.frame.key) ?? target.frame };
}

/** What the person has typed since is not ours to overwrite. */
async function unchanged(batch: Batch, changed: Target): Promise<Control> {
  const target = await reconnected(batch, changed);
  await assertGranted(batch.agent, "act", target.frame.origin);
  const field = await fieldNow(target);
  const refusal = (cause: string) =>
    elementError("unsupported_action", target.node, `${cause}. Observe, then fill.`);
  if (!field) throw refusal("has left the page, so it cannot be set back");
  const left = (chosenChanges.get(batch)?.left ?? lastValues).get(targetKey(target)) ?? field.value;
  const hasChanged = field.mayBeCode
    ? left !== field.value
    : compareText(left, field.value) === "lost";
  // The person may come to it much later, and after choices of their own.
  const checked = chosenChanges.has(batch) ? /text|rich|picker|select|slider/ : /text|rich|picker/;
  if (checked.test(field.kind) && hasChanged)
    throw refusal("has changed since your step, so it was left alone");
  return { ...target, id: field.id, field };
}

export async function undo(batch: Batch): Promise<void> {
  const change = chosenChanges.get(batch)?.change ?? historyOf(batch).at(-1);
  const undoActions = [...(change?.undoActions.values() ?? [])];
  if (!change || undoActions.includes(undefined)) {
    const cause = change
      ? `The last change was a ${change.action} that cannot be taken back`
      : "There is nothing of yours to undo in this tab";
    throw new BridgeError("unsupported_action", `${cause}. Set what you want with a new step.`);
  }
  const baseline = await beginObserving(batch.tab);
  for (const undoAction of undoActions) await undoAction?.(batch);
  if (batch.expectations.length) await verifyValues(batch, baseline);
  change.isUndone = true;
}
