// Whether a field holds the value that it was given.

import type { Field } from "../../content/fields.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { squash } from "../../protocol/tree.ts";
import { unlessGone } from "../page/frame.ts";
import { clip } from "../view/clip.ts";
import { mention } from "../view/describe.ts";
import { keyOf } from "../view/nodes.ts";
import type { Batch } from "./batch.ts";
import type { Target } from "./targets.ts";

export type Verdict = "as given" | "reformatted" | "lost";

export interface Expectation {
  step: number;
  target: Target;
  judge(field: Field): Verdict;
}

export function compareText(given: string, shown: string): Verdict {
  if (given === shown) return "as given";
  const [wanted, held] = [squash(given), squash(shown)];
  if (wanted.toLowerCase() === held.toLowerCase()) return "reformatted";
  if (!wanted || !held) return !wanted && !/[\p{L}1-9]/u.test(held) ? "reformatted" : "lost";
  if (
    /^-?\d+([.,]\d+)?$/.test(wanted) &&
    readingsOf(held).includes(Number(wanted.replace(",", ".")))
  )
    return "reformatted";
  // To drop a sign or a decimal point is to change the number.
  if (/^-\d|^\d+[.,]\d{1,2}$/.test(wanted) && !/\p{L}/u.test(wanted)) {
    return readingsOf(held).some((number) => readingsOf(wanted).includes(number))
      ? "reformatted"
      : "lost";
  }
  const hasLetters = /\p{L}/u.test(wanted);
  const core = (text: string) =>
    text.toLowerCase().replace(hasLetters ? /[\s\-_()]/g : /[^\p{L}\p{N}]/gu, "");
  // 1250 shown as 12.50 is another amount.
  if (/^\d+$/.test(wanted) && /^\D*\d[\d,]*[.,]\d{2}\D*$/.test(held)) return "lost";
  if (core(wanted) && core(wanted) === core(held)) return "reformatted";
  const afterCountryCode =
    held.startsWith("+") && core(wanted).length >= 7 && core(held).endsWith(core(wanted));
  return afterCountryCode && core(held).length - core(wanted).length <= 3 ? "reformatted" : "lost";
}

/** What an amount may mean, with a point or with a comma for decimals. */
function readingsOf(text: string): number[] {
  const [, sign, digits] = /^[^\d-]{0,4}(-?)[^\d-]{0,2}(\d[\d.,' ]*)[^\d]{0,4}$/.exec(text) ?? [];
  if (!digits) return [];
  const grouped = (separator: string, point: string) =>
    new RegExp(
      `^(\\d+|\\d{1,3}([${separator}' ]\\d{2,3})*[${separator}' ]\\d{3})([${point}]\\d*)?$`,
    ).test(digits.trim())
      ? [Number(sign + digits.replace(new RegExp(`[${separator}' ]`, "g"), "").replace(point, "."))]
      : [];
  return [...grouped(",", "."), ...grouped(".", ",")];
}

/** Checks now, and notes the field for another look once the page has settled. */
export async function expectValue(
  batch: Batch,
  target: Target,
  judge: Expectation["judge"],
): Promise<void> {
  const expectation = { step: batch.index, target, judge };
  batch.expectations = batch.expectations.filter(
    (other) => keyOfTarget(other.target) !== keyOfTarget(target),
  );
  await check(batch, expectation);
  batch.expectations.push(expectation);
}

/** A page may take a value back a moment later, or when another field changes. */
export async function recheckValues(batch: Batch): Promise<void> {
  const { expectations } = batch;
  batch.expectations = [];
  for (const expectation of expectations) await check(batch, expectation);
}

async function check(batch: Batch, { step, target, judge }: Expectation): Promise<void> {
  const field = await target.frame.call("inspectIfPresent", target.id).catch(unlessGone);
  // It left the page with the value, as a search box or an inline editor does.
  if (!field) return;
  const verdict = judge(field);
  if (verdict === "as given") batch.asGiven.add(keyOfTarget(target));
  else batch.asGiven.delete(keyOfTarget(target));
  if (verdict !== "lost") return;
  const state =
    field.kind === "toggle"
      ? field.checked
        ? "checked"
        : "not checked"
      : field.value && `showing "${clip(field.value, 100)}"`;
  const now = field.secret ? "" : ` It is ${state || "empty"}.`;
  const later = step < batch.index ? ` The steps up to ${batch.index} have run.` : "";
  throw new BridgeError(
    "value_not_kept",
    `The page did not keep the value of ${mention(target.node)}.${now}${later}`,
    { step },
  );
}

function keyOfTarget({ node, id }: Target): string {
  return keyOf({ ...node, id });
}
