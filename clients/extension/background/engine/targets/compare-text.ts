// Whether the text that a field shows still says what it was given.

import type { DecimalMark } from "../../../protocol/amounts.ts";
import { saysTheSame } from "../../../protocol/same-value.ts";

export type TextMatch = "as given" | "reformatted" | "lost";

export function compareText(given: string, shown: string, mark?: DecimalMark): TextMatch {
  if (given === shown) return "as given";
  return saysTheSame(given, shown, mark) ? "reformatted" : "lost";
}

export function meansOn(value: string): boolean {
  return /^(true|yes|on|checked|1)$/i.test(value);
}
