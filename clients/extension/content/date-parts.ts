// A date that a page spreads over three spin buttons: one each for the year, month and day.

export interface DateParts<T> {
  year: T;
  month: T;
  day: T;
}

/** Those in a group, or beside the hidden input that carries the group's label and value. */
export function datePartsOf(field: Element): DateParts<Element> | undefined {
  const group = field.matches("input[aria-hidden=true]") ? field.parentElement : field;
  if (!group || (group === field && !field.matches("[role=group]"))) return undefined;
  const parts = [...group.querySelectorAll("[role=spinbutton]")];
  if (parts.length !== 3) return undefined;
  // Their names are in the page's language, but their ranges are the same everywhere.
  const upTo = (least: number, most: number) =>
    parts.find(({ ariaValueMax }) => Number(ariaValueMax) >= least && Number(ariaValueMax) <= most);
  const [year, month, day] = [upTo(1000, 9999), upTo(12, 12), upTo(28, 31)];
  return year && month && day ? { year, month, day } : undefined;
}

/** Empty unless every part is set. */
export function isoDateOf({ year, month, day }: DateParts<Element>): string {
  const numbers = [year, month, day].map((part) => part.ariaValueNow ?? "");
  if (!numbers.every(Number)) return "";
  return numbers.map((number, index) => number.padStart(index ? 2 : 4, "0")).join("-");
}
