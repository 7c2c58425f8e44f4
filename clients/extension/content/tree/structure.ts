// What there is to say of an element that is no control.

import type { PageNode } from "../../protocol/tree.ts";
import { statedRowCount } from "./lists.ts";
import { readable, statedName } from "./names.ts";
import { rangeValue } from "./states.ts";

export function describeStructure(element: Element, node: PageNode): void {
  if (node.role === "cell" || node.role === "columnheader") {
    const span = (element as HTMLTableCellElement).colSpan;
    if (span > 1) node.columnSpan = span;
    return;
  }
  const name = statedName(element);
  if (name) node.name = name;
  if (node.role === "heading") {
    node.level = Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2;
  } else if (node.role === "progressbar") {
    node.value = rangeValue(element);
  } else if (node.role === "table" || node.role === "list" || node.role === "tree") {
    node.totalRows = statedRowCount(element) ?? node.totalRows;
    if (element.localName === "ol") node.type = "ordered";
  } else if (element instanceof HTMLImageElement && element.currentSrc.startsWith("http")) {
    node.href = element.currentSrc;
  }
}

export function describeFrame(element: HTMLIFrameElement, node: PageNode): void {
  node.name ||= readable(element.title);
  node.href = element.src;
  node.frameIndex = Array.from({ length }, (_, index) => window[index]).indexOf(
    element.contentWindow ?? undefined,
  );
  delete node.inline;
}

/** Tables that only lay out a page have one column, or tables inside. */
export function isDataTable(children: PageNode[]): boolean {
  const rows = (nodes: PageNode[]): PageNode[] =>
    nodes.flatMap((node) => (node.role === "row" ? [node] : rows(node.children ?? [])));
  const nests = (node: PageNode): boolean =>
    node.role === "row" || node.role === "heading" || !!node.children?.some(nests);
  const sample = rows(children).slice(0, 10);
  if (sample[0]?.children?.every((cell) => cell.role === "columnheader")) return true;
  return (
    sample.some((row) => (row.children?.length ?? 0) > 1) &&
    !sample.some((row) => row.children?.some(nests))
  );
}
