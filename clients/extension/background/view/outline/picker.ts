// Takes lines for as long as the budget lasts.

import { type Line, print, regionsAround } from "../lines.ts";
import { refs } from "../refs.ts";
import { costWithin, startWithin } from "../tokens.ts";
import type { Forms } from "./groups.ts";

const PASSAGE_TOKENS = 45;

function lineCost(line: Line, limit: number): number {
  return costWithin(`\n${print(line, refs.sample)}`, limit);
}

export function fitsWhole(lines: Line[], budget: number): boolean {
  let left = budget;
  return lines.every((line) => {
    left -= lineCost(line, left);
    return left >= 0;
  });
}

export class Picker {
  /** Each picked line, and the form in which it is shown. */
  readonly shown = new Map<Line, Line>();

  constructor(
    private left: number,
    private readonly forms: Forms,
  ) {}

  take(lines: Line[], most: number): void {
    const floor = Math.max(0, this.left - most);
    for (const line of lines) {
      if (this.shown.has(line) || this.forms.get(line) === null) continue;
      // A line comes with the regions around it, so that its place is clear.
      const needed = [line, ...regionsAround(line)]
        .filter((each) => !this.shown.has(each))
        .map((each) => [each, this.forms.get(each) ?? shortened(each)] as const);
      const cost = needed.reduce((sum, [, form]) => sum + lineCost(form, this.left), 0);
      if (this.left - cost < floor) return;
      this.left -= cost;
      for (const [each, form] of needed) this.shown.set(each, form);
    }
  }

  /** What of the line is not shown. */
  remainderOf(line: Line): Line | undefined {
    const form = this.shown.get(line);
    if (!form) return line;
    if (line.kind !== "text" || form.body === line.body) return undefined;
    return { ...line, body: `…${line.body.slice(form.body.length - 1).trimStart()}` };
  }
}

function shortened(line: Line): Line {
  if (line.kind !== "text") return line;
  const start = startWithin(line.body, PASSAGE_TOKENS);
  return start === line.body ? line : { ...line, body: `${start.trimEnd()}…` };
}
