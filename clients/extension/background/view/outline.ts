// The outline: the lines that the next decision needs, in passes. Group repeats, sum up the
// navigation, pick by rank within the budget, and count what is left out.

import { sampleRef } from "../page/refs.ts";
import { clip, counted } from "./clip.ts";
import { type Entry, type Line, markTwins, print, regionsAround, twinKey } from "./lines.ts";
import { closest, isField } from "./nodes.ts";
import type { View } from "./paging.ts";
import { costOf, startWithin } from "./tokens.ts";

const FEWEST_REPEATS = 4;
const FIRST_ROWS = 4;
const FIRST_PASSAGES = 3;
const PASSAGE_TOKENS = 45;
const SUMMARY_NAMES = 8;
const FOOTER_TOKENS = 40;
const SIDE_ROLES = new Set(["navigation", "banner", "contentinfo", "complementary"]);

/** A kind of line, and the share of the budget that it may take in its turn. */
type Rank = [wanted: (line: Line) => boolean, share: number];

export function outline(lines: Line[], budget: number): View {
  const urgent = urgentLines(lines);
  const inOrder = (shown: Line[]) => [
    ...shown.filter((line) => urgent.has(line)),
    ...shown.filter((line) => !urgent.has(line)),
  ];
  const modal = lines.findLast((line) => line.node.layer === "modal" && line.kind === "region");
  const repeats = groupRepeats(lines);
  if (!modal && !repeats.size && fitsWhole(lines, budget)) return { entries: inOrder(lines) };

  const summaries = summarizeSides(lines);
  const picker = new Picker(budget - FOOTER_TOKENS, (line) => {
    const twins = repeats.get(line);
    if (twins)
      return twins[0] === line
        ? { ...line, body: `${line.body} ×${twins.length} (pick one by within or query)` }
        : undefined;
    return summaries.get(line) ?? line;
  });
  for (const [wanted, share] of ranks(lines, urgent, modal))
    picker.take(lines.filter(wanted), share * budget);

  const shown = inOrder(lines.filter((line) => picker.shown.has(line))).map(
    (line) => picker.shown.get(line) as Line,
  );
  const rest = markTwins(lines.flatMap((line) => picker.remainderOf(line)));
  const first: Entry[] = rest.length ? [...shown, footer(rest, !!modal)] : shown;
  return { entries: [...first, ...rest], firstPage: first.length };
}

function lineCost(line: Line): number {
  return costOf(`\n${print(line, sampleRef)}`);
}

function fitsWhole(lines: Line[], budget: number): boolean {
  let left = budget;
  return lines.every((line) => {
    left -= line.body.length > left * 10 ? left + 1 : lineCost(line);
    return left >= 0;
  });
}

function isWithin(line: Line, wanted: (region: Line) => boolean): boolean {
  return (
    (line.kind === "region" && wanted(line)) || (!!line.region && isWithin(line.region, wanted))
  );
}

function urgentLines(lines: Line[]): Set<Line> {
  const isUrgent = ({ node }: Line) => node.role === "alert" || node.layer === "modal";
  return new Set(lines.filter((line) => isWithin(line, isUrgent)));
}

/** Buttons and links that repeat from row to row. The rows themselves stay apart. */
function groupRepeats(lines: Line[]): Map<Line, Line[]> {
  const controls = lines.filter((line) => line.kind === "control");
  const repeats = new Map<Line, Line[]>();
  for (const twins of Map.groupBy(controls, (line) =>
    isField(line.node) ? line.body : twinKey(line),
  ).values()) {
    if (twins.length < FEWEST_REPEATS || (twins.length < 3 * FEWEST_REPEATS && lines.length < 80))
      continue;
    const inViewFirst = [
      ...twins.filter(({ node }) => node.inView),
      ...twins.filter(({ node }) => !node.inView),
    ];
    for (const twin of twins) repeats.set(twin, inViewFirst);
  }
  return repeats;
}

function sideOf(line: Line): Line | undefined {
  return regionsAround(line).findLast((region) => SIDE_ROLES.has(region.node.role));
}

/** A header, footer, sidebar or menu becomes one line with its first links. */
function summarizeSides(lines: Line[]): Map<Line, Line> {
  const summaries = new Map<Line, Line>();
  for (const [side, links] of Map.groupBy(
    lines.filter(({ node }) => node.role === "link"),
    sideOf,
  )) {
    if (!side) continue;
    const onShow = links.filter(({ node }) => !node.unseen && node.name);
    const names = [...new Set(onShow.map(({ node }) => clip(node.name ?? "", 24)))].slice(
      0,
      side.node.inView ? SUMMARY_NAMES : 3,
    );
    const more = names.length < links.length ? ", …" : "";
    const listed = names.length ? `: ${names.join(", ")}${more}` : "";
    summaries.set(side, {
      ...side,
      body: `${side.body} (${counted(links.length, "link")}${listed})`,
    });
  }
  return summaries;
}

function ranks(lines: Line[], urgent: Set<Line>, modal: Line | undefined): Rank[] {
  const title =
    lines.find((line) => line.level === 1 && !sideOf(line)) ??
    lines.find((line) => line.level === 1);
  const isTitle = (line: Line) => line === title;
  const first: Rank[] = [
    [
      (line) =>
        urgent.has(line) && line.kind !== "text" && line.node.role !== "link" && !!line.node.inView,
      0.5,
    ],
    [(line) => urgent.has(line), modal ? 1 : 0.25],
    [(line) => !!line.node.focused || isTitle(line), 0.15],
  ];
  // Nothing behind a modal can be used.
  if (modal) return first;

  const hasMain = lines.some(({ node }) => node.role === "main");
  const isSide = (line: Line) => isWithin(line, ({ node }) => SIDE_ROLES.has(node.role));
  const isMain = (line: Line) =>
    !isSide(line) && (!hasMain || isWithin(line, ({ node }) => node.role === "main"));
  const inView = ({ node }: Line) => !!node.inView && !node.unseen;
  const isInput = ({ kind, node }: Line) =>
    kind === "control" && node.role !== "link" && !node.unseen;
  // A link inside a sentence is already on show, and `text` can target it.
  const standsAlone = (line: Line) =>
    !line.host || line.node.role !== "link" || line.host.body.length < 100;
  const isContent = (line: Line) =>
    inView(line) && standsAlone(line) && line.kind !== "image" && line.kind !== "region";
  const leading = leadingLines(lines.slice(title ? lines.indexOf(title) : 0).filter(isMain));
  const small = lines.length < 150;
  return [
    ...first,
    [
      (line) =>
        isWithin(line, ({ node }) => node.layer === "overlay") &&
        standsAlone(line) &&
        !line.node.unseen,
      0.15,
    ],
    [(line) => inView(line) && isInput(line) && isField(line.node), 0.3],
    [(line) => leading.has(line), 0.3],
    [
      (line) =>
        line.kind === "region" &&
        (SIDE_ROLES.has(line.node.role) ? !sideOf(line) : isNotable(line)),
      0.22,
    ],
    [(line) => isMain(line) && isContent(line), 0.35],
    [(line) => isInput(line) && (isMain(line) || inView(line)), 0.2],
    [(line) => !!line.level && line.level <= 2 && isMain(line), 0.15],
    [(line) => !isSide(line) && isContent(line), 0.2],
    [(line) => !!line.level && !isSide(line), 0.1],
    [(line) => !isSide(line) && inView(line) && line.kind !== "region" && standsAlone(line), 1],
    [(line) => isInput(line) && isMain(line), 1],
    [(line) => small && !line.node.unseen && (!isSide(line) || line.node.role !== "link"), 1],
  ];
}

function isNotable({ node }: Line): boolean {
  if (node.role === "frame" || node.role === "scroller") return !!node.inView;
  return (
    node.role === "main" ||
    !!node.totalRows ||
    (node.role === "table" && !closest(node.parent, (at) => at.role === "table"))
  );
}

/** What the page is about: its first real passages, and the first rows of its first tables. */
function leadingLines(main: Line[]): Set<Line> {
  const isRow = (line: Line) => line.node.role === "row";
  const passages = main
    .filter((line) => line.kind === "text" && !isRow(line) && line.body.length > 80)
    .slice(0, FIRST_PASSAGES);
  const tables = [...Map.groupBy(main.filter(isRow), (line) => line.region).values()];
  const rows = tables.filter(
    ([row], index) => row?.node.inView || (index === 0 && passages.length < FIRST_PASSAGES),
  );
  return new Set([...passages, ...rows.flatMap((table) => table.slice(0, FIRST_ROWS))]);
}

class Picker {
  /** Each picked line, and the form in which it is shown. */
  readonly shown = new Map<Line, Line>();
  private readonly cutAt = new Map<Line, number>();

  constructor(
    private left: number,
    private readonly formOf: (line: Line) => Line | undefined,
  ) {}

  take(lines: Line[], most: number): void {
    let allowed = most;
    for (const line of lines) {
      if (this.shown.has(line) || !this.formOf(line)) continue;
      // A line comes with the regions around it, so that its place is clear.
      const missing = [line, ...regionsAround(line)].filter((needed) => !this.shown.has(needed));
      const forms = missing.map((needed) => shorten(this.formOf(needed) ?? needed));
      const cost = forms.reduce((sum, form) => sum + lineCost(form), 0);
      if (cost > Math.min(allowed, this.left)) return;
      allowed -= cost;
      this.left -= cost;
      for (const [index, needed] of missing.entries()) this.shown.set(needed, forms[index] as Line);
      if (line.kind === "text" && forms[0]?.body !== line.body)
        this.cutAt.set(line, (forms[0]?.body.length ?? 1) - 1);
    }
  }

  remainderOf(line: Line): Line[] {
    const cutAt = this.cutAt.get(line);
    if (cutAt !== undefined) return [{ ...line, body: `…${line.body.slice(cutAt).trimStart()}` }];
    return this.shown.has(line) ? [] : [line];
  }
}

function shorten(line: Line): Line {
  if (line.kind !== "text") return line;
  const start = startWithin(line.body, PASSAGE_TOKENS);
  return start.length === line.body.length ? line : { ...line, body: `${start.trimEnd()}…` };
}

function footer(rest: Line[], behindModal: boolean): string {
  const nounOf = ({ kind, node }: Line) => {
    if (kind === "control")
      return isField(node) ? "field" : node.role === "link" ? "link" : "button";
    if (kind === "text") return node.role === "row" ? "row" : "passage";
    return kind === "heading" ? kind : "";
  };
  const counts = [...Map.groupBy(rest, nounOf)]
    .filter(([noun]) => noun)
    .map(([noun, all]) => counted(all.length, noun));
  return `${behindModal ? "Behind the modal or not shown" : "Not shown"}: ${counts.join(", ") || "images and regions"}. Use query, ref or cursor.`;
}
