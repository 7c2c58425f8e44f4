// fill, check and select. Each names a control and a value; the control's kind decides the rest.

import type { Field } from "../../../content/fields.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import { isRef } from "../../page/refs.ts";
import { nodeById } from "../../page/snapshot.ts";
import { mention } from "../../view/describe.ts";
import { findAll } from "../../view/nodes.ts";
import type { Batch } from "../batch.ts";
import { chooseFromList } from "../fields/list.ts";
import { setPicker, setSlider } from "../fields/picker.ts";
import { chooseNative } from "../fields/select.ts";
import { setText } from "../fields/text.ts";
import { chooseInGroup, setToggle } from "../fields/toggle.ts";
import { demandEnabled, reach } from "../reach.ts";
import { beginWatch, type Mark, settle } from "../settle.ts";
import { type Aim, locate, patiently, type Target } from "../targets.ts";
import { recheckValues } from "../values.ts";

const SETS_A_VALUE = ["fill", "check", "select", "type"];

export async function fill(batch: Batch, step: Step): Promise<void> {
  const since = await beginWatch(batch.tab);
  const { within, nth } = step;
  if (!step.fields)
    await setValue(batch, step, step.values ?? [step.value ?? String(step.checked)]);
  for (const [index, [label = "", ...values]] of (step.fields ?? []).entries()) {
    const aim = { ...(isRef(label) ? { ref: label } : { label }), within, nth };
    await setValue(batch, aim, values).catch((error) => {
      if (!(error instanceof BridgeError)) throw error;
      throw new BridgeError(error.code, `Field ${index}: ${error.message}`, {
        ...error.details,
        field: index,
      });
    });
  }
  await concludeValue(batch, since);
}

/** The page gets its time to object after the last value in a row, before anything is sent off. */
export async function concludeValue(batch: Batch, since: Mark): Promise<void> {
  const goesOn = SETS_A_VALUE.includes(batch.steps[batch.index + 1]?.action ?? "");
  await settle(batch, since, goesOn ? "nothing" : "value");
  if (!goesOn) await recheckValues(batch);
}

/** Finds a field, and waits until it can take a value. */
export async function openField(
  batch: Batch,
  aim: Aim,
  mayReuseTree: boolean,
): Promise<[Target, Field]> {
  const found = await locate(batch, aim, "field", "act", mayReuseTree);
  const field = await found.frame.call("inspect", found.id);
  const target = {
    frame: found.frame,
    id: field.id,
    node: nodeById(found.frame, field.id) ?? found.node,
  };
  await demandEnabled(target);
  return [target, field];
}

export async function demandWritable(target: Target, field: Field): Promise<void> {
  if (field.readonly) {
    throw new BridgeError(
      "target_readonly",
      `${mention(target.node)} is read-only. If it opens a picker, click it and choose there.`,
    );
  }
  await reach(target, true);
}

function setValue(batch: Batch, aim: Aim, values: string[]): Promise<void> {
  const { action, fields } = batch.step;
  return patiently(batch, aim, async (isFirst) => {
    const [target, field] = await openField(batch, aim, isFirst);
    const [value = ""] = values;
    const misfit = (remedy: string) =>
      new BridgeError("unsupported_action", `${mention(target.node)} ${remedy}`);
    if (field.kind === "toggle") {
      if (action === "select") throw misfit("has no options. Use check.");
      return setToggle(batch, target, field, value);
    }
    if (action === "check")
      throw misfit("is no checkbox, radio button or switch. Click it instead.");
    if (field.kind === "file") throw misfit("takes files. Use upload.");
    if (field.kind === "select") return chooseNative(batch, target, field, values);
    if (
      !target.node.control &&
      findAll(target.node, ({ role }) => role === "radio" || role === "checkbox").length
    ) {
      return chooseInGroup(batch, target, values);
    }
    const isSearchable = field.kind === "text" && field.isCombobox && (!!fields || field.readonly);
    if (action === "select" || field.kind === "list" || (isSearchable && value))
      return chooseFromList(batch, target, field, values);
    if (field.kind === "none") throw misfit("takes no value. Observe to find the field.");
    if (values.length > 1) throw misfit("takes one value.");
    await demandWritable(target, field);
    if (field.kind === "picker") return setPicker(batch, target, field, value);
    return field.kind === "slider"
      ? setSlider(batch, target, field, value)
      : setText(batch, target, field, value);
  });
}
