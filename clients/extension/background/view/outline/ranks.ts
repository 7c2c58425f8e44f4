// What matters most on a page, in order. Shares keep one kind of line from crowding out the rest.

import { isWithin, type Line } from "../lines.ts";
import { isField, type TreeNode } from "../nodes.ts";
import { isPeripheral, peripheralRegionOf } from "./groups.ts";

/** A kind of line, and the share of the budget that it may take in its turn. */
type Rank = [wanted: (line: Line) => unknown, share: number];

const FIRST_ROWS = 4;
const FIRST_PASSAGES = 3;
const PASSAGE_CHARACTERS = 80;
const SMALL_PAGE_LINES = 60;

export function isUrgent(region: TreeNode): boolean {
  return region.role === "alert" || region.layer === "modal";
}

const inView = ({ node }: Line) => node.inView && !node.unseen;
const isInput = ({ kind, node }: Line) =>
  kind === "control" && node.role !== "link" && !node.unseen;
const isRow = ({ node }: Line) => node.role === "row";
const isPassage = (line: Line) =>
  line.kind === "text" && !line.node.item && line.body.length > PASSAGE_CHARACTERS;
// A link inside a passage is shown with it, and `text` can target it.
const standsAlone = ({ parent, node }: Line) =>
  !(parent && node.role === "link" && isPassage(parent));
const isContent = (line: Line) => line.kind !== "region" && standsAlone(line) && !line.node.unseen;

export function ranks(lines: Line[], hasModal: boolean): Rank[] {
  const titles = lines.filter((line) => line.level === 1);
  const title = titles.find((line) => !peripheralRegionOf(line)) ?? titles[0];
  const urgent = (line: Line) => isWithin(line, isUrgent);
  const first: Rank[] = [
    [(line) => urgent(line) && isInput(line) && inView(line), 0.5],
    [urgent, hasModal ? 1 : 0.25],
    [(line) => line.node.focused || line === title, 0.15],
  ];
  // Nothing behind a modal can be used.
  if (hasModal) return first;

  const hasMain = lines.some(({ node }) => node.role === "main");
  const isCentral = (line: Line) => !isWithin(line, isPeripheral);
  const isMain = (line: Line) =>
    isCentral(line) && (!hasMain || isWithin(line, ({ role }) => role === "main"));
  const leading = leadingLines(lines.slice(title ? lines.indexOf(title) : 0).filter(isMain));
  const isBrief = (line: Line) =>
    inView(line) && isContent(line) && !isPassage(line) && line.kind !== "image";
  const isSmallPage = lines.filter(isCentral).length < SMALL_PAGE_LINES;
  return [
    ...first,
    [(line) => isWithin(line, ({ layer }) => layer === "overlay") && standsAlone(line), 0.15],
    [(line) => inView(line) && isField(line.node), 0.3],
    [(line) => leading.has(line), 0.3],
    [isNotableRegion, 0.22],
    [(line) => isMain(line) && isBrief(line), 0.35],
    [(line) => isInput(line) && (isMain(line) || inView(line)), 0.2],
    [(line) => line.level && line.level <= 2 && isMain(line), 0.15],
    [(line) => isCentral(line) && isBrief(line), 0.2],
    [(line) => line.level && isCentral(line), 0.1],
    [(line) => isCentral(line) && isBrief(line), 1],
    [(line) => isInput(line) && isMain(line), 1],
    [(line) => isCentral(line) && inView(line) && isContent(line), 0.15],
    [(line) => isSmallPage && isCentral(line) && isContent(line), 1],
  ];
}

function isNotableRegion(line: Line): unknown {
  const { kind, node, region } = line;
  if (kind !== "region" || peripheralRegionOf(line)) return false;
  if (node.role === "frame" || node.role === "scroller") return node.inView;
  if (node.role === "table") return region?.node.role !== "table";
  return isPeripheral(node) || node.role === "main" || node.totalRows;
}

/** What the page is about: its first real passages, and the first rows of its first tables. */
function leadingLines(main: Line[]): Set<Line> {
  const passages = main.filter(isPassage).slice(0, FIRST_PASSAGES);
  const tables = [...Map.groupBy(main.filter(isRow), (line) => line.region).values()];
  const rows = tables
    .filter(([row], index) => row?.node.inView || (index === 0 && passages.length < FIRST_PASSAGES))
    .flatMap((table) => table.slice(0, FIRST_ROWS));
  return new Set([...passages, ...rows]);
}
