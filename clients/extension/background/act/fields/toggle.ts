// Checkboxes, radio buttons and switches.

import type { Field } from "../../../content/fields.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import { mention } from "../../view/describe.ts";
import { findAll, has, keyOf, type TreeNode } from "../../view/nodes.ts";
import type { Batch } from "../batch.ts";
import { settle } from "../settle.ts";
import { clickOn } from "../steps/click.ts";
import type { Target } from "../targets.ts";
import { noteChange } from "../undo.ts";
import { expectValue } from "../values.ts";
import { pickOption } from "./options.ts";
import { awaitField } from "./text.ts";

export async function setToggle(
  batch: Batch,
  target: Target,
  field: Field,
  value: string,
): Promise<void> {
  const isOn = /^(true|yes|on|checked|1)$/i.test(value);
  if (!isOn && !/^(false|no|off|unchecked|0|)$/i.test(value)) {
    throw new BridgeError("invalid_tool_input", `${mention(target.node)} takes true or false.`);
  }
  await turn(batch, target, field, isOn);
}

async function turn(batch: Batch, target: Target, field: Field, checked: boolean): Promise<void> {
  const isRadio = /radio$/.test(target.node.role);
  const judge = (now: Field) => (now.checked === checked ? "as given" : "lost");
  if (field.checked !== checked) {
    if (isRadio && !checked) {
      throw new BridgeError(
        "unsupported_action",
        `${mention(target.node)} is a radio button. Check another of its group instead.`,
      );
    }
    const rival = isRadio ? await target.frame.call("checkedRival", target.id) : undefined;
    const since = await clickOn(batch, target);
    const previous = rival === undefined ? target : { ...target, id: rival };
    // No click leaves a group of radio buttons with none checked.
    const reversible = !isRadio || rival !== undefined;
    noteChange(
      batch,
      reversible ? (later) => restore(later, previous, isRadio || !checked) : undefined,
    );
    // The state may wait for the server's answer.
    if (!(await awaitField(target, (now) => now.checked === checked, 0)))
      await settle(batch, since, "change");
    if (rival !== undefined) batch.asGiven.add(keyOf({ ...target.node, id: rival }));
    batch.expectations = batch.expectations.filter(
      (other) => other.target.frame !== target.frame || other.target.id !== rival,
    );
  }
  await expectValue(batch, target, judge);
}

async function restore(batch: Batch, target: Target, checked: boolean): Promise<void> {
  await turn(batch, target, await target.frame.call("inspect", target.id), checked);
  batch.asGiven.clear();
  batch.expectations = [];
}

/** A group of radio buttons or checkboxes, with the names of those to check. */
export async function chooseInGroup(
  batch: Batch,
  { frame, node }: Target,
  values: string[],
): Promise<void> {
  const members = findAll(node, ({ role }) => role === "radio" || role === "checkbox");
  const nameOf = (member: TreeNode) => member.name ?? "";
  const chosen = values.map((value) => pickOption(members, nameOf, value));
  for (const member of members) {
    const checked = chosen.includes(member);
    if (!checked && (member.role === "radio" || has(member, "disabled"))) continue;
    const id = member.id as number;
    await turn(batch, { frame, id, node: member }, await frame.call("inspect", id), checked);
  }
}
