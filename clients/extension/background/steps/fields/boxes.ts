// A code or a number that is split over a row of small inputs.

import type { Field } from "../../../content/fields/index.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { fieldNow } from "../../engine/field-values.ts";
import type { Control } from "../../engine/targets/targets.ts";
import { replaceText, typeText } from "./typing.ts";

const FEWEST_UNLIMITED = 4;
const SEPARATORS = /[\s()./-]/g;

export function textAcrossBoxes({ boxes = [] }: Field): string {
  return boxes.map(({ value }) => value).join("");
}

/** Whether the text is for the whole row, and not for its first box alone. */
export function spansBoxes({ boxes, maxLength }: Field, text: string): boolean {
  if (!boxes) return false;
  if (maxLength !== undefined) return text.length > maxLength;
  return boxes.length >= FEWEST_UNLIMITED && withoutSeparators(text).length === boxes.length;
}

/** What goes into each box. Undefined if the row has no room for the text. */
export function partsFor({ boxes = [] }: Field, text: string): string[] | undefined {
  let rest = withoutSeparators(text);
  // A row without limits may be no code at all, so it has to move the focus on by itself.
  if (boxes.some(({ maxLength }) => maxLength < 0)) return [rest];
  const groups = text.split(SEPARATORS).filter(Boolean);
  if (groups.length === boxes.length)
    return boxes.every(({ maxLength }, index) => (groups[index] ?? "").length <= maxLength)
      ? groups
      : undefined;
  const parts = boxes.map(({ maxLength }) => {
    const part = rest.slice(0, maxLength);
    rest = rest.slice(maxLength);
    return part;
  });
  return rest ? undefined : parts.filter(Boolean);
}

export async function fillBoxes(batch: Batch, target: Control, parts: string[]): Promise<void> {
  const { frame, field } = target;
  const boxes = field.boxes ?? [];
  const focusOn = async (id: number): Promise<Control> => {
    const now = (await fieldNow({ ...target, id })) ?? { ...field, id };
    await frame.call("focus", now.id);
    return { ...target, id: now.id, field: now };
  };
  // A page that sends the code as soon as every box is full would send half of the old one.
  if (parts.length > 1 || boxes.every(({ value }) => value.length === 1)) {
    for (const { id } of boxes.filter(({ value }) => value).reverse())
      await replaceText(batch, await focusOn(id), "");
  }
  for (const [index, { id }] of boxes.slice(0, parts.length).entries()) {
    const box = await focusOn(id);
    await frame.call("selectAll", box.id);
    await typeText(batch, box, parts[index] ?? "");
  }
}

export function withoutSeparators(text: string): string {
  return text.replace(SEPARATORS, "");
}
