// fill, check and select. Each names a control and a value; the control's kind decides the rest.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { drawCell } from "../engine/draw-cell.ts";
import { verifyValues } from "../engine/field-values.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { unlessAbsent } from "../engine/optional.ts";
import { beginObserving } from "../engine/settle.ts";
import { assertEnabled, ensureActionable } from "../engine/targets/actionability.ts";
import { type Control, elementError, fieldsOf, type Locator } from "../engine/targets/targets.ts";
import { nodeById } from "../tab/snapshot.ts";
import { Match, matcherFor } from "../view/match.ts";
import { chooseAny } from "./fields/any-choice.ts";
import { fillCell, locateCell } from "./fields/cell.ts";
import { chooseFromList } from "./fields/list.ts";
import { selectPassage, takesPassage } from "./fields/passage.ts";
import { setPicker } from "./fields/picker.ts";
import { enterPlainText, type Previous } from "./fields/plain-text.ts";
import { chooseNative } from "./fields/select.ts";
import { setBareSlider, setSlider } from "./fields/slider.ts";
import { fillAndChoose, fillCombobox } from "./fields/suggestions.ts";
import { commitText, setText } from "./fields/text.ts";
import { chooseInGroup, setToggle, togglesIn } from "./fields/toggle.ts";

const NO_LIST =
  "shows no sign of being a list, so it was not clicked. If it does open one, click it and then the option.";

export async function fill(batch: Batch, step: Step): Promise<void> {
  const baseline = await beginObserving(batch.tab);
  const entries: [Locator, string[]][] = step.fields
    ? fieldsOf(step)
    : [[step, step.values ?? [step.value ?? String(step.checked)]]];
  let previous: Previous | undefined;
  const commitPrevious = async () => {
    await previous?.commit();
    previous = undefined;
  };
  const queue = [...entries.entries()];
  for (const [place, [index, [locator, values]]] of queue.entries()) {
    const rethrow = (error: unknown): never => {
      throw step.fields ? withFieldIndex(error, index) : error;
    };
    const text = step.action === "fill" && values.length === 1 ? values[0] : undefined;
    const isLast = place === queue.length - 1;
    const set = async () => {
      const cell = await locateCell(batch, locator);
      // The other cells are found by this one's text, so it is changed last.
      if (cell?.tracked.isKey && !isLast && place < entries.length)
        return void queue.push([index, [locator, values]]);
      if (cell) return fillCell(batch, cell, values, (field) => setControl(batch, field, values));
      const entry = await enterPlainText(batch, locator, text ?? "", isLast, previous);
      if (!entry) await setValue(batch, locator, values);
      previous = entry && {
        entry,
        commit: (leaving) => commitText(batch, entry, leaving).catch(rethrow),
      };
    };
    // Leaving the field before may bring this one up.
    if (step.fields && (step.optional || step.within)) await commitPrevious();
    if (step.fields) await drawCell(batch, locator).catch(rethrow);
    await (step.fields ? unlessAbsent(batch, locator, set) : set()).catch(rethrow);
  }
  await commitPrevious();
  await verifyValues(batch, baseline);
}

/** The error of one field may come up while the next is prepared, and has its index by then. */
function withFieldIndex(error: unknown, index: number): unknown {
  if (error instanceof BridgeError && error.details.field === undefined) {
    error.message = `Field ${index}: ${error.message}`;
    error.details.field = index;
  }
  return error;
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
  return withRetry(batch, locator, async (isFirst) =>
    setControl(batch, await locateField(batch, locator, isFirst), values),
  );
}

async function setControl(batch: Batch, target: Control, values: string[]): Promise<void> {
  const { action, fields } = batch.step;
  const { node, field } = target;
  const [value = ""] = values;
  const unsupported = (remedy: string) => elementError("unsupported_action", node, remedy);
  if (batch.sandbox && !values.length) return chooseAny(batch, target);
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
  const mayBeList = field.isCombobox || field.suggests || field.maySuggest || field.mayOpenList;
  if (action === "select" && takesPassage(field, values))
    return selectPassage(batch, target, value);
  if (isList || (action === "select" && mayBeList)) return chooseFromList(batch, target, values);
  if (action === "select")
    throw unsupported(field.kind === "none" ? NO_LIST : "has no options. Use fill.");
  const mayChoose = !!value && !field.searchesSite && (fields || !choosesNext(batch, value));
  if (isCombobox && mayChoose) return fillCombobox(batch, target, value);
  const handle = field.kind === "none" && (await target.frame.call("sliderHandleIn", target.id));
  if (handle) return setBareSlider(batch, { ...target, id: handle }, value);
  if (field.kind === "none") throw unsupported("takes no value. Observe to find the field.");
  if (values.length > 1) throw unsupported("takes one value.");
  await assertWritable(target);
  if (field.maySuggest && mayChoose && !field.secret) return fillAndChoose(batch, target, value);
  if (field.kind === "text" || field.kind === "rich") return setText(batch, target, value);
  await (field.kind === "picker" ? setPicker : setSlider)(batch, target, value);
  target.frame.lastFilledId = target.id;
}
