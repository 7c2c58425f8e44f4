// type and press.

import type { TextPlace } from "../../content/fields/code.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { blankSecrets } from "../../protocol/find-secrets.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Keystroke } from "../../protocol/input.ts";
import { normalizeSpace, textOf } from "../../protocol/tree.ts";
import type { Batch } from "../engine/batch/batch.ts";
import {
  assertNewlineKept,
  awaitField,
  expectValue,
  fieldNow,
  newlineRefusal,
  verifyValues,
} from "../engine/field-values.ts";
import { watchForm } from "../engine/form-validation.ts";
import { recordTarget } from "../engine/history/recorder.ts";
import { pressKey, type Receiver } from "../engine/input/input.ts";
import { parseKey } from "../engine/input/keys.ts";
import { assertValuesKept } from "../engine/kept-values.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { recordElement } from "../engine/receipt/recorder.ts";
import { beginObserving } from "../engine/settle.ts";
import { assertEnabled, ensureActionable } from "../engine/targets/actionability.ts";
import { admitSecret } from "../engine/targets/flow-secrets.ts";
import { assertKeepsSecrets } from "../engine/targets/mask-guard.ts";
import { type Control, elementError, hasTarget } from "../engine/targets/targets.ts";
import { recordChange } from "../engine/undo.ts";
import { FrameGone, ignorePageError } from "../tab/frame.ts";
import { nodeById } from "../tab/snapshot.ts";
import { finishGesture } from "./click.ts";
import { editCode } from "./fields/code.ts";
import { typedInto } from "./fields/handover.ts";
import { secretsIn } from "./fields/passage.ts";
import { recordTextChange, textCheckFor, textFor } from "./fields/text.ts";
import { typeText, undoAdditions } from "./fields/typing.ts";
import { assertWritable, locateField } from "./fill.ts";
import { focusedNow } from "./focused.ts";

/** The text goes to the end of a field or in place of a passage. With no target, to the caret. */
export async function type(batch: Batch, step: Step): Promise<void> {
  const target = await withRetry(batch, step, (isFirst) => focusField(batch, step, isFirst));
  const { field } = target;
  const text = textFor(field, step.value ?? "");
  const passage = step.replace && textFor(field, step.replace);
  const place: TextPlace = passage
    ? { passage, secrets: await secretsIn(batch, target) }
    : hasTarget(step)
      ? "end"
      : "selection";
  if (!text && !passage) return void (place === "end" && (await moveCaret(target, place)));
  if (field.mayBeCode) {
    const baseline = await beginObserving(batch.tab);
    if (await editCode(batch, target, place, text)) return verifyValues(batch, baseline);
  }

  const { from, to } = await moveCaret(target, place);
  const whole = from < 0 ? field.value : field.value.slice(0, from) + text + field.value.slice(to);
  const check = textCheckFor(field, whole);
  // A terminal takes keys through a hidden field, and draws the text itself.
  const mayBeDrawn = target.node.unseen && !field.secret && !passage && !!text.trim();
  const timesBefore = mayBeDrawn ? await timesShown(batch, text) : 0;
  const baseline = await beginObserving(batch.tab);
  await typeLines(batch, target, text);
  if (from >= 0) await undoAdditions(target, whole, from + text.length);
  const isDrawn =
    mayBeDrawn &&
    !(await awaitField(target, (now) => check(now) !== "lost")) &&
    (await timesShown(batch, text)) > timesBefore;
  if (isDrawn) recordChange(batch);
  else {
    recordTextChange(batch, target);
    await expectValue(batch, target, check);
  }
  await verifyValues(batch, baseline);
  if (isDrawn && text.includes("\n")) assertNewlineKept(target, await fieldNow(target));
}

async function focusField(batch: Batch, step: Step, isFirst: boolean): Promise<Control> {
  const found = await (hasTarget(step) ? locateField(batch, step, isFirst) : focusedField(batch));
  if (found.field.kind !== "text" && found.field.kind !== "rich") {
    const cause = "takes no typed text. Use fill, or press for single keys.";
    throw elementError("unsupported_action", found.node, cause);
  }
  if (found.field.isTerminal && /[\r\n]/.test(step.value ?? "")) throw newlineRefusal(found.node);
  await assertWritable(found);
  const target = await typedInto(found);
  await target.frame.call("focus", target.id);
  return target;
}

/** With the checks that `locate` makes for a target. */
async function focusedField(batch: Batch): Promise<Control> {
  const { step } = batch;
  const { frame, id } = await focusedNow(batch);
  const field = id === null ? undefined : await frame.call("inspect", id);
  const snapshot = await batch.snapshot();
  const node = field && field.id === id && nodeById(frame, id);
  if (!node)
    throw new BridgeError("target_not_found", "No field has the focus. Name one as the target.");
  const target = { frame, id: field.id, node, field };
  assertKeepsSecrets(step, target);
  if (step.secretOrigin !== undefined) await admitSecret(step, target);
  recordTarget(batch, snapshot, step, "field", target);
  recordElement(batch, snapshot, step, target);
  return target;
}

/** Gives the part of the field's value that is selected then. */
async function moveCaret({ frame, id, field }: Control, place: TextPlace) {
  if (typeof place === "object") {
    await frame.call("selectPassage", id, place.passage, place.secrets);
    const from = blankSecrets(field.value, place.secrets).indexOf(place.passage);
    return { from, to: from + place.passage.length };
  }
  const selected = place === "selection" && (await frame.call("selectionIn", id));
  if (selected) return selected;
  if (field.hasModel) await frame.call("selectInModel", id, "end");
  else await frame.call("moveToEnd", id);
  return { from: field.value.length, to: field.value.length };
}

/** A terminal may show by the first line that it loses newlines, and then gets no more. */
async function typeLines(batch: Batch, target: Control, text: string): Promise<void> {
  const { frame, id, node, field } = target;
  const end = field.type === "textarea" && !node.unseen ? text.indexOf("\n") + 1 : 0;
  for (const part of end && end < text.length ? [text.slice(0, end), text.slice(end)] : [text]) {
    void frame.call("watchTyping", id, part).catch(ignorePageError);
    await typeText(batch, target, part);
    if (part.includes("\n")) assertNewlineKept(target, await fieldNow(target));
  }
}

async function timesShown(batch: Batch, text: string): Promise<number> {
  const { root } = await batch.snapshot();
  return textOf([root]).split(normalizeSpace(text)).length - 1;
}

export async function press(batch: Batch, step: Step): Promise<void> {
  const stroke = parseKey(step.key ?? "");
  const [first, baseline] = await withRetry(batch, step, async (isFirst) => {
    const to = await (hasTarget(step) ? focusTarget(batch, step, isFirst) : focusedNow(batch));
    if (to.id !== null && stroke.key === "Enter") await watchForm(to.frame, to.id, "enter");
    const baseline = await beginObserving(batch.tab);
    await to.frame.call("countFocusAndSelection");
    await pressOnce(batch, to, stroke, assertValuesKept(batch));
    return [to, baseline] as const;
  });
  await pressAgain(batch, first, stroke, step.repeat ?? 1);
  await finishGesture(batch, first.frame, baseline);
}

async function pressOnce(batch: Batch, to: Receiver, stroke: Keystroke, after?: Promise<void>) {
  to.frame.notify("blockFilePicker", true);
  await pressKey(batch, to, stroke, after).finally(() => to.frame.notify("blockFilePicker", false));
}

/** Each further key follows the focus, but never to the next page. */
async function pressAgain(batch: Batch, first: Receiver, stroke: Keystroke, times: number) {
  const { traffic } = batch.tab;
  const { navigations } = traffic;
  let [to, done] = [first, 1];
  try {
    for (; done < times; done++) {
      batch.assertRunning();
      const focused = await to.frame.call("focused");
      if (focused?.id !== to.id) to = await focusedNow(batch);
      if (!first.frame.isOpen || traffic.navigations !== navigations) throw new FrameGone();
      await pressOnce(batch, to, stroke);
    }
  } catch (error) {
    // A key that was held back leaves it unset, though those before it have arrived.
    batch.stepSent = true;
    if (!(error instanceof BridgeError) || batch.isInterrupted) throw error;
    const message = `The key was pressed ${done} of ${times} times. ${error.message}`;
    throw new BridgeError(error.code, message, error.details);
  }
}

async function focusTarget(batch: Batch, step: Step, mayReuseTree: boolean) {
  const target = await locate(batch, step, "control", "act", mayReuseTree);
  await assertEnabled(target);
  await ensureActionable(target, true);
  await target.frame.call("focus", target.id);
  return target;
}
