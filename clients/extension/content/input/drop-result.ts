// Where a dragged element should go, and whether it got there.

import type { Step } from "../../protocol/generated.ts";
import type { Point } from "../../protocol/tree.ts";
import { onDisconnect } from "../lib/connection.ts";
import { ancestry, centreOf, contains, kindOf, plainText } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { CELLS } from "../tree/roles.ts";
import { layoutBoxOf } from "./hit-test.ts";

type Position = NonNullable<Step["position"]>;

export interface DropResult {
  /** `unmoved` is no failure by itself: a drop may copy, open or link what was dragged. */
  at: "destination" | "elsewhere" | "unmoved" | "unknown";
  /** The item as it is now, and its ancestors inside its cell. Missing if it is not on show. */
  path?: number[];
  /** The title over it. */
  under?: number;
  isInPlace?: boolean;
  /** Given if only its position has changed, and not its place among the other elements. */
  centre?: Point;
}

const GRIDS = "table, [role=grid], [role=table]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend";
const TITLES = `${HEADINGS}, header, [class*=title i], [class*=head i]`;
const LISTS = "ul, ol, [role=list], [role=listbox]";
const MAX_WRAPPERS = 3;
// In heights of the title.
const ROOMY = 2.5;

interface Kinds {
  /** Of the source's ancestors. */
  sourceKinds: Set<string>;
  /** Of the nearest header over it, if a class tells that from other elements. */
  headerKind?: string;
}

interface Drag {
  source: () => Element | undefined;
  kinds: Kinds;
  /** The source and its ancestors, and its box, before the drag. */
  sourcePath: ReturnType<typeof stateOf>[];
  layoutBox: string;
  drop?: Drop;
}

interface Drop {
  destination: () => Element | undefined;
  position: Position;
  toList: boolean;
  toCell: boolean;
  /** The siblings of the destination and of its ancestors, when it was found. */
  neighbours: Set<Element>;
}

let drag: Drag | undefined;
onDisconnect(() => (drag = undefined));

const heightOf = (element: Element) => element.getBoundingClientRect().height;

const around = (at: Element) => [
  at.parentElement,
  at.previousElementSibling,
  at.nextElementSibling,
];
const stateOf = (element: Element) => ({ element, text: plainText(element), was: around(element) });

/** Call before the press. */
export function watchDrag(sourceId: number): void {
  const source = elementOf(sourceId);
  drag = {
    source: follow(source),
    kinds: kindsAround(source),
    sourcePath: ancestry(source).map(stateOf),
    layoutBox: String(layoutBoxOf(sourceId)),
  };
}

/** What to aim at in place of a destination that is only its title. */
export interface DropArea {
  list?: number;
  cell?: number;
}

export function watchDrop(toId: number, position: Position): DropArea {
  if (!drag) return {};
  const destination = elementOf(toId);
  const list = position === "inside" ? listUnder(destination, drag.kinds) : undefined;
  const cell = position === "inside" && !list ? cellFor(drag.source(), destination) : undefined;
  drag.drop = {
    destination: follow(destination),
    position,
    toList: !!list,
    toCell: !!cell,
    neighbours: new Set(
      ancestry(destination).flatMap((at) => [...(at.parentElement?.children ?? [])]),
    ),
  };
  return { list: list && idOf(list), cell: cell && idOf(cell) };
}

/** The destination's cell, in a grid whose cells have room for several items, as in a calendar. */
function cellFor(source: Element | undefined, destination: Element): Element | undefined {
  const [own, cell] = [source, destination].map((at) => at?.closest(CELLS));
  if (!source || !own || !cell || own.closest(GRIDS) !== cell.closest(GRIDS)) return undefined;
  const isRoomy = heightOf(own) > ROOMY * heightOf(source) && plainText(own) !== plainText(source);
  return isRoomy && !destination.closest("button, [role=button]") ? cell : undefined;
}

function kindsAround(source: Element): Kinds {
  const outer = ancestry(source).slice(1);
  const header = outer
    .map((at) => at.previousElementSibling)
    .find((before) => before?.querySelector(TITLES));
  return {
    sourceKinds: new Set(outer.map(kindOf)),
    headerKind: header?.classList.length ? kindOf(header) : undefined,
  };
}

/** The element, or the one that the page unmistakably drew in its place. */
function follow(element: Element): () => Element | undefined {
  const [kind, text] = [kindOf(element), plainText(element)];
  const alike = () =>
    [...document.getElementsByTagName(element.localName)].filter(
      (other) => kindOf(other) === kind && plainText(other) === text && other.checkVisibility(),
    );
  const others = alike().filter((other) => !contains(other, element) && !contains(element, other));
  return () => {
    if (element.isConnected) return element;
    const found = alike();
    const fresh = found.filter((at) => !others.includes(at));
    // A calendar draws an item that runs into the next row as two.
    const [firstCell] = others.length ? [] : fresh.map((at) => at.parentElement?.closest(CELLS));
    const pieces = firstCell ? fresh.filter((at) => firstCell.contains(at)) : fresh;
    const last = pieces.at(-1);
    // If the page drew its namesakes anew too, there is no telling which one it is.
    const isSure = others.every((other) => other.isConnected);
    return last && isSure && pieces.every((at) => at.contains(last)) ? last : undefined;
  };
}

/** A list by its markup, or by looking like one that the source is in. */
function listUnder(destination: Element, { sourceKinds, headerKind }: Kinds): Element | undefined {
  const wrappers = ancestry(destination).slice(0, MAX_WRAPPERS + 1);
  if (!wrappers.slice(0, 2).some((at) => at.matches(TITLES))) return undefined;
  for (const at of wrappers) {
    // This is a whole card or column, and what follows it is the next one.
    if (at !== destination && at.classList.length && sourceKinds.has(kindOf(at))) break;
    // A wrapper with room of its own is a drop zone, and what follows it is something else.
    const isZone = !at.matches(TITLES) && heightOf(at) > ROOMY * heightOf(destination);
    if (isZone && kindOf(at) !== headerKind) break;
    const parts = [];
    for (let next = at.nextElementSibling; next; next = next.nextElementSibling) {
      const isTitled = (next.textContent && at.matches(TITLES)) || next.querySelector(TITLES);
      if (kindOf(next) === kindOf(at) && isTitled) break;
      parts.push(next, ...next.querySelectorAll("*"));
    }
    const [tallest] = parts
      .filter((part) => part.matches(LISTS) || sourceKinds.has(kindOf(part)))
      .filter((part) => part.checkVisibility())
      .sort((one, other) => heightOf(other) - heightOf(one));
    if (tallest) return tallest;
  }
  return undefined;
}

/** `droppedAt` is where the pointer let go, once it has. */
export function dropResult(droppedAt?: Point): DropResult {
  const source = drag?.source();
  if (!drag || !source?.checkVisibility()) return { at: "unknown" };
  const at = drag.drop ? verdictOn(source, drag, drag.drop, droppedAt) : "unknown";
  const isInPlace = String(layoutBoxOf(idOf(source))) === drag.layoutBox;
  const { x, y } = centreOf(source.getBoundingClientRect());
  const slid = source === drag.sourcePath[0]?.element && !carriedPart(drag);
  const centre = slid && !isInPlace ? { x: Math.round(x), y: Math.round(y) } : undefined;
  const cell = source.parentElement?.closest(CELLS);
  const path = ancestry(source)
    .filter((part) => !contains(part, cell ?? document.body))
    .map(idOf);
  return { at, path, under: titleOver(source), isInPlace: isInPlace && !carriedPart(drag), centre };
}

/** The source, or the row or card around it, if that has new neighbours. */
function carriedPart({ sourcePath }: Drag): Element | undefined {
  return sourcePath.find(({ element, was }) => {
    const [parent, previous, next] = around(element).map((now, index) => now !== was[index]);
    return element.isConnected && (parent || (previous && next));
  })?.element;
}

function verdictOn(source: Element, drag: Drag, drop: Drop, droppedAt?: Point): DropResult["at"] {
  const { kinds, sourcePath } = drag;
  const { position, toList, toCell, neighbours } = drop;
  const destination = drop.destination();
  // A zone may be there only for as long as the drag.
  if (!destination?.checkVisibility()) return "unknown";
  const carried = carriedPart(drag);
  const byCell = toCell && verdictByCell(source, destination, carried);
  if (byCell) return byCell;
  if (position === "inside" && droppedAt && covers(source, droppedAt)) return "destination";
  if (toList) {
    const list = listUnder(destination, kinds);
    if (!list) return "unknown";
    if (contains(list, source)) return "destination";
    const wasCopied = !carried && plainText(list).includes(plainText(source));
    return wasCopied ? "unmoved" : "elsewhere";
  }
  if (contains(destination, source) || contains(source, destination)) return "destination";

  const common = ancestry(source).find((at) => contains(at, destination));
  const [ours, theirs] = [source, destination].map((element) =>
    ancestry(element).find((_, index, all) => all[index + 1] === common),
  );
  if (!common || !ours || !theirs) return "unknown";
  // Some lists move only an empty placeholder until the drop.
  const gap = position === "before" ? theirs.previousElementSibling : theirs.nextElementSibling;
  const isKeptFree = gap && !neighbours.has(gap) && !plainText(gap) && heightOf(gap) > 0;
  if (!droppedAt && position !== "inside" && isKeptFree) return "destination";
  const before = sourcePath.find(({ text }) => text === plainText(ours));
  const wasRedrawn = source !== sourcePath[0]?.element;
  // Two columns are side by side too, so what lies beside the destination has to be the item.
  const isItem = ours === carried || !!before;
  const shown = [...common.children].filter((child) => child.checkVisibility());
  const offset = shown.indexOf(ours) - shown.indexOf(theirs);
  const isBeside = { before: offset === -1, after: offset === 1, inside: Math.abs(offset) === 1 };
  const hasStayed = !carried && !wasRedrawn;
  // Having lain beside a zone all along is no sign of having got into it.
  if (hasStayed && droppedAt && position === "inside") return "unmoved";
  if (isItem && isBeside[position]) return "destination";
  if (hasStayed) return "unmoved";
  const joined = !sourcePath.some(({ element }) => element === common) && isInLine(source, theirs);
  return position === "inside" && joined ? "destination" : "elsewhere";
}

/** An item that spans several cells belongs to the one where it begins. */
function verdictByCell(source: Element, destination: Element, carried: Element | undefined) {
  const [cell, wanted] = [source, destination].map((at) => at.closest(CELLS));
  // In a row that was dragged whole, the cell has come along.
  if (!cell || !wanted || (carried && contains(carried, cell))) return undefined;
  if (cell === wanted) return "destination";
  return plainText(wanted).includes(plainText(source)) ? "unmoved" : "elsewhere";
}

function covers(element: Element, { x, y }: Point): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return x >= left && x <= right && y >= top && y <= bottom;
}

function isInLine(one: Element, other: Element): boolean {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return a.left < b.right && b.left < a.right;
}

function titleOver(element: Element): number | undefined {
  for (const at of ancestry(element)) {
    for (let other = at.previousElementSibling; other; other = other.previousElementSibling) {
      // A heading may be wrapped in a header. In an item of the same kind, it is that item's own.
      const heading = kindOf(other) === kindOf(at) ? null : other.querySelector(HEADINGS);
      if (heading || other.matches(TITLES)) return idOf(heading ?? other);
    }
  }
  return undefined;
}
