// A passage of the text in a field or an editor, which `select` selects and `type` replaces.

import type { Field } from "../../../content/fields/index.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { ensureActionable } from "../../engine/targets/actionability.ts";
import type { Control } from "../../engine/targets/targets.ts";
import { maskedInside } from "../../tab/masked-values.ts";
import { nodeById } from "../../tab/snapshot.ts";
import { textFor } from "./text.ts";

/** Whether `select` means a passage of this field, and no option. */
export function takesPassage(field: Field, values: string[]): boolean {
  const mayBeList = field.suggests || field.maySuggest || field.mayOpenList;
  const hasText = (field.kind === "text" || field.kind === "rich") && !!field.value;
  const isOne = values.length === 1 && !!values[0];
  return hasText && isOne && (field.multiline || !(field.isCombobox || mayBeList));
}

/** The field keeps the focus, so that a toolbar's button or a shortcut applies to the passage. */
export async function selectPassage(batch: Batch, target: Control, given: string): Promise<void> {
  const { frame, id, field } = target;
  const [passage, secrets] = [textFor(field, given), await secretsIn(batch, target)];
  await ensureActionable(target, true);
  await frame.call("focus", id);
  if (field.hasModel) await frame.call("selectInModel", id, { passage, secrets });
  else await frame.call("selectPassage", id, passage, secrets);
  batch.markSent();
}

/**
 * What a passage must not be looked for in, or whether it is found would give a masked value away.
 * They come from a new tree, since a value can change with no trace in the DOM.
 */
export async function secretsIn(batch: Batch, target: Control): Promise<string[]> {
  const { frame, id, node, field } = target;
  if (field.secret)
    throw new BridgeError(
      "permission_denied",
      "A secret field cannot be searched for a passage. Use fill.",
    );
  await batch.snapshot();
  return maskedInside(frame, nodeById(frame, id) ?? node).flatMap(({ value, places }) => [
    value.replaceAll("\r\n", "\n"),
    ...places.flatMap(({ text }) => text ?? []),
  ]);
}
