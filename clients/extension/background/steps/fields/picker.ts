// Dates, times, colours, ranges, and sliders made of ARIA.

import type { Field } from "../../../content/fields/index.ts";
import type { DateParts, Unit } from "../../../content/tree/date-parts.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { awaitField, expectValue } from "../../engine/field-values.ts";
import { sendGesture } from "../../engine/input/input.ts";
import { parseKey } from "../../engine/input/keys.ts";
import type { Target } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { clip } from "../../privacy/clip.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { describeBriefly } from "../../view/describe.ts";

const EXAMPLES: Record<string, string> = {
  date: "2031-12-24",
  time: "18:30",
  "datetime-local": "2031-12-24T18:30",
  month: "2031-12",
  week: "2031-W52",
  color: "#ff8800",
};
const MAX_KEY_PRESSES = 1000;

export async function setPicker(
  batch: Batch,
  target: Target,
  field: Field,
  given: string,
): Promise<void> {
  if (field.dateParts) return setDateParts(batch, target, field, given.trim());
  const { frame, id, node } = target;
  const value = await frame.call("sanitized", id, given.trim());
  if (field.type === "range" && (!given.trim() || Number(value) !== Number(given))) {
    throw new BridgeError(
      "value_not_kept",
      `${describeBriefly(node)} cannot stand at ${clip(given, 20)}. The nearest is ${value}.`,
    );
  }
  // The browser turns a colour that it cannot read into black.
  const misread =
    field.type === "color"
      ? value === "#000000" && !/^(#0+|black)$/i.test(given)
      : !value && given !== "";
  if (misread)
    throw new BridgeError(
      "value_not_kept",
      `${describeBriefly(node)} takes a value like ${EXAMPLES[field.type]}.`,
    );
  batch.markSent();
  await frame.call("setValue", id, value).catch(ignoreFrameGone);
  recordFieldChange(batch, target, (later, now) =>
    setPicker(later, { ...target, id: now.id }, now, field.value),
  );
  const exact = value === given;
  await expectValue(batch, target, (now) =>
    now.value !== value ? "lost" : exact ? "as given" : "reformatted",
  );
}

/** What to type into each part, and the value that they then make. */
function keysFor(parts: DateParts<number>, given: string) {
  const found =
    /^(?:(\d{4})-(\d\d)-(\d\d))?[T ]?(?:([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?)?$/.exec(given);
  const [, year, month, day, hour, minute, second = "00"] = found ?? [];
  const date = year && `${year}-${month}-${day}`;
  const fits = !year === !parts.year && !hour === !parts.hour && (parts.second || second === "00");
  if (!fits || (date && !new Date(date).toJSON()?.startsWith(date))) return undefined;
  const time = hour && `${hour}:${minute}${parts.second ? `:${second}` : ""}`;
  const keys: DateParts<string> = { year, month, day, hour, minute, second };
  if (parts.period) {
    keys.hour = String(Number(hour) % 12 || 12).padStart(2, "0");
    keys.period = Number(hour) < 12 ? "a" : "p";
  }
  return { keys, value: [date, time].filter(Boolean).join("T") };
}

async function setDateParts(batch: Batch, target: Target, field: Field, given: string) {
  const { frame } = target;
  const ends = field.dateParts ?? [];
  const values = given.split("/");
  const plans = ends.map((parts, index) => keysFor(parts, values[index] ?? ""));
  if (given && (values.length !== ends.length || !plans.every(Boolean)))
    throw new BridgeError(
      "value_not_kept",
      `${describeBriefly(target.node)} takes a value like ${ends.map(() => EXAMPLES[field.type]).join("/")}.`,
    );
  const wanted = plans.flatMap((plan) => plan?.value ?? []).join("/");
  const entries = ends.flatMap((parts, index) =>
    Object.entries(parts).map(([unit, id]) => ({ id, keys: plans[index]?.keys[unit as Unit] })),
  );
  for (const { id, keys } of entries) {
    await frame.call("focus", id);
    await frame.call("selectAll", id);
    for (const key of keys ?? ["Backspace"])
      await sendGesture(batch, { frame, id: null }, "keydown", (input) =>
        input.key(frame, parseKey(key)),
      );
  }
  const focused = await frame.call("focused");
  if (focused) await frame.call("blur", focused.id);
  recordFieldChange(batch, target, (later, now) =>
    setDateParts(later, { ...target, id: now.id }, now, field.value),
  );
  await expectValue(batch, target, ({ value }) => (value === wanted ? "as given" : "lost"));
}

/** Steps it with the keyboard, which every such slider has to support. */
export async function setSlider(
  batch: Batch,
  target: Target,
  field: Field,
  given: string,
): Promise<void> {
  const { frame, id } = target;
  const wanted = Number(given);
  if (!given.trim() || Number.isNaN(wanted))
    throw new BridgeError("invalid_tool_input", `${describeBriefly(target.node)} takes a number.`);
  const { min = wanted, max = wanted } = field.range ?? {};
  if (wanted < min || wanted > max)
    throw new BridgeError(
      "value_not_kept",
      `${describeBriefly(target.node)} goes from ${min} to ${max}.`,
    );
  await frame.call("focus", id);
  recordFieldChange(batch, target, (later, now) =>
    setSlider(later, { ...target, id: now.id }, now, field.value),
  );
  const end = Date.now() + batch.timeoutMs * 2;
  let now = Number(field.value);
  // Long strides until one overshoots, then single steps until one does.
  for (const [up, down] of [
    ["PageUp", "PageDown"],
    ["ArrowUp", "ArrowDown"],
    ["ArrowRight", "ArrowLeft"],
  ] as const) {
    const side = Math.sign(wanted - now);
    for (
      let presses = 0;
      side && Math.sign(wanted - now) === side && presses < MAX_KEY_PRESSES && Date.now() < end;
      presses++
    ) {
      const before = now;
      await sendGesture(batch, target, "keydown", (input) =>
        input.key(frame, parseKey(side > 0 ? up : down)),
      );
      await awaitField(target, ({ value }) => {
        now = Number(value);
        return now !== before;
      });
      if (Math.sign(now - before) !== side) break;
    }
  }
  await expectValue(batch, target, ({ value }) => (Number(value) === wanted ? "as given" : "lost"));
}
