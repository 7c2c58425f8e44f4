// This folder turns a page's tree into the text that an agent reads, and finds the nodes that a
// target means. The first pass, here, flattens the tree into lines in reading order. The outline,
// deltas and queries pick from those lines, and paging cuts any view to a token budget.

import { withoutMarks } from "../../protocol/hidden-text.ts";
import { LANDMARK_ROLES, normalizeSpace, textOf } from "../../protocol/tree.ts";
import { clip } from "../privacy/clip.ts";
import { codeText, isCode } from "./code.ts";
import { describeControl, describeRegion, MAX_NAME_LENGTH, refTo } from "./describe.ts";
import { hintFor } from "./hints.ts";
import { findAll, groupRuns, isField, keyOf, type TreeNode } from "./nodes.ts";
import {
  hasOwnText,
  onlyHoldsControls,
  onlyWrapsItself,
  PrintedName,
  squeezed,
} from "./repeats.ts";
import { alignedTexts, isHeaderRow, picturesIn, rowOf, sortOf, tableOf, tickOf } from "./table.ts";

export interface Line {
  kind: "control" | "text" | "heading" | "region" | "image";
  node: TreeNode;
  /** All of the line but its ref. */
  body: string;
  /** The same for this line in a later tree of the same document. */
  key: string;
  /** The innermost region around it. */
  region?: Line;
  /** For a heading, and for a control that is all of a heading. */
  level?: number;
  /** The controls in a passage or a row, and for each of them that line. */
  controls?: Line[];
  parent?: Line;
  /** Show it with its row or section, because others have the same name. */
  needsContext?: boolean;
  /** It stands for all the controls of its name, and so needs no hint. */
  isSummary?: true;
  /** For the summary of a menu: the lines that it counts. */
  standsFor?: Line[];
}

/** A string is our own remark, or finished Markdown. */
export type Entry = Line | string;

const REGION_ROLES = new Set([
  ...LANDMARK_ROLES,
  "table",
  "alert",
  "frame",
  "scroller",
  "menu",
  "tablist",
  "tree",
  "progressbar",
]);
const MAX_ROW_LENGTH = 300;

/** Page text follows a `>`, so that it cannot pass for a control or for a remark of ours. */
export function formatEntry(entry: Entry, ref = refTo): string {
  if (typeof entry === "string") return entry;
  if (entry.kind === "text") return `> ${entry.body.replaceAll("\n", "\n> ")}`;
  const hint = entry.isSummary ? "" : hintFor(entry.node, entry.needsContext);
  return `${ref(entry.node)} ${entry.body}${entry.node.focused ? " [focused]" : ""}${hint}`;
}

export function linesOf(root: TreeNode): Line[] {
  const builder = new LineBuilder();
  builder.add(root);
  return withoutCaptions(builder.lines);
}

/** Drops a text that only names the field or the group which follows it. */
function withoutCaptions(lines: Line[]): Line[] {
  return lines.filter((line, at) => {
    const next = lines[at + 1];
    if (line.kind !== "text" || line.node.item || next?.node.name !== line.body) return true;
    return !!line.controls?.length || !(isField(next.node) || /group$/.test(next.node.role));
  });
}

export function regionsAround(line: Line): Line[] {
  return line.region ? [line.region, ...regionsAround(line.region)] : [];
}

/** The region at this place in `lines`, and all that is in it. */
export function regionAt(lines: Line[], start: number): Line[] {
  const isInside = (line?: Line) => !!line && isWithin(line, (at) => at === lines[start]?.node);
  let end = start;
  while (isInside(lines[end])) end++;
  return lines.slice(start, end);
}

export function roleAndName({ node }: Line): string {
  return `${node.role} ${node.name}`;
}

/** Whether controls of one name do different things. Links to one URL do not. */
export function areDistinct(duplicates: Line[]): boolean {
  const href = duplicates[0]?.node.href ?? "";
  const leadsSomewhere = /^(https?|mailto):.*[^#]$/.test(href);
  return (
    duplicates.length > 1 && (!leadsSomewhere || duplicates.some(({ node }) => node.href !== href))
  );
}

export function markDuplicateNames(lines: Line[]): Line[] {
  const controls = lines.filter((line) => line.kind === "control");
  const duplicates = new Set(
    [...Map.groupBy(controls, roleAndName).values()].filter(areDistinct).flat(),
  );
  return lines.map((line) => (duplicates.has(line) ? { ...line, needsContext: true } : line));
}

/** Whether the line is such a region, or in one. */
export function isWithin(line: Line, wanted: (region: TreeNode) => unknown): boolean {
  if (line.kind === "region" && wanted(line.node)) return true;
  return !!line.region && isWithin(line.region, wanted);
}

class LineBuilder {
  readonly lines: Line[] = [];
  private region: Line | undefined;
  /** Only for a grid that leaves columns undrawn. */
  private grid: { node: TreeNode; columns: number[] } | undefined;

  add(node: TreeNode): void {
    if (node.control) this.addControl(node);
    else if (node.role === "heading") this.addHeading(node);
    else if (isMedia(node)) this.addImage(node);
    else if (isRegion(node)) this.addRegion(node);
    else if (isOneRow(node)) this.addPassage(node, node.children ?? [], 0, " | ");
    else this.addContent(node);
  }

  private push(kind: Line["kind"], node: TreeNode, body: string, key = keyOf(node)): Line {
    const line = { kind, node, body, key, region: this.region };
    this.lines.push(line);
    return line;
  }

  private addControl(node: TreeNode): void {
    const { children = [], name = "" } = node;
    if (onlyHoldsControls(node)) return void this.addControlsIn(children);
    const text = textOf(children);
    const isLong = withoutMarks(text).length > MAX_NAME_LENGTH;
    const isNamedByText = name === text || squeezed(name).includes(squeezed(text));
    // A row that takes clicks is one line, like any other row.
    const isRow = isLong && isNamedByText && fitsOneLine(node);
    const body = describeControl(node, isRow ? MAX_ROW_LENGTH : MAX_NAME_LENGTH);
    const line = this.push("control", node, body);
    if (!children.length || onlyWrapsItself(node)) return;
    if (!isRow && (isLong || !isNamedByText) && !isField(node)) this.addContentAfterName(line);
    else line.controls = this.addControlsIn(children, line);
  }

  /** Without the words that the control's line has printed as its name. */
  private addContentAfterName(control: Line): void {
    const first = this.lines.length;
    this.addContent(control.node);
    const name = new PrintedName(clip(control.node.name ?? "", MAX_NAME_LENGTH));
    for (const line of this.lines.splice(first)) {
      if (line.kind === "heading" && name.takes(line.body.slice(3))) control.level ??= line.level;
      else if (line.kind !== "text") this.lines.push(line);
      else if (!name.takes(line.body))
        this.lines.push(Object.assign(line, { body: name.restOf(line.body) }));
      else for (const inner of line.controls ?? []) inner.parent = control;
    }
  }

  private addControlsIn(nodes: TreeNode[], parent?: Line): Line[] {
    const first = this.lines.length;
    const visit = (node: TreeNode): void => {
      if (node.control || node.role === "frame" || (!parent && isMedia(node))) this.add(node);
      else node.children?.forEach(visit);
    };
    nodes.forEach(visit);
    const added = this.lines.slice(first);
    for (const line of added) line.parent ??= parent;
    return added;
  }

  private addHeading(node: TreeNode): void {
    const children = node.children ?? [];
    const text = textOf(children);
    const level = node.level ?? 2;
    const line = hasOwnText(children)
      ? this.push("heading", node, `h${level} ${clip(text, 2 * MAX_NAME_LENGTH)}`)
      : undefined;
    const [control] = this.addControlsIn(children, line);
    const headingLine = line ?? control;
    if (headingLine) headingLine.level = level;
  }

  private addImage(node: TreeNode): void {
    if (node.name || node.role !== "img") this.push("image", node, describeRegion(node));
    if (node.children) this.addContent(node);
  }

  private addRegion(node: TreeNode): void {
    const { region, grid } = this;
    this.region = this.push("region", node, describeRegion(node));
    if (node.role === "table")
      this.grid = node.totalColumns ? { node, columns: tableOf(node).columns } : undefined;
    this.addContent(node);
    [this.region, this.grid] = [region, grid];
  }

  /** Inline neighbours make one passage, and each block gets lines of its own. */
  private addContent(node: TreeNode): void {
    const isInline = (at: TreeNode) =>
      at.inline && !/^(break|heading)$/.test(at.role) && !isRegion(at);
    let count = 0;
    for (const part of groupRuns(node.children ?? [], isInline)) {
      if (Array.isArray(part)) this.addPassage(node, part, count++, " ");
      else if (part.role !== "break") this.add(part);
    }
  }

  private addPassage(node: TreeNode, parts: TreeNode[], count: number, separator: string): void {
    // The controls in a header tell neither its order nor its gaps.
    const isTellingHeader =
      isHeaderRow(node) &&
      (!!this.grid || parts.some((cell) => !cell.control && sortOf(cell))) &&
      !!textOf(parts);
    if (!hasOwnText(parts) && !isTellingHeader) return void this.addControlsIn(parts);
    const text = node.role === "row" ? this.rowText(node) : passageText(parts, separator);
    const line = this.push("text", node, text, `${keyOf(node)}:${count}`);
    line.controls = this.addControlsIn(parts, line);
  }

  /** Empty cells keep their place, so that the columns line up with the header. */
  private rowText(row: TreeNode): string {
    const { grid } = this;
    const texts = grid
      ? alignedTexts(grid.node, grid.columns, rowOf(row), cellText)
      : (row.children ?? []).filter((at) => at.role !== "text" || at.name?.trim()).map(cellText);
    while (texts.at(-1) === "") texts.pop();
    const text = texts
      .map((cell) => cell && `${cell} `)
      .join("| ")
      .trimEnd();
    return row.states?.includes("selected") ? `[selected] ${text}` : text;
  }
}

function passageText(parts: TreeNode[], separator: string): string {
  const shown = parts.flatMap(withoutFields);
  if (!shown.every(isCode)) return textOf(shown, separator);
  return codeText(shown)
    .replace(/^\s*\n/, "")
    .trimEnd();
}

function isMedia({ role }: TreeNode): boolean {
  return /^(img|icon|canvas|video)$/.test(role);
}

function isRegion(node: TreeNode): boolean {
  if (node.role === "region" || /group$/.test(node.role)) return !!node.name || !!node.layer;
  return REGION_ROLES.has(node.role) || !!node.layer || !!node.totalRows;
}

/** A table row, or a short item or strip, reads best as one line. */
function isOneRow(node: TreeNode): boolean {
  if (node.role !== "row" && node.role !== "listitem" && !node.across && !node.item) return false;
  return fitsOneLine(node);
}

function fitsOneLine(node: TreeNode): boolean {
  let room = node.role === "row" ? Number.POSITIVE_INFINITY : MAX_ROW_LENGTH;
  const fits = (at: TreeNode): boolean => {
    room -= at.role === "text" ? (at.name?.length ?? 0) : 1;
    const isStructure =
      at.role === "heading" || at.role === "list" || at.role === "row" || isRegion(at);
    return room > 0 && !isStructure && (at.children?.every(fits) ?? true);
  };
  return node.children?.every(fits) ?? false;
}

/** Links are part of a sentence. Buttons, fields and their labels have lines of their own. */
function withoutFields(node: TreeNode): TreeNode[] {
  if (node.role === "text") return node.labels ? [] : [node];
  if (node.role === "icon")
    return [...(node.children ?? []), { ...node, role: "text", name: ` [${node.name}] ` }];
  if (node.role === "button" || isField(node)) return [{ ...node, children: undefined }];
  return [node.children ? { ...node, children: node.children.flatMap(withoutFields) } : node];
}

function cellText(cell: TreeNode): string {
  const [only, other] = cell.children ?? [];
  // Most cells of a long table are one text, which needs no copy of the cell.
  const isPlain = only?.role === "text" && !other && !only.labels && !only.spacing;
  if (isPlain && !cell.control && !cell.states) return normalizeSpace(only.name ?? "");
  if (cell.role === "columnheader") return (textOf([cell]) || picturesIn(cell)) + sortOf(cell);
  const text = passageText([cell], " ").replaceAll("\n", " ⏎ ");
  // A checkbox beside a text has a line of its own, which says more.
  const [toggle, another] = text ? [] : findAll(cell, tickOf);
  return (toggle && !another && tickOf(toggle)) || text || picturesIn(cell);
}
