// Puts the old and the new value of each field on the receipt, as the page showed them.

import type { Field } from "../../../content/fields/index.ts";
import { HIDDEN_VALUE, type ShownValue, type ValueChange } from "../../../protocol/receipt.ts";
import { receiptStore } from "../../state/receipt-store.ts";
import { maskedInside } from "../../tab/masked-values.ts";
import { hasState } from "../../view/nodes.ts";
import type { Batch } from "../batch/batch.ts";
import { type Control, type Target, targetKey } from "../targets/targets.ts";
import { controlOf, type Recording, recordingOf } from "./recorder.ts";
import { shownChange } from "./shown-text.ts";

interface Followed {
  change: ValueChange;
  /** The locator by which the step came to it. */
  via: string | undefined;
  before: Field | undefined;
  /** Its value as the step left it, unmasked. */
  left?: string;
  shownState?: string;
  isSecret: boolean;
}

const MAX_CHANGES = 60;

const followed = new WeakMap<Recording, Map<string, Followed>>();

/** Call with a field that the step has changed, as it was before. */
export function recordOldValue(batch: Batch, target: Target): void {
  const recording = recordingOf(batch);
  if (recording) follow(batch, recording, target);
}

/** Call whenever the field is read back. `index` is the step that set it. */
export function recordNewValue(batch: Batch, index: number, target: Target, now: Field): void {
  const recording = recordingOf(batch, index);
  if (!recording) return;
  const field = follow(batch, recording, target);
  // A field is read back several times, and masking a long text takes a while.
  const state = JSON.stringify([plainValue(now, ""), now.secret]);
  field.left = now.value;
  field.isSecret ||= now.secret;
  if (state !== field.shownState) show(field, now);
  field.shownState = state;
  if (field.via) recording.valued.add(field.via);
  receiptStore.touch(recording.entry);
}

/** A cell's own text takes the place of its editor's. */
export function recordCellText(batch: Batch, before: string, after: string): void {
  const recording = recordingOf(batch);
  const [via, found] = [...(recording?.found ?? [])].at(-1) ?? [];
  if (!recording || !via || !found) return;
  const { entry } = recording;
  const editors = [...(followed.get(recording)?.values() ?? [])].filter((at) => at.via === via);
  entry.changes = entry.changes.filter((change) => !editors.some((at) => at.change === change));
  const [old, now] = shownChange(before, after);
  entry.changes.push({
    control: found.control ?? controlOf(found.element),
    before: old,
    after: now,
  });
  recording.valued.add(via);
}

/** What the present step left in each field. Nothing if one is secret, or was not read back. */
export function valuesLeftBy(batch: Batch): Map<string, string> | undefined {
  const recording = recordingOf(batch);
  const left = new Map<string, string>();
  for (const [key, field] of (recording && followed.get(recording)) ?? []) {
    if (field.isSecret || field.left === undefined) return undefined;
    left.set(key, field.left);
  }
  return left;
}

function follow(batch: Batch, recording: Recording, target: Target): Followed {
  const fields = followed.get(recording) ?? new Map<string, Followed>();
  followed.set(recording, fields);
  const known = fields.get(targetKey(target));
  if (known) return known;
  const { frame, node, field: before } = target as Target & Partial<Control>;
  const [via, found] = [...recording.found].at(-1) ?? [];
  // A member of a group has a name of its own.
  const isNamed = found?.element.node.id === node.id || !node.name;
  const control = (isNamed && found?.control) || controlOf(target);
  const isSecret =
    !!before?.secret ||
    batch.step.secretOrigin !== undefined ||
    hasState(node, "secret") ||
    maskedInside(frame, node).length > 0;
  const field = { change: { control }, via, before, isSecret };
  show(field);
  fields.set(targetKey(target), field);
  const { entry } = recording;
  if (entry.changes.length < MAX_CHANGES) entry.changes.push(field.change);
  else entry.omitted = (entry.omitted ?? 0) + 1;
  return field;
}

function show({ change, before, isSecret }: Followed, after?: Field): void {
  const [old, now] = [before, after].map(
    (field) => field && plainValue(field, change.control.name),
  );
  const texts = shownChange(isSecret ? "" : String(old ?? ""), isSecret ? "" : String(now ?? ""));
  const shown = (value: ShownValue | undefined, text: string) =>
    typeof value === "string" && value ? (isSecret ? HIDDEN_VALUE : text) : value;
  change.before = shown(old, texts[0]);
  change.after = shown(now, texts[1]);
}

function plainValue(field: Field, name: string): ShownValue | undefined {
  const { kind, checked, value, choices = [], boxes, isCombobox } = field;
  if (kind === "toggle") return checked;
  if (boxes) return boxes.map((box) => box.value).join("");
  // A list that the page builds may show its choices beside its field, where its label is too.
  const chosen = kind === "list" || (isCombobox && !value) ? withoutRepeats(choices, name) : [];
  return chosen.join(", ") || value;
}

/** `choices` holds each text whole, in parts, and joined with the others. */
function withoutRepeats(choices: string[], name: string): string[] {
  const wordsOf = (text: string) => text.split(/[,;]?\s+/);
  const seen = new Set(choices.includes(name) ? wordsOf(name) : []);
  return choices.filter((text) => {
    const isNew = wordsOf(text).some((word) => !seen.has(word));
    for (const word of wordsOf(text)) seen.add(word);
    return isNew;
  });
}
