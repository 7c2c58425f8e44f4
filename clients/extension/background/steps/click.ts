// click, double_click, right_click, hover, submit and highlight.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { assertFormAccepted, watchForm } from "../engine/form-validation.ts";
import { sendGesture } from "../engine/input/input.ts";
import { assertValuesKept } from "../engine/kept-values.ts";
import { type Located, locate, TreeOutdated, withRetry } from "../engine/locate.ts";
import { type ClickKind, clickOn, movePointer, pointAt } from "../engine/pointer.ts";
import { type Baseline, beginObserving, settle } from "../engine/settle.ts";
import { ensureActionable } from "../engine/targets/actionability.ts";
import { elementError, type Target } from "../engine/targets/targets.ts";
import { recordChange } from "../engine/undo.ts";
import { ignoring } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";
import { type Frame, ignoreFrameGone } from "../tab/frame.ts";
import { closest, findAll, keyOf } from "../view/nodes.ts";
import { assertNoErrorPage } from "./load.ts";
import { goBack } from "./navigate.ts";

export async function click(batch: Batch, step: Step): Promise<void> {
  const kind = step.action as ClickKind;
  const { navigations } = batch.tab.traffic;
  const [target, baseline] = await withRetry(batch, step, async (isFirst) => {
    const found = await locateClick(batch, step, isFirst);
    const { frame, id, node } = found;
    if (node.type === "select") {
      if (found.treeVersion !== undefined) throw new TreeOutdated();
      throw elementError("unsupported_action", node, "opens the browser's own list. Use select.");
    }
    if (!isFirst && node.unseen) await hoverOverRow(batch, found);
    void frame.defer("blockFilePicker", true);
    // The click itself finds out if the element is gone.
    const watching = watchForm(frame, id, "click").catch(ignoring("stale_ref"));
    const checks = Promise.all([watching, assertValuesKept(batch)]);
    const baseline = await clickOn(batch, found, kind, checks).finally(
      () => void frame.defer("blockFilePicker", false),
    );
    return [found, baseline] as const;
  });
  await finishGesture(batch, target.frame, baseline);
  await assertToggleChanged(batch, target);
  const followedLink = target.node.role === "link" && batch.tab.traffic.navigations > navigations;
  if (followedLink) recordChange(batch, goBack);
}

/** A row may show its actions only under the pointer. */
async function hoverOverRow(batch: Batch, { frame, node }: Target): Promise<void> {
  const row = closest(node.parent, (at) => at.item && !at.unseen);
  if (row?.id === undefined || row.document.key !== frame.key) return;
  if (await frame.call("clickPointOf", node.id as number)) return;
  await pointAt(batch, { frame, id: row.id, node: row }).catch(
    ignoring("target_obscured", "target_disabled"),
  );
}

/** Goes by the last tree, unless that has probably changed: after input, or on a page that ticks. */
async function locateClick(batch: Batch, step: Step, isFirst: boolean): Promise<Located> {
  const top = batch.tab.topFrame;
  if (!isFirst || batch.ran || !top) return locate(batch, step, "control", "act");
  if (!top.changesByItself) return locate(batch, step, "control", "act", "cached");
  const version = top.tree?.version;
  const found = await locate(batch, step, "control", "act");
  top.changesByItself = top.tree?.version !== version;
  return found;
}

/** A page also cancels the click on a link or a button that it handles by script, which is normal. */
async function assertToggleChanged(batch: Batch, { frame, node }: Target): Promise<void> {
  if (!frame.receipt?.cancelled || !batch.noEffect.has(batch.index)) return;
  if (!(await frame.call("wasToggleRefused").catch(ignoreFrameGone))) return;
  throw elementError("value_not_kept", node, "did not change: the page cancelled the click.");
}

/** Settles, and says what came of a gesture that may have sent a form. */
export async function finishGesture(batch: Batch, frame: Frame, baseline: Baseline): Promise<void> {
  const changed = await settle(batch, baseline, "change");
  assertNoErrorPage(batch, baseline);
  await assertFormAccepted(batch, frame, baseline);
  if (changed) recordChange(batch);
  else batch.noEffect.add(batch.index);
}

export async function submit(batch: Batch, step: Step): Promise<void> {
  const { dialogs, traffic } = batch.tab;
  const { declined } = dialogs;
  const [frame, baseline] = await withRetry(batch, step, async (isFirst) => {
    const form = await locate(batch, step, "control", "act", isFirst);
    const button = await form.frame.call("submitterOf", form.id);
    await watchForm(form.frame, button ?? form.id, "submit");
    if (button !== undefined) {
      const { root } = await batch.snapshot("shape");
      const [node = form.node] = findAll(root, (at) => keyOf(at) === `${form.frame.key}:${button}`);
      const target = { frame: form.frame, id: button, node };
      return [form.frame, await clickOn(batch, target, "click", assertValuesKept(batch))] as const;
    }
    await ensureActionable(form, true);
    await assertValuesKept(batch);
    const baseline = await beginObserving(batch.tab);
    batch.markSent();
    await form.frame.call("requestSubmit", form.id).catch(ignoreFrameGone);
    return [form.frame, baseline] as const;
  });
  await finishGesture(batch, frame, baseline);
  if (dialogs.declined > declined && traffic.requests === baseline.requests) {
    throw new BridgeError(
      "dialog_open",
      'The page asked to confirm, which was declined, so the form was not sent. To send it, use act with "dialog":"accept" on the submit step.',
    );
  }
}

export async function hover(batch: Batch, step: Step): Promise<void> {
  const before = await batch.seenLines();
  const baseline = await withRetry(batch, step, async () => {
    const target = await locate(batch, step, "control", "act", true);
    const point = await ensureActionable(target);
    const observing = beginObserving(batch.tab);
    const move = () =>
      poll(batch.timeoutMs, async () => (await movePointer(batch, point)) ?? !point.frame.isOpen);
    await sendGesture(batch, target, "pointermove", move, { after: observing });
    return observing;
  });
  if (await settle(batch, baseline, "change")) return;
  // A menu that opens by a style sheet changes nothing in the DOM.
  const after = await batch.seenLines();
  if ([...after].join() === [...before].join()) batch.noEffect.add(batch.index);
}

export async function highlight(batch: Batch, step: Step): Promise<void> {
  const { frame, id } = await withRetry(batch, step, (isFirst) =>
    locate(batch, step, "control", "act", isFirst),
  );
  batch.markSent();
  await frame.call("scrollIntoView", id);
  await frame.call("highlight", id);
}
