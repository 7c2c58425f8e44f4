// Takes lines for as long as the budget lasts.

import { formatEntry, type Line, regionsAround } from "../lines.ts";
import { refs } from "../refs.ts";
import { costWithin, prefixWithin } from "../tokens.ts";
import type { Replacements } from "./groups.ts";

const PASSAGE_TOKENS = 45;

function lineCost(line: Line, limit: number): number {
  return costWithin(`\n${formatEntry(line, refs.sample)}`, limit);
}

export function fitsWhole(lines: Line[], budget: number): boolean {
  let left = budget;
  return lines.every((line) => {
    left -= lineCost(line, left);
    return left >= 0;
  });
}

export class LinePicker {
  /** Each picked line, and the form in which it is shown. */
  readonly shown = new Map<Line, Line>();

  constructor(
    private left: number,
    private readonly replacements: Replacements,
  ) {}

  take(lines: Line[], maxTokens: number): void {
    const floor = Math.max(0, this.left - maxTokens);
    for (const line of lines) {
      if (this.shown.has(line) || this.replacements.get(line) === null) continue;
      // A line comes with the regions around it, so that its place is clear.
      const needed = [line, ...regionsAround(line)]
        .filter((each) => !this.shown.has(each))
        .map((each) => [each, this.replacements.get(each) ?? shortened(each)] as const);
      const cost = needed.reduce((sum, [, shownAs]) => sum + lineCost(shownAs, this.left), 0);
      if (this.left - cost < floor) return;
      this.left -= cost;
      for (const [each, shownAs] of needed) this.shown.set(each, shownAs);
    }
  }

  /** What of the line is not shown. */
  remainderOf(line: Line): Line | undefined {
    const shownAs = this.shown.get(line);
    if (!shownAs) return line;
    if (line.kind !== "text" || shownAs.body === line.body) return undefined;
    return { ...line, body: `…${line.body.slice(shownAs.body.length - 1).trimStart()}` };
  }
}

function shortened(line: Line): Line {
  if (line.kind !== "text") return line;
  const start = prefixWithin(line.body, PASSAGE_TOKENS);
  return start === line.body ? line : { ...line, body: `${start.trimEnd()}…` };
}
