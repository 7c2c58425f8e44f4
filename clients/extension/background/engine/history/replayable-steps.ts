// A step as it ran, turned into steps that can run again and that hold no secret.

import { findSecrets } from "../../../protocol/find-secrets.ts";
import type { Action, Step, TrailStep } from "../../../protocol/generated.ts";
import { isCardNumber, namesSecret } from "../../../protocol/secret-words.ts";
import { holdsSecret } from "../../privacy/tool-arguments.ts";
import { maskUrl } from "../../privacy/urls.ts";
import type { Preference } from "../../view/candidates.ts";
import { closest, findAll, hasState, type TreeNode } from "../../view/nodes.ts";
import { isRef } from "../../view/refs.ts";
import { stableLocator, stableText } from "../targets/stable-locator.ts";
import { destinationOf, fieldsOf, hasTarget, type Locator, wordingOf } from "../targets/targets.ts";

export interface Found {
  node: TreeNode;
  prefers: Preference;
  origin: string;
}

export type ReplayableStep = Pick<TrailStep, "step" | "secret" | "note">;
type Finder = (locator: Locator) => Found | undefined;

const ONE_CHARACTER = /^(shift\+)?\S$/iu;

export function replayableSteps(step: Step, find: Finder): ReplayableStep[] {
  if (step.fields) return replayableFields(step, find);
  if (step.action === "call_tool")
    return [holdsSecret(step) ? leftOut(step, "an argument may be a secret") : { step }];
  const { ref, label, text, role, name, x, y, within, nth, secretOrigin, ...rest } = step;
  const found = find(step);
  if (step.files) return [leftOut(step, "its files are not kept")];
  if (ONE_CHARACTER.test(step.key ?? "") && (!found || isSecret(step, found, [])))
    return [leftOut(step, "its key may be part of a secret")];
  if (step.action === "type" && !hasTarget(step) && !found)
    return [leftOut(step, "its value may be a secret")];

  const locator = reworded({ ref, label, text, role, name, x, y, within, nth }, found);
  const destination = find(destinationOf(step));
  const to = step.to && isRef(step.to) ? destination && stableText(destination.node) : step.to;
  const pager = step.next && isRef(step.next) ? find({ ref: step.next }) : undefined;
  const next = step.next && isRef(step.next) ? pager && stableText(pager.node) : step.next;
  if (!locator || (step.to && !to) || (step.next && !next))
    return [leftOut(step, "no words tell its target from others")];

  const values = step.values ?? (step.value === undefined ? [] : [step.value]);
  if (secretOrigin || (values.some(Boolean) && isSecret(step, found, values))) {
    const isPassage = step.action === "select" && found?.node.role === "textbox";
    if (!found || isPassage || !/^(fill|type|select)$/.test(step.action))
      return [leftOut(step, "its value may be a secret")];
    const action = step.action === "type" ? "type" : "fill";
    return [secretStep(action, { ...locator, optional: step.optional }, found)];
  }
  const url = step.url && maskUrl(step.url);
  const isByPoint = locator.x !== undefined || step.toX !== undefined;
  const note = isByPoint ? "This step goes by a point, which moves with the layout." : undefined;
  return [{ step: { ...rest, ...locator, to, next, url }, note }];
}

/** The fields stay one step for as long as a label alone names each. */
function replayableFields(step: Step, find: Finder): ReplayableStep[] {
  const { dialog, promptText, timeoutMs, optional, format } = step;
  const steps: ReplayableStep[] = [];
  for (const [given, values] of fieldsOf(step)) {
    const found = find(given);
    const locator = reworded(given, found);
    if (!locator || !(found || optional))
      steps.push(leftOut(step, "no words tell one of its fields from others"));
    else if (values.some(Boolean) && isSecret(given, found, values))
      steps.push(
        found ? secretStep("fill", locator, found) : leftOut(step, "a value may be a secret"),
      );
    else if (locator.label === undefined) steps.push({ step: settingStep(locator, values) });
    else {
      const { label, within, nth } = locator;
      const last = steps.at(-1)?.step;
      if (last?.fields && last.within === within && last.nth === nth)
        last.fields.push([label, ...values] as never);
      else
        steps.push({ step: { action: "fill", fields: [[label, ...values]], within, nth } as Step });
    }
  }
  return steps.map((one) => ({
    ...one,
    step: one.step && {
      ...one.step,
      ...{ dialog, promptText, timeoutMs, optional },
      ...(one.step.action === "fill" && !one.secret && { format }),
    },
  }));
}

function settingStep(locator: Locator, values: string[]): Step {
  return values.length > 1
    ? { action: "select", ...locator, values }
    : { action: "fill", ...locator, value: values[0] };
}

/** A locator of words stays as it was given. So does a point on a canvas, a slider or in a text. */
function reworded(locator: Locator, found: Found | undefined): Locator | undefined {
  if (locator.x !== undefined) {
    const control = closest(found?.node, (at) => at.control);
    const isWhole = control?.name && !/^(slider|canvas|img|scroller)$/.test(control.role);
    return (found && isWhole && stableLocator(control, found.prefers)) || locator;
  }
  if (locator.ref === undefined && !isRef(locator.within ?? "")) return locator;
  return found && stableLocator(found.node, found.prefers);
}

function isSecret(locator: Locator, found: Found | undefined, values: string[]): boolean {
  // A draft is kept in a file, so no label excuses what may be a card's number.
  if (values.some(isCardNumber)) return true;
  const label = found?.node.name ?? locator.label ?? "";
  if (values.some((value) => findSecrets(`${label}:\n${value}`).length)) return true;
  if (!found) return namesSecret(wordingOf(locator) ?? "");
  const { node } = found;
  const isTyped = /^(textbox|spinbutton)$/.test(node.role);
  return (
    (isTyped && namesSecret(node.name ?? "")) ||
    findAll(node, (at) => hasState(at, "secret")).length > 0
  );
}

function secretStep(action: Action, locator: Locator, { node, origin }: Found): ReplayableStep {
  const field = (node.name || node.placeholder || "").slice(0, 100);
  return { step: { action, ...locator }, secret: { field, origin } };
}

export function leftOut({ action }: Step, reason: string): ReplayableStep {
  return { note: `The ${action} step is left out here: ${reason}.` };
}
