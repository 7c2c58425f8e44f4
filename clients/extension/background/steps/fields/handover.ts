// A field for recipients or tags may keep its label and its value on a field that is off the screen,
// which hands the focus to the input that a person types in.

import type { Batch } from "../../engine/batch/batch.ts";
import { fieldNow } from "../../engine/field-values.ts";
import { pressKey } from "../../engine/input/input.ts";
import { parseKey } from "../../engine/input/keys.ts";
import { type Control, elementError } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";

const MAX_ENTRIES = 200;

/** The input that gets the focus in place of this field, or else the field. */
export async function typedInto(target: Control): Promise<Control> {
  const { frame, id, field } = target;
  const other = field.isOutOfSight && (await frame.call("focusHandedOn", id));
  return other ? { ...target, id: other, field: await frame.call("inspect", other) } : target;
}

/** Takes out the entries that the hidden field holds, as a person does: from the last. */
export async function clearEntries(batch: Batch, hidden: Control, input: Control): Promise<void> {
  if (input === hidden || input.field.value || !hidden.field.value) return;
  recordFieldChange(batch, input);
  let held = hidden.field.value;
  // Some widgets select an entry with one key, and remove it with the next.
  for (let [keys, idle] = [0, 0]; held && idle < 2 && keys < MAX_ENTRIES; keys++) {
    await pressKey(batch, input, parseKey("Backspace"));
    const now = (await fieldNow(hidden))?.value ?? "";
    [held, idle] = [now, now === held ? idle + 1 : 0];
  }
  if (!held) return;
  const cause = "keeps its earlier entries. Remove them, or add to them with type.";
  throw elementError("value_not_kept", hidden.node, cause);
}
