// fill, check and select. Each names a control and a value; the control's kind decides the rest.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { verifyValues } from "../engine/field-values.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { beginObserving } from "../engine/settle.ts";
import { assertEnabled, ensureActionable } from "../engine/targets/actionability.ts";
import { type Control, elementError, fieldsOf, type Locator } from "../engine/targets/targets.ts";
import { nodeById } from "../tab/snapshot.ts";
import { Match, matcherFor } from "../view/match.ts";
import { chooseFromList, fillCombobox } from "./fields/list.ts";
import { setPicker, setSlider } from "./fields/picker.ts";
import { chooseNative } from "./fields/select.ts";
import { setText } from "./fields/text.ts";
import { chooseInGroup, setToggle, togglesIn } from "./fields/toggle.ts";

export async function fill(batch: Batch, step: Step): Promise<void> {
  const baseline = await beginObserving(batch.tab);
  if (!step.fields)
    await setValue(batch, step, step.values ?? [step.value ?? String(step.checked)]);
  for (const [index, [locator, values]] of fieldsOf(step).entries()) {
    await setValue(batch, locator, values).catch((error) => {
      if (error instanceof BridgeError) {
        error.message = `Field ${index}: ${error.message}`;
        error.details.field = index;
      }
      throw error;
    });
  }
  await verifyValues(batch, baseline);
}

/** Finds a field, and waits until it can take a value. */
export async function locateField(
  batch: Batch,
  locator: Locator,
  mayReuseTree: boolean,
): Promise<Control> {
  const found = await locate(batch, locator, "field", "act", mayReuseTree);
  const field = await found.frame.call("inspect", found.id);
  const node = nodeById(found.frame, field.id) ?? found.node;
  const target = { frame: found.frame, id: field.id, node, field };
  if (field.disabled) await assertEnabled(target);
  return target;
}

export async function assertWritable(target: Control): Promise<void> {
  const { frame, id, node, field } = target;
  await ensureActionable(target, true);
  if (!field.readonly) return;
  // To keep the browser's autofill out, some fields are read-only until they get the focus.
  if (field.kind === "text") await frame.call("focus", id);
  if (!(await frame.call("inspect", id)).readonly) return;
  const cause = "is read-only. If it opens a picker, click it and choose there.";
  throw elementError("target_readonly", node, cause);
}

/** Whether the next step uses the suggestions that this value brings up. */
function choosesNext({ steps, index }: Batch, value: string): boolean {
  const { action = "", role, text, name } = steps[index + 1] ?? {};
  if (action !== "click") return /^(press|wait|expect|read)$/.test(action);
  return role === "option" || matcherFor(value)(text ?? name) > Match.none;
}

function setValue(batch: Batch, locator: Locator, values: string[]): Promise<void> {
  const { action, fields } = batch.step;
  return withRetry(batch, locator, async (isFirst) => {
    const target = await locateField(batch, locator, isFirst);
    const { node, field } = target;
    const [value = ""] = values;
    const unsupported = (remedy: string) => elementError("unsupported_action", node, remedy);
    if (field.kind === "toggle") {
      if (action === "select") throw unsupported("has no options. Use check.");
      return setToggle(batch, target, value);
    }
    if (action === "check")
      throw unsupported("is no checkbox, radio button or switch. Click it instead.");
    if (field.kind === "file") throw unsupported("takes files. Use upload.");
    if (field.kind === "select") return chooseNative(batch, target, values);
    const mayBeGroup = !node.control && !/^(form|page)$/.test(node.role);
    if (mayBeGroup && togglesIn(node).length) return chooseInGroup(batch, target, values);
    const isCombobox = field.kind === "text" && field.isCombobox && !!value;
    const takesNoText = field.readonly || field.onlySearches || values.length > 1;
    const isList = field.kind === "list" || (isCombobox && takesNoText);
    if (action === "select" || isList) return chooseFromList(batch, target, values);
    if (isCombobox && !field.searchesSite && (fields || !choosesNext(batch, value)))
      return fillCombobox(batch, target, value);
    if (field.kind === "none") throw unsupported("takes no value. Observe to find the field.");
    if (values.length > 1) throw unsupported("takes one value.");
    await assertWritable(target);
    if (field.kind === "picker") return setPicker(batch, target, value);
    return (field.kind === "slider" ? setSlider : setText)(batch, target, value);
  });
}
