// Dates, times and colours, in an input or spread over spin buttons.

import type { DateParts, Unit } from "../../../content/tree/date-parts.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue, fieldNow } from "../../engine/field-values.ts";
import { pressKey } from "../../engine/input/input.ts";
import { parseKey } from "../../engine/input/keys.ts";
import { type Control, elementError } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { setRange } from "./slider.ts";

const EXAMPLES: Record<string, string> = {
  date: "2031-12-24",
  time: "18:30",
  "datetime-local": "2031-12-24T18:30",
  month: "2031-12",
  week: "2031-W52",
  color: "#ff8800",
};

export async function setPicker(batch: Batch, target: Control, given: string): Promise<void> {
  const { frame, id, node, field } = target;
  if (field.dateParts) return setDateParts(batch, target, given.trim());
  if (field.type === "range") return setRange(batch, target, given.trim());
  const value = await frame.call("sanitized", id, given.trim());
  // The browser turns a colour that it cannot read into black.
  const misread =
    field.type === "color"
      ? value === "#000000" && !/^(#0+|black)$/i.test(given)
      : !value && given !== "";
  if (misread)
    throw elementError("value_not_kept", node, `takes a value like ${EXAMPLES[field.type]}.`);
  batch.markSent();
  await frame.call("setValue", id, value).catch(ignoreFrameGone);
  recordFieldChange(batch, target, (later, now) => setPicker(later, now, field.value));
  const kept = value === given ? "as given" : "reformatted";
  await expectValue(batch, target, (now) => (now.value === value ? kept : "lost"));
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

/** An empty value may also lack nothing but that. */
function differsByPeriod(now = "", wanted = ""): boolean {
  const onClock = (value: string) => value.replace(/\d\d(?=:)/, (hour) => `${Number(hour) % 12}`);
  return !now || onClock(now) === onClock(wanted);
}

async function setDateParts(batch: Batch, target: Control, given: string) {
  const { frame, field } = target;
  const ends = field.dateParts ?? [];
  const values = given.split("/");
  const plans = ends.map((parts, index) => keysFor(parts, values[index] ?? ""));
  const example = ends.map(() => EXAMPLES[field.type]).join("/");
  if (given && (values.length !== ends.length || !plans.every(Boolean)))
    throw elementError("value_not_kept", target.node, `takes a value like ${example}.`);
  const wanted = plans.flatMap((plan) => plan?.value ?? []).join("/");
  const entries = ends.flatMap((parts, index) =>
    Object.entries(parts).map(([unit, id]) => ({ id, keys: plans[index]?.keys[unit as Unit] })),
  );
  for (const { id, keys } of entries) {
    await frame.call("focus", id);
    await frame.call("selectAll", id);
    for (const key of keys ?? ["Backspace"])
      await pressKey(batch, { frame, id: null }, parseKey(key));
  }
  // The letters are those of AM and PM, which a page in another language ignores.
  for (const [index, { period }] of given ? ends.entries() : []) {
    if (period === undefined) continue;
    for (let presses = 0; presses < 2; presses++) {
      const now = (await fieldNow(target))?.value.split("/")[index];
      if (now === plans[index]?.value || !differsByPeriod(now, plans[index]?.value)) break;
      await frame.call("focus", period);
      await pressKey(batch, { frame, id: null }, parseKey("ArrowUp"));
    }
  }
  const focused = await frame.call("focused");
  if (focused) await frame.call("blur", focused.id);
  recordFieldChange(batch, target, (later, now) => setDateParts(later, now, field.value));
  await expectValue(batch, target, ({ value }) => (value === wanted ? "as given" : "lost"));
}
