// Sets text in a code editor. It goes through the editor's model, since keys would be indented,
// completed and paired. The editor then has to hold exactly the result.

import type { TextPlace } from "../../../content/fields/code.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue } from "../../engine/field-values.ts";
import type { Control } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";

export async function editCode(
  batch: Batch,
  target: Control,
  place: TextPlace,
  text: string,
): Promise<void> {
  const { frame, id, field } = target;
  await frame.call("rangeInCode", id, place);
  // A shortcut that follows, such as the one that saves, goes to the focus.
  await frame.call("focus", id);
  batch.markSent();
  const whole = await frame.call("editCode", id, place, text);
  recordFieldChange(batch, target, (later, now) => editCode(later, now, "all", field.value));
  await expectValue(batch, target, ({ value }) => (value === whole ? "as given" : "lost"));
}
