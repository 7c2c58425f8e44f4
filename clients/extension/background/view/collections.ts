// The collections of a page: its tables, and its runs of cards or list items.

import { textOf } from "../../protocol/tree.ts";
import { closest, findAll, isField, type TreeNode } from "./nodes.ts";
import { cellText, isHeaderRow, tableOf } from "./table.ts";

export interface Candidate {
  node: TreeNode;
  rows: number;
  /** Roughly how much it has to say, drawn or not. */
  weight: number;
}

const SAMPLED_ROWS = 20;
// The rows of a list that is known to go on count this many times.
const UNDRAWN_FACTOR = 10;
const EVIDENT_FACTOR = 3;
const AROUND_THE_CONTENT =
  /^(navigation|banner|contentinfo|complementary|menu|menubar|tablist|toolbar)$/;
const TEXT_BREAK = "\u0000";

/** The rows of what is no table. Whatever stands between two of them counts too, but a heading. */
export function itemsOf(list: TreeNode): TreeNode[] {
  const children = (list.children ?? []).filter(({ role }) => role !== "text" && role !== "break");
  const shapeOf = (node?: TreeNode) => `${node?.role} ${node?.across} ${node?.children?.length}`;
  const isStriped = (node: TreeNode, at: number) =>
    (node.children?.length ?? 0) > 1 &&
    !node.inline &&
    [children[at - 1], children[at + 1]].some((other) => shapeOf(other) === shapeOf(node)) &&
    children.length > 3;
  const isRow = (node: TreeNode, at: number) => node.item || isStriped(node, at);
  const items = children.slice(children.findIndex(isRow), children.findLastIndex(isRow) + 1);
  return items
    .filter((item) => item.item || !isHeading(item))
    .flatMap((item) => membersOf(item) ?? [item]);
}

/** Also a box that holds nothing else. */
function isHeading({ role, children = [] }: TreeNode): boolean {
  return (
    role === "heading" || (role === "block" && children.length === 1 && children.every(isHeading))
  );
}

/** A shelf of cards, or a day's entries under its heading, is a group of rows. */
function membersOf({ role, children = [] }: TreeNode): TreeNode[] | undefined {
  if (role === "listitem" || role === "article") return undefined;
  const isCard = (node: TreeNode) =>
    node.role === "article" ||
    node.role === "listitem" ||
    (node.role !== "heading" && findAll(node, (at) => at.role === "heading").length === 1);
  const isShelf = children.every(isCard) && children.some(({ item }) => item);
  return isShelf ? children : undefined;
}

/** The separate texts of a card or a list item. */
export function piecesOf(item: TreeNode): string[] {
  const hasField = findAll(item, isField).length > 0;
  if (!hasField) return textOf([item], TEXT_BREAK).split(TEXT_BREAK);
  const isLine = isField(item) || !!item.children?.some(({ inline }) => inline);
  return (isLine ? [cellText(item)] : (item.children ?? []).flatMap(piecesOf)).filter(Boolean);
}

function candidateOf(node: TreeNode): Candidate | undefined {
  const isTable = node.role === "table";
  const rows = isTable
    ? tableOf(node).rows.flatMap((row) => (isHeaderRow(row.node) ? [] : row.node))
    : itemsOf(node);
  if (!isTable && rows.length < (node.role === "list" ? 1 : 2)) return undefined;
  const sample = rows.slice(0, SAMPLED_ROWS);
  const lengths = sample.map((row) => textOf([row]).length).sort((one, other) => one - other);
  // The columns or sections of a page are built alike too, but one holds a list or nearly all text.
  const usual = lengths[(lengths.length - 1) >> 1] ?? 0;
  const goesOn = closest(node, (at) => at.totalRows && (at === node || at.children?.length === 1));
  const stated = goesOn?.totalRows ?? 0;
  const count = stated < 0 ? rows.length * UNDRAWN_FACTOR : Math.max(stated, rows.length);
  return { node, rows: rows.length, weight: count * Math.sqrt(usual) * (isTable ? 2 : 1) };
}

/**
 * The heaviest first. What lies inside a row of another is a part of that row. With `maxChildren`,
 * only so many of each node's children are searched.
 */
export function collectionsIn(scope: TreeNode, maxChildren?: number): Candidate[] {
  const visit = (node: TreeNode): Candidate[] => {
    if (node !== scope && AROUND_THE_CONTENT.test(node.role)) return [];
    if (node.type === "editable" || node.role === "pre") return [];
    const own = candidateOf(node);
    if (node.role === "table") return own ? [own] : [];
    const inner = (node.children ?? []).slice(0, maxChildren).flatMap(visit);
    if (!own) return inner;
    if (!inner.length) return [own];
    const isLayout = inner.some((at) => at.node.role === "table" || at.weight > own.weight);
    const items = new Set(itemsOf(node).map((item) => closest(item, (at) => at.parent === node)));
    const beside = inner.filter((at) => !closest(at.node, (outer) => items.has(outer)));
    return isLayout ? inner : [own, ...beside];
  };
  return visit(scope).sort((one, other) => other.weight - one.weight);
}

/** The one that outweighs each of the others by far, if there is one. */
export function evidentAmong([first, second]: Candidate[]): TreeNode | undefined {
  return first && (!second || first.weight > second.weight * EVIDENT_FACTOR)
    ? first.node
    : undefined;
}

/** The table or the list that a cell, a row or a text in one belongs to. */
export function collectionAround(node: TreeNode, page: Candidate[]): TreeNode | undefined {
  return (
    closest(node, (at) => at.role === "table" || page.some((each) => each.node === at)) ??
    closest(node, (at) => at.item && at.parent && itemsOf(at.parent).length > 1)?.parent
  );
}
