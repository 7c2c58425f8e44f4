// Takes lines for as long as the budget lasts.

import { formatEntry, type Line, regionsAround } from "../lines.ts";
import { refs } from "../refs.ts";
import { costWithin, prefixWithin } from "../tokens.ts";
import type { Replacements } from "./groups.ts";
import { type Menu, summaryOf } from "./menus.ts";

const PASSAGE_TOKENS = 45;
const MAX_NAMES = { whole: 30, cut: 10, outOfView: 3 };
const MAX_OWN_LINES = 12;

/** A line, and the form in which it is shown. */
type Pick = readonly [line: Line, shownAs: Line];

function lineCost(line: Line, limit: number): number {
  return costWithin(`\n${formatEntry(line, refs.sample)}`, limit);
}

export function fitsWhole(lines: Line[], budget: number): boolean {
  const fits = (costOf: typeof lineCost) => {
    let left = budget;
    return lines.every((line) => {
      left -= costOf(line, left);
      return left >= 0;
    });
  };
  // Hints are slow to work out, and most pages are too long without them.
  return fits(({ body }, limit) => costWithin(body, limit)) && fits(lineCost);
}

export class LinePicker {
  /** Each picked line, and the form in which it is shown. */
  readonly shown = new Map<Line, Line>();
  /** The lines that a menu's summary stands for. */
  readonly summarized = new Set<Line>();

  /** `saysPlace`: the regions that come with a line, so that its place is clear. */
  constructor(
    private left: number,
    private readonly replacements: Replacements,
    private readonly saysPlace: (region: Line) => boolean = () => true,
    private reserve = 0,
  ) {}

  /** What `pick` takes is paid for from the reserve first. */
  withReserve(pick: () => void): void {
    const { left } = this;
    this.left += this.reserve;
    pick();
    this.reserve = Math.max(0, this.left - left);
    this.left -= this.reserve;
  }

  /** The lines of an inner array are taken together or not at all. */
  take(lines: (Line | Line[])[], maxTokens: number): void {
    const floor = Math.max(0, this.left - maxTokens);
    for (const group of lines) if (!this.tryToTake(this.picksOf([group].flat()), floor)) return;
  }

  /** All of the lines or none. The reserve pays for what the budget cannot. */
  takeOrOverdraw(lines: Line[], maxTokens: number): void {
    this.tryToTake(this.picksOf(lines), Math.max(-this.reserve, this.left - maxTokens));
    this.reserve += Math.min(0, this.left);
    this.left = Math.max(0, this.left);
  }

  /** All of the lines, with no passage cut short, or none. */
  takeWhole(lines: Line[], maxTokens: number): void {
    const picks = lines.filter((line) => !this.shown.has(line)).map((line): Pick => [line, line]);
    this.tryToTake(picks, Math.max(0, this.left - maxTokens));
  }

  /** Each menu in its fullest form that fits. What is no link gets a line of its own, within `ownTokens`. */
  takeMenus(menus: Menu[], maxTokens: number, ownTokens = 0): void {
    const floor = Math.max(0, this.left - maxTokens);
    for (const menu of menus) {
      const members = menu.members.filter((line) => !this.shown.has(line));
      const hasLandmark = menu.anchor.kind === "region";
      const apart = members.filter(
        ({ node }) => node.inView && !node.unseen && !(hasLandmark && node.role === "link"),
      );
      const inView = members.some(({ node }) => node.inView);
      const most = members.length > MAX_NAMES.whole ? MAX_NAMES.cut : MAX_NAMES.whole;
      const takeAs = (own: Line[], maxNames: number) => {
        // Lines of their own must not cost another menu its names.
        const least = own.length ? Math.max(floor, this.left - ownTokens / menus.length) : floor;
        const named = members.filter(
          (line) => !own.some((each) => each === line || each === line.parent),
        );
        const summary: Pick[] = named.length
          ? [[menu.anchor, summaryOf(menu, named, maxNames)]]
          : [];
        const isTaken = this.tryToTake([...summary, ...this.picksOf(own)], least);
        if (isTaken) for (const line of named) this.summarized.add(line);
        return isTaken;
      };
      // Without a landmark, the summary would take the place of the first member's own line.
      const mayPart = hasLandmark ? apart.length <= MAX_OWN_LINES : apart.length === members.length;
      if (!hasLandmark && members[0] !== menu.anchor) continue;
      if (inView && ownTokens && mayPart && takeAs(apart, most)) continue;
      const sizes = inView ? [most, MAX_NAMES.cut, MAX_NAMES.outOfView] : [MAX_NAMES.outOfView];
      sizes.some((maxNames) => takeAs([], maxNames));
    }
  }

  private picksOf(lines: Line[]): Pick[] {
    return lines
      .filter((line) => !this.shown.has(line) && !this.summarized.has(line))
      .filter(({ parent }) => !parent || !this.summarized.has(parent))
      .filter((line) => this.replacements.get(line) !== null)
      .map((line) => [line, this.replacements.get(line) ?? shortened(line)]);
  }

  private tryToTake(picks: Pick[], floor: number): boolean {
    const regions = picks.flatMap(([line]) => regionsAround(line)).filter(this.saysPlace);
    const needed = new Map([...this.picksOf(regions), ...picks]);
    let cost = 0;
    for (const shownAs of needed.values()) {
      cost += lineCost(shownAs, this.left);
      if (this.left - cost < floor) return false;
    }
    this.left -= cost;
    for (const [line, shownAs] of needed) this.shown.set(line, shownAs);
    return true;
  }

  /** What of the line is not shown. */
  remainderOf(line: Line): Line | undefined {
    const shownAs = this.shown.get(line);
    if (!shownAs || shownAs.node !== line.node) return line;
    if (line.kind !== "text" || shownAs.body === line.body) return undefined;
    return { ...line, body: `…${line.body.slice(shownAs.body.length - 1).trimStart()}` };
  }
}

function shortened(line: Line): Line {
  if (line.kind !== "text") return line;
  const start = prefixWithin(line.body, PASSAGE_TOKENS);
  return start === line.body ? line : { ...line, body: `${start.trimEnd()}…` };
}
