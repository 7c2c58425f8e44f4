// A date or a time that a page spreads over spin buttons: one each for the year, month, hour and so on.

/** In the order to set them: the year and the month decide which days there are. */
const UNITS = ["year", "month", "day", "hour", "minute", "second", "period"] as const;

export type Unit = (typeof UNITS)[number];
export type DateParts<T> = Partial<Record<Unit, T>>;

/**
 * Those in a group, or beside the hidden input that carries the group's label and value. A range
 * has two sets of them.
 */
export function datePartsOf(field: Element): DateParts<Element>[] | undefined {
  const group = field.matches("input[aria-hidden=true]") ? field.parentElement : field;
  if (!group || (group === field && !field.matches("[role=group]"))) return undefined;
  const buttons = [...group.querySelectorAll("[role=spinbutton]")];
  const single = partsAmong(buttons);
  if (single) return [single];
  const half = buttons.length / 2;
  const [start, end] = [buttons.slice(0, half), buttons.slice(half)].map(partsAmong);
  return start && end ? [start, end] : undefined;
}

function partsAmong(buttons: Element[]): DateParts<Element> | undefined {
  const rest = [...buttons];
  // Their names are in the page's language, but their ranges are the same everywhere.
  const goesUpTo = (least: number, most: number) => (part: Element) =>
    Number(part.ariaValueMax) >= least && Number(part.ariaValueMax) <= most;
  const take = (index: number) => (index < 0 ? undefined : rest.splice(index, 1)[0]);
  const takeUpTo = (least: number, most: number) => take(rest.findIndex(goesUpTo(least, most)));
  // An hour may go up to 12, as a month does, but it stands before the minute.
  const hour = take(rest.findIndex(goesUpTo(59, 59)) - 1);
  const [minute, second] = [takeUpTo(59, 59), takeUpTo(59, 59)];
  const year = takeUpTo(1000, 9999);
  const [month, day] = year ? [takeUpTo(12, 12), takeUpTo(28, 31)] : [];
  const period = hour && goesUpTo(11, 12)(hour) ? take(0) : undefined;
  const isTime = hour && (period || goesUpTo(23, 24)(hour));
  const isWhole = (year ? month && day : isTime) && (!minute || isTime) && !rest.length;
  return isWhole ? { year, month, day, hour, minute, second, period } : undefined;
}

export function mapParts<T, U>(parts: DateParts<T>, change: (part: T) => U): DateParts<U> {
  return Object.fromEntries(
    UNITS.flatMap((unit) => (parts[unit] === undefined ? [] : [[unit, change(parts[unit])]])),
  );
}

/** As ISO has it, with a slash in a range. Empty unless every part is set. */
export function isoValueOf(ends: DateParts<Element>[]): string {
  const values = ends.map(isoDateOf);
  return values.every(Boolean) ? values.join("/") : "";
}

function isoDateOf({ period, ...parts }: DateParts<Element>): string {
  if (Object.values(parts).some((part) => part && !part.ariaValueNow)) return "";
  const numbers = mapParts(parts, (part) => Number(part.ariaValueNow));
  if (numbers.year !== undefined && !(numbers.year && numbers.month && numbers.day)) return "";
  if (period) numbers.hour = ((numbers.hour ?? 0) % 12) + (isAfternoon(period) ? 12 : 0);
  const { year, month, day, hour, minute, second } = mapParts(numbers, (number) =>
    String(number).padStart(2, "0"),
  );
  const date = year && `${year.padStart(4, "0")}-${month}-${day}`;
  const time = [hour, minute, second].filter(Boolean).join(":");
  return [date, time].filter(Boolean).join("T");
}

function isAfternoon(period: Element): boolean {
  if (period.ariaValueNow) return Number(period.ariaValueNow) > 0;
  const bare = (text = "") => text.toLowerCase().replace(/[^\p{L}]/gu, "");
  const stated =
    period
      .closest("[lang]")
      ?.getAttribute("lang")
      ?.match(/^[a-z]{2,3}\b/i) ?? [];
  return [...stated, ...navigator.languages, "en"].some((locale) => {
    const format = new Intl.DateTimeFormat(locale, { hour: "numeric", hour12: true });
    const parts = format.formatToParts(new Date(2000, 0, 1, 15));
    return bare(parts.find(({ type }) => type === "dayPeriod")?.value) === bare(period.textContent);
  });
}
