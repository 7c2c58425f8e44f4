// Whether a text field still holds the text that it was given.

import type { Field } from "../../../content/fields/index.ts";
import { type DecimalMark, decimalMarkIn } from "../../../protocol/amounts.ts";
import { normalizeSpace } from "../../../protocol/tree.ts";
import type { Expectation } from "../../engine/batch/batch.ts";
import { compareText } from "../../engine/targets/compare-text.ts";
import { textAcrossBoxes, withoutSeparators } from "./boxes.ts";

/**
 * `text` went into the field that stood as `before`. `given` is what the agent wrote, and `mark`
 * is what the field was seen to put before decimals.
 */
export function textCheckFor(
  before: Field,
  text: string,
  given = text,
  mark?: DecimalMark,
): Expectation["check"] {
  const decimalMark = mark ?? (/^-?\d+$/.test(text) ? undefined : likelyMark(before));
  return (now) => {
    const { value, kind, type, boxes } = now;
    // Nobody could tell the agent how a password was changed.
    if (type === "password" && !boxes && !/^\d+$/.test(text))
      return value === text ? "as given" : "lost";
    const code = textAcrossBoxes(now);
    if (code && code !== value && compareText(withoutSeparators(text), code) !== "lost")
      return "reformatted";
    // A field for tags or recipients turns its text into a chip.
    if (!value && becameChips(text, before, now)) return "reformatted";
    if (!value && text && now.valueBehind && holdsEntries(now.valueBehind, text))
      return "reformatted";
    const shown = kind === "rich" && !text.endsWith("\n") ? value.replace(/\n+$/, "") : value;
    const verdict = compareText(text, shown, decimalMark);
    if ((type === "textarea" || now.mayBeCode) && isIndentedOtherwise(text, shown)) return "lost";
    const wasRewritten = text !== given.replaceAll("\r\n", "\n");
    return verdict === "as given" && wasRewritten ? "reformatted" : verdict;
  };
}

/** The same lines with other indents are another program. */
function isIndentedOtherwise(given: string, shown: string): boolean {
  const [one = [], other = []] = [given, shown].map(
    (text) => text.trim().match(/\n[ \t]*(?=\S)/g) ?? [],
  );
  return one.length === other.length && one.join() !== other.join();
}

/** What the field puts before decimals, by its old value, its placeholder or its language. */
export function likelyMark({ value, placeholder = "", language = "" }: Field): DecimalMark {
  const isLanguage = /^[a-z]{2,3}(-[a-z]{2})?$/i.test(language);
  const byLanguage = (0.5).toLocaleString(isLanguage ? [language, "en"] : "en");
  return decimalMarkIn(value) ?? decimalMarkIn(placeholder) ?? decimalMarkIn(byLanguage) ?? ".";
}

/** Whether the text, or each entry of it, now stands beside the field once more than before. */
function becameChips(text: string, before: Field, now: Field): boolean {
  const isNew = (entry: string) => {
    const wanted = normalizeSpace(entry).toLowerCase();
    const count = ({ textsBeside = [], chips }: Field) =>
      textsBeside.filter((other) => other.toLowerCase() === wanted).length +
      (chips?.values.filter((other) => entriesIn(other).includes(wanted)).length ?? 0);
    return count(now) > count(before);
  };
  const entries = text.split(/[,;\n]/).filter((entry) => entry.trim());
  if (!entries.length) return false;
  const added = (now.chips?.removable ?? 0) - (before.chips?.removable ?? 0);
  return isNew(text) || entries.every(isNew) || (added === entries.length && !now.invalid);
}

function holdsEntries(value: string, text: string): boolean {
  const held = entriesIn(value);
  return entriesIn(text).every((entry) => !entry || held.includes(entry));
}

/** Such as `Ann <ann@example.org>, Bob <bob@example.org>`, or the same as JSON. */
function entriesIn(value: string): string[] {
  return value
    .toLowerCase()
    .split(/[,;<>"()]/)
    .map(normalizeSpace);
}
