// type and press.

import { blankSecrets } from "../../protocol/find-secrets.ts";
import type { Step } from "../../protocol/generated.ts";
import { normalizeSpace, textOf } from "../../protocol/tree.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { assertFocusApproved } from "../engine/consent/approval.ts";
import {
  assertNewlineKept,
  awaitField,
  expectValue,
  fieldNow,
  newlineRefusal,
  verifyValues,
} from "../engine/field-values.ts";
import { watchForm } from "../engine/form-validation.ts";
import { pressKey, type Receiver } from "../engine/input/input.ts";
import { parseKey } from "../engine/input/keys.ts";
import { assertValuesKept } from "../engine/kept-values.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { beginObserving } from "../engine/settle.ts";
import { assertEnabled, ensureActionable } from "../engine/targets/actionability.ts";
import { type Control, elementError, frameIn, hasTarget } from "../engine/targets/targets.ts";
import { recordChange } from "../engine/undo.ts";
import { assertGranted } from "../permissions/access.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import { finishGesture } from "./click.ts";
import { editCode } from "./fields/code.ts";
import { secretsIn } from "./fields/passage.ts";
import { recordTextChange, textCheckFor, textFor } from "./fields/text.ts";
import { typeText } from "./fields/typing.ts";
import { assertWritable, locateField } from "./fill.ts";

export async function type(batch: Batch, step: Step): Promise<void> {
  const target = await withRetry(batch, step, async (isFirst) => {
    const opened = await locateField(batch, step, isFirst);
    if (opened.field.kind !== "text" && opened.field.kind !== "rich") {
      const cause = "takes no typed text. Use fill, or press for single keys.";
      throw elementError("unsupported_action", opened.node, cause);
    }
    if (opened.field.isTerminal && /[\r\n]/.test(step.value ?? ""))
      throw newlineRefusal(opened.node);
    await assertWritable(opened);
    await opened.frame.call("focus", opened.id);
    return opened;
  });
  const { frame, id, field } = target;
  const text = textFor(field, step.value ?? "");
  const passage = step.replace && textFor(field, step.replace);
  const secrets = passage ? await secretsIn(batch, target) : [];
  if (field.hasModel) {
    const baseline = await beginObserving(batch.tab);
    await editCode(batch, target, passage ? { passage, secrets } : "end", text);
    return verifyValues(batch, baseline);
  }
  if (passage) await frame.call("selectPassage", id, passage, secrets);
  else await frame.call("moveToEnd", id);
  if (!text && !passage) return;

  const at = passage ? blankSecrets(field.value, secrets).indexOf(passage) : field.value.length;
  const after = field.value.slice(at + (passage?.length ?? 0));
  const whole = at < 0 ? field.value : field.value.slice(0, at) + text + after;
  const check = textCheckFor(field, whole);
  // A terminal or a code editor takes keys through a hidden field, and draws the text itself.
  const mayBeDrawn = target.node.unseen && !field.secret && !passage && !!text.trim();
  const timesBefore = mayBeDrawn ? await timesShown(batch, text) : 0;
  const baseline = await beginObserving(batch.tab);
  await typeLines(batch, target, text);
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
  const [frame, baseline] = await withRetry(batch, step, async (isFirst) => {
    const to = await (hasTarget(step) ? focusTarget(batch, step, isFirst) : focusedNow(batch));
    const { frame, id } = to;
    if (id !== null && stroke.key === "Enter") await watchForm(frame, id, "enter");
    const baseline = await beginObserving(batch.tab);
    await frame.call("countFocusAndSelection");
    frame.notify("blockFilePicker", true);
    await pressKey(batch, to, stroke, assertValuesKept(batch)).finally(() =>
      frame.notify("blockFilePicker", false),
    );
    return [frame, baseline] as const;
  });
  await finishGesture(batch, frame, baseline);
}

async function focusTarget(batch: Batch, step: Step, mayReuseTree: boolean) {
  const target = await locate(batch, step, "control", "act", mayReuseTree);
  await assertEnabled(target);
  await ensureActionable(target, true);
  await target.frame.call("focus", target.id);
  return target;
}

/** Keys go wherever the focus is, so that has to be in a document where the agent may act. */
async function focusedNow(batch: Batch): Promise<Receiver> {
  const snapshot = await batch.snapshot("shape");
  let frame = snapshot.frames[0] as Frame;
  for (;;) {
    await assertGranted(batch.agent, "act", frame.origin);
    const focused = await frame.call("focused");
    if (focused?.isFrame) {
      frame = frameIn(snapshot, frame, focused.id);
      continue;
    }
    const filled = focused ? undefined : frame.lastFilledId;
    frame.lastFilledId = undefined;
    const refocused =
      filled !== undefined && (await frame.call("focus", filled).then(() => true, ignorePageError));
    const id = refocused ? filled : (focused?.id ?? null);
    await assertFocusApproved(batch, frame, id);
    return { frame, id };
  }
}
