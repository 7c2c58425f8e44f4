// What matters most on a page, in order. Shares keep one kind of line from crowding out the rest.

import { isWithin, type Line } from "../lines.ts";
import { isField, type TreeNode } from "../nodes.ts";
import { type Content, contentOf, faceOf, isPassage } from "./content.ts";
import type { LinePicker } from "./line-picker.ts";
import { isCentral, isInMain } from "./main-box.ts";
import { isPeripheral, type Menu, menusOf, peripheralRegionOf, popupMenusIn } from "./menus.ts";

const FIRST_ROWS = 4;
const FIRST_PASSAGES = 3;
// A small budget still has room for all the names in an app's navigation.
const MENU_TOKENS = 200;
const SMALL_PAGE_LINES = 60;

export function isUrgent(region: TreeNode): boolean {
  return region.role === "alert" || region.layer === "modal";
}

export function hasModal(lines: Line[]): boolean {
  return lines.some(({ node }) => node.layer === "modal");
}

export const inView = ({ node }: Line) => node.inView && !node.unseen;
const isInput = ({ kind, node }: Line) =>
  kind === "control" && node.role !== "link" && !node.unseen;
const isRow = ({ node }: Line) => node.role === "row";
// A link inside a passage is shown with it, and `text` can target it.
const standsAlone = ({ parent, node }: Line) =>
  !(parent && node.role === "link" && isPassage(parent));
const isContent = (line: Line) => line.kind !== "region" && standsAlone(line) && !line.node.unseen;

/** Takes the wanted lines, within this share of the budget. */
function taker(picker: LinePicker, lines: Line[], budget: number) {
  return (wanted: (line: Line) => unknown, share: number) =>
    picker.take(lines.filter(wanted), share * budget);
}

/** A modal, alerts, the focus and the title, and then what lies over the page. */
export function pickUrgent(picker: LinePicker, lines: Line[], budget: number, title?: Line): void {
  const take = taker(picker, lines, budget);
  const urgent = (line: Line) => isWithin(line, isUrgent);
  if (hasModal(lines)) picker.takeWhole(lines.filter(urgent), budget);
  take((line) => urgent(line) && isInput(line) && inView(line), 0.5);
  take(urgent, hasModal(lines) ? 1 : 0.25);
  take((line) => line.node.focused || line === title, 0.15);
  if (hasModal(lines)) return;
  take((line) => isWithin(line, ({ layer }) => layer === "overlay") && standsAlone(line), 0.15);
}

/** Where nothing else is on a page, its links are what it is for. */
export function menusAround(lines: Line[], { rows, fields, buttons, passages }: Content): Menu[] {
  const own = new Set([...rows.flat(), ...buttons, ...popupMenusIn(lines)]);
  const hasContent = own.size + fields.length + passages.length > 0;
  return menusOf(lines, (line) => !own.has(line) && (hasContent || !isCentral(line)));
}

export function pickOutline(picker: LinePicker, lines: Line[], budget: number): void {
  const titles = lines.filter((line) => line.level === 1);
  const title = titles.find((line) => !peripheralRegionOf(line)) ?? titles[0];
  pickUrgent(picker, lines, budget, title);
  // Nothing behind a modal can be used.
  if (hasModal(lines)) return;

  const take = taker(picker, withoutRowLinks(lines), budget);
  const content = contentOf(lines);
  const hasMain = lines.some(({ node }) => node.role === "main");
  const isMain = (line: Line) => isCentral(line) && (!hasMain || isInMain(line));
  const leading = leadingLines(lines.slice(title ? lines.indexOf(title) : 0).filter(isMain));
  const isBrief = (line: Line) =>
    inView(line) && isContent(line) && !isPassage(line) && line.kind !== "image";
  const isSmallPage = lines.filter(isCentral).length < SMALL_PAGE_LINES;
  const menus = Map.groupBy(menusAround(lines, content), ({ members }) => members.some(inView));
  const rowsInView = content.rows.filter((row) => row.some(inView)).map(faceOf);

  picker.take(popupMenusIn(lines), 0.6 * budget);
  take((line) => inView(line) && isField(line.node), 0.3);
  picker.take(content.buttons, 0.1 * budget);
  picker.takeMenus(
    menus.get(true) ?? [],
    Math.max(0.4 * budget, Math.min(MENU_TOKENS, 0.7 * budget)),
    0.45 * budget,
  );
  take((line) => leading.has(line), 0.3);
  picker.take(rowsInView.slice(0, FIRST_ROWS), 0.3 * budget);
  take(isNotableRegion, 0.15);
  const farLandmarks = menus.get(false)?.filter(({ anchor }) => anchor.kind === "region");
  picker.takeMenus(farLandmarks ?? [], 0.1 * budget);
  take((line) => isMain(line) && isBrief(line), 0.35);
  take((line) => isInput(line) && (isMain(line) || inView(line)), 0.2);
  take((line) => line.level && line.level <= 2 && isMain(line), 0.15);
  take((line) => isCentral(line) && isBrief(line), 0.2);
  take((line) => line.level && isCentral(line), 0.1);
  take((line) => isCentral(line) && isBrief(line), 1);
  take((line) => isInput(line) && isMain(line), 1);
  take((line) => isCentral(line) && inView(line) && isContent(line), 0.15);
  take((line) => isSmallPage && isCentral(line) && isContent(line), 1);
}

/** A link whose words are in its row's line, and in no other link, can be targeted by `text`. */
function withoutRowLinks(lines: Line[]): Line[] {
  const links = Map.groupBy(
    lines.filter(({ node }) => node.role === "link"),
    ({ node }) => node.name,
  );
  const isShownByRow = ({ node, parent }: Line) =>
    node.role === "link" &&
    !!parent?.node.item &&
    links.get(node.name)?.length === 1 &&
    parent.body.includes(node.name ?? "");
  return lines.filter((line) => !isShownByRow(line));
}

function isNotableRegion(line: Line): unknown {
  const { kind, node, region } = line;
  if (kind !== "region" || peripheralRegionOf(line)) return false;
  if (node.role === "frame" || node.role === "scroller") return node.inView;
  if (node.role === "table") return region?.node.role !== "table";
  return (isPeripheral(node) && node.inView) || node.role === "main" || node.totalRows;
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
