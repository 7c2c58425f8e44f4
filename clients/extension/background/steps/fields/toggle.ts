// Checkboxes, radio buttons and switches.

import type { Batch } from "../../engine/batch/batch.ts";
import { awaitField, dropExpectation, expectValue, fieldNow } from "../../engine/field-values.ts";
import { clickOn } from "../../engine/pointer.ts";
import { awaitLateEffect, settle } from "../../engine/settle.ts";
import { meansOn } from "../../engine/targets/compare-text.ts";
import {
  type Control,
  elementError,
  type Target,
  targetKey,
} from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { nodeById } from "../../tab/snapshot.ts";
import { findAll, hasState, type TreeNode } from "../../view/nodes.ts";
import { pickOption } from "./options.ts";

export async function setToggle(batch: Batch, target: Control, value: string): Promise<void> {
  assertOnOrOff(target.node, value);
  await setChecked(batch, target, meansOn(value));
}

export function assertOnOrOff(node: TreeNode, value: string): void {
  if (!meansOn(value) && !/^(false|no|off|unchecked|0|)$/i.test(value))
    throw elementError("invalid_tool_input", node, "takes true or false.");
}

async function setChecked(batch: Batch, target: Control, checked: boolean): Promise<void> {
  const { field } = target;
  const otherRadio =
    field.checked === checked ? undefined : await clickToggle(batch, target, checked);
  // A mixed checkbox may go through the other state first.
  if (field.checked === undefined) {
    const now = await fieldNow(target);
    if (now?.checked === !checked)
      await clickToggle(batch, { ...target, id: now.id, field: now }, checked);
  }
  // No click makes a checkbox mixed, or leaves a group of radio buttons with none checked.
  const isReversible = isRadio(target) ? field.checked || otherRadio : field.checked !== undefined;
  const restore = async (later: Batch, { frame }: Control) => {
    const previous = { ...(otherRadio ?? target), frame };
    const now = await previous.frame.call("inspect", (await fieldNow(previous))?.id ?? previous.id);
    const wasChecked = !!otherRadio || !!field.checked;
    await setChecked(later, { ...previous, id: now.id, field: now }, wasChecked);
  };
  recordFieldChange(batch, target, isReversible ? restore : undefined);
  await expectValue(batch, target, (now) => (now.checked === checked ? "as given" : "lost"));
}

/** Clicks it. Gives the radio button that was checked until then. */
async function clickToggle(
  batch: Batch,
  target: Control,
  checked: boolean,
): Promise<Target | undefined> {
  const { frame, id, node, field } = target;
  if (field.readonly && field.type !== "checkbox" && field.type !== "radio")
    throw elementError("target_readonly", node, "is read-only.");
  if (isRadio(target) && !checked) {
    const cause = "is a radio button. Check another of its group instead.";
    throw elementError("unsupported_action", node, cause);
  }
  const otherRadioId = isRadio(target) ? await frame.call("checkedRadioInGroup", id) : undefined;
  const baseline = await clickOn(batch, target);
  // The state may wait for the server's answer.
  if (!(await awaitField(target, (now) => now.checked === checked, 0))) {
    await settle(batch, baseline, "change");
    if (!(await awaitField(target, (now) => now.checked === checked, 0)))
      await awaitLateEffect(batch, baseline, "the click");
    // A page may also cancel the click in order to set the state itself.
    const wasCancelled = frame.receipt?.cancelled;
    if (wasCancelled && !(await awaitField(target, (now) => now.checked !== field.checked)))
      throw elementError("value_not_kept", node, "did not change. The page cancelled the click.");
  }
  if (otherRadioId === undefined) return undefined;
  const otherRadio = { frame, id: otherRadioId, node: nodeById(frame, otherRadioId) ?? node };
  batch.asGiven.add(targetKey(otherRadio));
  dropExpectation(batch, otherRadio);
  return otherRadio;
}

function isRadio({ node }: Target): boolean {
  return node.role.endsWith("radio");
}

export function togglesIn(group: TreeNode): TreeNode[] {
  return findAll(group, ({ role }) => role === "radio" || role === "checkbox");
}

/** A group of radio buttons or checkboxes, with the names of those to check. */
export async function chooseInGroup(
  batch: Batch,
  { frame, node }: Target,
  values: string[],
): Promise<void> {
  const members = togglesIn(node);
  const chosen = values.map((value) => pickOption(members, value));
  if (chosen.filter(({ role }) => role === "radio").length > 1)
    throw elementError("invalid_tool_input", node, "takes exactly one value.");
  for (const member of members) {
    const checked = chosen.includes(member);
    if (!checked && (member.role === "radio" || hasState(member, "disabled"))) continue;
    const id = member.id as number;
    const field = await frame.call("inspect", id);
    await setChecked(batch, { frame, id, node: member, field }, checked);
  }
}
