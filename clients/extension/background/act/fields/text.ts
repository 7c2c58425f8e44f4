// Text in inputs, text areas and rich editors.

import type { Field } from "../../../content/fields.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import { type Frame, unlessGone } from "../../page/frame.ts";
import { poll } from "../../time.ts";
import { mention } from "../../view/describe.ts";
import type { Batch } from "../batch.ts";
import { deliver, type Input } from "../input.ts";
import { parseKey } from "../keys.ts";
import { hasTarget, type Target } from "../targets.ts";
import { noteChange } from "../undo.ts";
import { compareText, expectValue, type Verdict } from "../values.ts";

// Editors and frameworks may draw the value a frame or two later.
const SLOWEST_RENDER_MS = 250;

/** The field that we took the focus from, for a key press that names no target. */
export const lastFilled = new WeakMap<Frame, number>();

export async function setText(
  batch: Batch,
  target: Target,
  field: Field,
  given: string,
): Promise<void> {
  const { frame, id } = target;
  const text = textFor(field, given);
  if (field.type === "number" && text && !(await frame.call("sanitized", id, text))) {
    throw new BridgeError(
      "value_not_kept",
      `${mention(target.node)} takes a plain number, such as 1234.5.`,
    );
  }
  const wasFocused = await replaceText(batch, target, field, text);
  noteChange(batch, (later) => restoreText(later, target, field.value));
  await expectText(batch, target, text, given);
  if (!staysFocused(batch, field, wasFocused)) {
    // Leaving the field is what makes the page check the value and fire `change`.
    await frame.call("blur", id).catch(unlessGone);
    lastFilled.set(frame, id);
    await expectText(batch, target, text, given);
  }
}

export async function restoreText(batch: Batch, target: Target, text: string): Promise<void> {
  await setText(batch, target, await target.frame.call("inspect", target.id), text);
  batch.asGiven.clear();
  batch.expectations = [];
}

/** A newline in a single line would submit the form. */
export function textFor(field: Field, given: string): string {
  return given.replace(/\r\n?|\n/g, field.multiline ? "\n" : " ");
}

function staysFocused(batch: Batch, field: Field, wasFocused: boolean): boolean {
  const next = batch.steps[batch.index + 1];
  const keyFollows = next?.action === "press" && (!hasTarget(next) || !batch.step.fields);
  // An inline editor opens with the focus, and closes when it loses it.
  return keyFollows || field.suggests || field.kind === "rich" || (wasFocused && !field.inForm);
}

/** Gives whether the field had the focus already. */
export async function replaceText(
  batch: Batch,
  target: Target,
  field: Field,
  text: string,
): Promise<boolean> {
  const { frame, id } = target;
  const wasFocused = await frame.call("focus", id);
  if (!text && !field.value) return wasFocused;
  await frame.call("selectAll", id);
  await deliver(batch, target, "input", async (input) => {
    // In an editor, new text would take on the form of what it replaces: a list, a heading.
    if (!text || (field.kind === "rich" && field.value)) await clear(input, target, field);
    if (text) await insert(input, frame, field, text);
  });
  return wasFocused;
}

async function clear(input: Input, { frame }: Target, field: Field): Promise<void> {
  if (field.kind === "rich")
    await input.key(frame, parseKey(/Mac/.test(navigator.platform) ? "Meta+a" : "Control+a"));
  await input.key(frame, parseKey("Backspace"));
}

export async function insert(
  input: Input,
  frame: Frame,
  field: Field,
  text: string,
): Promise<void> {
  const pasted =
    field.kind === "rich" && text.includes("\n") && (await frame.call("offerPaste", text));
  if (!pasted) await input.insertText(frame, text);
}

export async function expectText(
  batch: Batch,
  target: Target,
  text: string,
  given = text,
): Promise<void> {
  const judge = ({ value, kind }: Field): Verdict => {
    const verdict = compareText(
      text,
      kind === "rich" && !text.endsWith("\n") ? value.replace(/\n+$/, "") : value,
    );
    return verdict === "as given" && text !== given.replaceAll("\r\n", "\n")
      ? "reformatted"
      : verdict;
  };
  await awaitField(target, (field) => judge(field) !== "lost");
  await expectValue(batch, target, judge);
}

export function awaitField(
  { frame, id }: Target,
  isReady: (field: Field) => boolean,
  patienceMs = SLOWEST_RENDER_MS,
): Promise<boolean> {
  return poll(patienceMs, async () => {
    const field = await frame.call("inspectIfPresent", id).catch(unlessGone);
    return !field || isReady(field);
  });
}
