// Describes an element that is not a control, such as a heading, a table or a frame.

import type { PageNode } from "../../protocol/tree.ts";
import { frameIndexOf } from "../lib/platform.ts";
import { isCell, rowsIn } from "./grids.ts";
import { statedRowCount } from "./lists.ts";
import { pictureName, readable, statedName } from "./names.ts";
import { isDraggable } from "./roleless-controls.ts";
import { rangeValue } from "./states.ts";

const KEEPS_ITS_ROLE = new Set<string | undefined>(
  "row cell columnheader rowheader img canvas frame".split(" "),
);

/** `isRoleless`: only a handler, a cursor or `draggable` makes it a control. */
export function finalRole(
  element: Element,
  stated: string | undefined,
  { isRoleless, scrolls, inline }: { isRoleless: boolean; scrolls: boolean; inline: boolean },
  children: PageNode[],
): string | undefined {
  if (isRoleless && !KEEPS_ITS_ROLE.has(stated))
    return isDraggable(element) ? "draggable" : "clickable";
  if (stated && (stated !== "table" || isGrid(element) || isDataTable(children))) return stated;
  if (scrolls) return "scroller";
  return !inline && element.hasAttribute("aria-label") ? "group" : undefined;
}

export function describeStructure(element: Element, node: PageNode): void {
  if (isCell(node)) return;
  const name = /^(img|icon)$/.test(node.role) ? pictureName(element) : statedName(element);
  if (name) node.name = name;
  if (node.role === "heading") {
    node.level = Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2;
  } else if (node.role === "progressbar") {
    node.value = rangeValue(element);
  } else if (node.role === "list" || node.role === "tree") {
    node.totalRows = statedRowCount(element) ?? node.totalRows;
    if (element instanceof HTMLOListElement && !hasBullets(element))
      [node.type, node.start] = ["ordered", element.start];
  } else if (element instanceof HTMLImageElement && element.currentSrc.startsWith("http")) {
    node.href = element.currentSrc;
  }
}

/** Some editors keep a list of bullets in an `<ol>`. */
function hasBullets({ firstElementChild: item }: HTMLOListElement): boolean {
  if (!item) return false;
  const marker = item.getAttribute("data-list") ?? getComputedStyle(item).listStyleType;
  return /^(bullet|disc|circle|square)$/.test(marker);
}

export function describeFrame(element: HTMLIFrameElement, node: PageNode): void {
  node.name ||= readable(element.title);
  node.href = element instanceof HTMLObjectElement ? element.data : element.src;
  if (element.matches("embed, object")) node.type = "embed";
  node.frameIndex = element.contentWindow ? frameIndexOf(element.contentWindow, window) : -1;
  delete node.inline;
}

function isGrid(element: Element): boolean {
  return element.matches("[aria-rowcount], :not(table)[role$=grid]:has([role=row])");
}

/** Tables that only lay out a page have one column, or tables inside. */
function isDataTable(children: PageNode[]): boolean {
  const nests = (node: PageNode): boolean =>
    node.role === "row" || node.role === "heading" || !!node.children?.some(nests);
  const sample = rowsIn(children).slice(0, 10);
  if (sample[0]?.children?.every((cell) => cell.role === "columnheader")) return true;
  return (
    sample.some((row) => (row.children?.length ?? 0) > 1) &&
    !sample.some((row) => row.children?.some(nests))
  );
}
