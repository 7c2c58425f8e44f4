// The native <select>, whose list belongs to the browser and takes no input from us.

import type { Field } from "../../../content/fields/index.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue } from "../../engine/field-values.ts";
import { ensureActionable } from "../../engine/targets/actionability.ts";
import { type Control, elementError } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { poll } from "../../lib/time.ts";
import { clip } from "../../privacy/clip.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { nodeById } from "../../tab/snapshot.ts";
import { chooseFromList } from "./list.ts";
import { isExactly, labelOf, matchingOptions, pickOption } from "./options.ts";

type Option = NonNullable<Field["options"]>[number];

export async function chooseNative(batch: Batch, target: Control, values: string[]): Promise<void> {
  const { field } = target;
  if (!field.multiple && values.length !== 1) {
    throw elementError("invalid_tool_input", target.node, "takes exactly one value.");
  }
  await ensureActionable(target, true);
  let options = field.options ?? [];
  const isOffered = (value: string) =>
    options.some((option) => option.value === value) || matchingOptions(options, value).length > 0;
  // A widget that searches on a server keeps only past choices in the <select>.
  const isExact = (value: string) =>
    options.some((option) => option.value === value || isExactly(value)(option));
  if (values.every(Boolean) && !values.every(isExact)) {
    const widget = await widgetOf(target);
    if (widget) return chooseFromList(batch, widget, values);
  }
  // The options may depend on a field that was set a moment ago.
  await poll(batch.ran ? batch.targetTimeoutMs : 0, async () => {
    if (!values.every(isOffered))
      options = (await target.frame.call("inspect", target.id)).options ?? [];
    return values.every(isOffered);
  });
  const chosen = values.map((value) => optionFor(options, value));
  const disabled = chosen.find((option) => option.disabled);
  // An undo may go back to a prompt such as "Choose one", which is disabled.
  if (disabled && batch.step.action !== "undo")
    throw new BridgeError(
      "target_disabled",
      `The option "${clip(disabled.label, 60)}" is disabled.`,
    );

  const before = options.filter((option) => option.selected);
  const wanted = identityOf(chosen);
  // A needless `change` may reset the fields that depend on this one.
  if (identityOf(before) !== wanted) {
    batch.markSent();
    const indexes = chosen.map((option) => options.indexOf(option));
    await target.frame.call("chooseOptions", target.id, indexes).catch(ignoreFrameGone);
  }
  recordFieldChange(batch, target, (later, now) => chooseNative(later, now, before.map(labelOf)));
  const exact = chosen.every((option, index) => option.label === values[index]);
  await expectValue(batch, target, ({ options = [] }) => {
    if (identityOf(options.filter(({ selected }) => selected)) !== wanted) return "lost";
    return exact ? "as given" : "reformatted";
  });
}

async function widgetOf({ frame, id, node }: Control): Promise<Control | undefined> {
  const widget = await frame.call("openerOf", id);
  if (widget === id) return undefined;
  const field = await frame.call("inspect", widget);
  return { frame, id: field.id, node: nodeById(frame, field.id) ?? node, field };
}

export function optionFor(options: Option[], value: string): Option {
  const hasLabel = options.some(value ? isExactly(value) : ({ label }) => !label);
  const byValue = hasLabel ? undefined : options.find((option) => option.value === value);
  return byValue ?? pickOption(options, value);
}

function identityOf(options: Option[]): string {
  const names = new Set(options.map(({ value, label }) => `${value} ${label}`));
  return JSON.stringify([...names].sort());
}
