// Tells a number that counts something, as in "3 left", from one that names a record: "Week 3".

import type { Piece } from "./pieces.ts";

const NUMBER = /\d(?:[\d.,]*\d)?/g;
const MAX_COUNTERS = 200;

export interface Evidence {
  /** What can be counted in the list, before and after the step. */
  tallies: [number, number][];
  /** The texts of this document whose number was seen to start from zero. It is added to. */
  counters: Set<string>;
  /** The text stands after the controls, where totals do. */
  isBelow: boolean;
  /** The step shows in its own row or control, and so did not only move on to the next record. */
  hasLeftMark: boolean;
  /** The numbers in the row of the step, such as its price. */
  amounts?: number[];
}

export function numbersIn(text: string): number[] {
  return (text.match(NUMBER) ?? []).map((number) => Number(number.replace(/\D/g, "")));
}

export function withoutNumbers(text: string): string {
  return text.replace(NUMBER, "0");
}

/** Whether the two differ only in counts. */
export function isRecount(old: Piece, now: Piece, evidence: Evidence): boolean {
  const { tallies, counters, isBelow, hasLeftMark, amounts = [] } = evidence;
  const bare = withoutNumbers(old.text);
  if (old.kind !== now.kind || old.state !== now.state || old.text === now.text) return false;
  if (bare !== withoutNumbers(now.text) || old.control?.href !== now.control?.href) return false;
  const after = numbersIn(now.text);
  return numbersIn(old.text).every((was, place) => {
    const [is = was, counter] = [after[place], `${place} ${bare}`];
    if (was === is || tallies.some(([from, to]) => from === was && to === is)) return true;
    if (old.kind === "heading") return false;
    if (was === 0 && counters.size < MAX_COUNTERS) counters.add(counter);
    if (counters.has(counter)) return true;
    // A step of one is also how a page moves on to its next record.
    const change = Math.abs(is - was);
    return isBelow && !old.control && change !== 1 && (hasLeftMark || amounts.includes(change));
  });
}

/** The sum of the rows' first numbers, of their second numbers, and so on. */
export function sumsOf(rows: string[]): number[] {
  const sums: number[] = [];
  for (const row of rows)
    for (const [place, number] of numbersIn(row).entries())
      sums[place] = (sums[place] ?? 0) + number;
  return sums;
}

/** Whether a row has the same words as before, and a quantity after them that moved by one. */
export function hasNewQuantity(old: Piece[], now: Piece[]): boolean {
  const hasWords = ({ text }: Piece) => /\p{L}/u.test(text);
  const name = old.findIndex((piece) => hasWords(piece) && piece.kind !== "control");
  const changes = old.flatMap((was, place) => {
    const is = now[place] ?? was;
    return was.text === is.text && was.state === is.state ? [] : [{ was, is, place }];
  });
  return (
    name >= 0 &&
    old.length === now.length &&
    changes.every(({ was, is, place }) => place > name && !hasWords(was) && !hasWords(is)) &&
    changes.some(({ was, is }) => Math.abs(Number(is.text) - Number(was.text)) === 1)
  );
}
