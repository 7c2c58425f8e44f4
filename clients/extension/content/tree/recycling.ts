// A virtual list, or one keyed by position, recycles its elements to show other records. They then
// get new ids, so that an old ref can never act on the wrong record.

import { normalizeSpace, type PageNode, textOf } from "../../protocol/tree.ts";
import { ancestry } from "../lib/dom.ts";
import { findElement, renumber } from "../lib/element-ids.ts";
import { noteStepOn } from "./redraws.ts";

const MAX_PIECES = 40;
const LONG_LIST = 5;
const CLOCK = /^\d+:\d\d(:\d\d)?$/;

const lastSeen = new WeakMap<Element, string[]>();
const seenRows = new WeakSet<PageNode>();
let actedOn = new WeakSet<Element>();

/** A row may change in answer to our own step, and still be the same record. */
export function noteActedOn(element: Element): void {
  actedOn = new WeakSet(ancestry(element));
  noteStepOn(element);
}

interface Change {
  node: PageNode;
  element: Element;
  before: string[];
  now: string[];
}

export function renewRecycledRows(parent: PageNode): void {
  const changes: Change[] = [];
  const children = parent.children ?? [];
  for (const node of children) {
    // A row that was kept from the last tree is the very same node.
    if (node.item && seenRows.has(node)) continue;
    if (node.item) seenRows.add(node);
    const element = node.item && node.id !== undefined && findElement(node.id);
    const now = element && recordTextsOf(node, element, children.length > LONG_LIST);
    if (element && now) {
      const before = lastSeen.get(element);
      lastSeen.set(element, now);
      if (before && isReplaced(before, now)) changes.push({ node, element, before, now });
    }
    if (!node.item && showsAnotherRecord(node)) renew(node);
    if (node.children) renewRecycledRows(node);
  }
  const rowsBefore = rowsLastListed(parent, children);
  if (!changes.length) return;
  const listedBefore = new Set(rowsBefore.map((pieces) => pieces.join("\n")));
  const byFirstText = Map.groupBy(listedBefore, (row) => row.split("\n")[0]);
  const occurrences = Map.groupBy(rowsBefore.flat(), (piece) => piece);
  const isOwn = (piece: string) => /\p{L}/u.test(piece) && occurrences.get(piece)?.length === 1;
  for (const { node, element, before, now } of changes) {
    // An age such as "5 minutes" goes up in a row that keeps a text which no other row had.
    const keepsOwnText = now.some((piece) => before.includes(piece) && isOwn(piece));
    if (keepsOwnText && hasCountedUp(before, now)) continue;
    const tookOver = listedBefore.has(now.join("\n")) && /\p{L}/u.test(now.join(""));
    // With its first text unchanged and its own, a row has only been updated.
    const isKnown = before[0] === now[0] && byFirstText.get(now[0])?.length === 1;
    const recycled = actedOn.has(element)
      ? tookOver && (changes.length > 1 || countItems(children) < listedBefore.size)
      : tookOver || before[0] !== now[0] || (changes.length > 1 && !isKnown);
    if (recycled) renew(node);
  }
}

/** A detail pane whose heading and body were both replaced, by something done outside it. */
function showsAnotherRecord(pane: PageNode): boolean {
  const heading = pane.children?.find((child) => child.role === "heading");
  const element = heading && findElement(pane.id ?? 0);
  const pieces = element && element !== document.body && recordTextsOf(pane, element, false);
  if (!pieces) return false;
  const [before, now] = [lastSeen.get(element), [textOf([heading]), ...pieces]];
  lastSeen.set(element, now);
  if (!before || before[0] === now[0] || actedOn.has(element)) return false;
  return isReplaced(
    before.filter((piece) => piece !== before[0]),
    now.filter((piece) => piece !== now[0]),
  );
}

const lastListed = new WeakMap<Element, string[][]>();

/** Notes what the list holds now, and gives what it held at the last reading. */
function rowsLastListed(parent: PageNode, children: PageNode[]): string[][] {
  const rows = children.flatMap((node) => (node.item && findElement(node.id ?? 0)) || []);
  const list = rows[0] && (rows[0].parentElement ?? findElement(parent.id ?? 0));
  if (!list) return [];
  const before = lastListed.get(list) ?? [];
  const now = rows.map((row) => lastSeen.get(row) ?? []);
  lastListed.set(list, now);
  return before;
}

function countItems(nodes: PageNode[]): number {
  return nodes.filter((node) => node.item).length;
}

/** The texts that tell which record a row shows. None for a section of the page or of a form. */
function recordTextsOf(row: PageNode, element: Element, inLongList: boolean): string[] | undefined {
  const texts: string[] = [];
  const buttons: string[] = [];
  let isFormRow = false;
  const collect = (node: PageNode): void => {
    if (texts.length > MAX_PIECES) return;
    if (node.role === "button") {
      buttons.push(node.name ?? "");
    } else if (node.role === "text") {
      const text = normalizeSpace(node.name ?? "");
      if (text && !texts.length && node.labels && row.role === "block") {
        isFormRow = !findElement(node.labels)?.matches("[type=checkbox], [type=radio]");
      }
      if (text && !CLOCK.test(text)) texts.push(text);
    } else if (node.type !== "editable" && node.role !== "combobox") {
      node.children?.forEach(collect);
    }
  };
  collect(row);
  if (isFormRow || texts.length > MAX_PIECES) return undefined;
  const key = element.getAttribute("data-id") ?? element.getAttribute("data-key");
  // A button that relabels itself is still that button, unless a list is made of nothing else.
  return [...(key ? [key] : []), ...(texts.length || !inLongList ? texts : buttons)];
}

function hasCountedUp(before: string[], now: string[]): boolean {
  const next = (piece = "") => piece.replace(/\d+/, (number) => String(Number(number) + 1));
  return now.every((piece, index) => piece === before[index] || piece === next(before[index]));
}

/** Text that was only added, or only taken away, leaves the record the same. */
function isReplaced(before: string[], now: string[]): boolean {
  return (
    before.some((piece) => !now.includes(piece)) && now.some((piece) => !before.includes(piece))
  );
}

function renew(row: PageNode): void {
  const renewed = new Map<number, number>();
  const nodes = [row];
  for (const node of nodes) {
    if (node.id !== undefined) {
      const id = renewed.get(node.id) ?? (findElement(node.id) ? renumber(node.id) : node.id);
      renewed.set(node.id, id);
      node.id = id;
    }
    nodes.push(...(node.children ?? []));
  }
  for (const node of nodes) if (node.labels) node.labels = renewed.get(node.labels) ?? node.labels;
}
