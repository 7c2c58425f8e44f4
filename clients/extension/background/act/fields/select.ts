// The native <select>, whose list belongs to the browser and takes no input from us.

import type { Field } from "../../../content/fields.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import { unlessGone } from "../../page/frame.ts";
import { poll } from "../../time.ts";
import { clip } from "../../view/clip.ts";
import { mention } from "../../view/describe.ts";
import { Match } from "../../view/match.ts";
import type { Batch } from "../batch.ts";
import { reach } from "../reach.ts";
import type { Target } from "../targets.ts";
import { noteChange } from "../undo.ts";
import { expectValue } from "../values.ts";
import { matchingOptions, pickOption } from "./options.ts";

type Option = NonNullable<Field["options"]>[number];

const labelOf = (option: Option) => option.label;

export async function chooseNative(
  batch: Batch,
  target: Target,
  field: Field,
  values: string[],
): Promise<void> {
  if (!field.multiple && values.length !== 1) {
    throw new BridgeError("invalid_tool_input", `${mention(target.node)} takes exactly one value.`);
  }
  await reach(target, true);
  let options = field.options ?? [];
  const isOffered = (value: string) =>
    options.some((option) => option.value === value) ||
    matchingOptions(options, labelOf, value).length > 0;
  // The options may depend on a field that was set a moment ago.
  await poll(batch.ran ? batch.patienceMs : 0, async () => {
    if (!values.every(isOffered))
      options = (await target.frame.call("inspect", target.id)).options ?? [];
    return values.every(isOffered);
  });
  const chosen = values.map((value) => {
    const byLabel = matchingOptions(options, labelOf, value, Match.exact).length > 0;
    return (
      (!byLabel && options.find((option) => option.value === value)) ||
      pickOption(options, labelOf, value)
    );
  });
  const disabled = chosen.find((option) => option.disabled);
  if (disabled)
    throw new BridgeError(
      "target_disabled",
      `The option "${clip(disabled.label, 60)}" is disabled.`,
    );

  const before = options.filter((option) => option.selected);
  const exact = chosen.every((option, index) => option.label === values[index]);
  await choose(batch, target, options, chosen, exact);
  noteChange(batch, (later) => choose(later, target, options, before, false));
}

async function choose(
  batch: Batch,
  target: Target,
  options: Option[],
  chosen: Option[],
  exact: boolean,
): Promise<void> {
  const identity = (list: Option[]) => JSON.stringify(list.map((option) => option.value).sort());
  const wanted = identity([...new Set(chosen)]);
  batch.send();
  await target.frame
    .call(
      "chooseOptions",
      target.id,
      chosen.map((option) => options.indexOf(option)),
    )
    .catch(unlessGone);
  await expectValue(batch, target, (now) => {
    if (identity(now.options?.filter((option) => option.selected) ?? []) !== wanted) return "lost";
    return exact ? "as given" : "reformatted";
  });
}
