// Where a dragged element should go, and whether it got there.

import type { Step } from "../../protocol/generated.ts";
import type { Point } from "../../protocol/tree.ts";
import { onDisconnect } from "../lib/connection.ts";
import { ancestry, contains, kindOf, plainText } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";

type Position = NonNullable<Step["position"]>;

/** `unmoved` is no failure by itself: a drop may copy, open or link what was dragged. */
export type DropResult =
  { at: "destination" | "unmoved" | "unknown" } | { at: "elsewhere"; under?: number };

const TITLES =
  "h1, h2, h3, h4, h5, h6, [role=heading], legend, header, [class*=title i], [class*=head i]";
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
  destination: () => Element | undefined;
  position: Position;
  toList: boolean;
  kinds: Kinds;
  /** The siblings of the destination and of its ancestors, before the drag. */
  neighbours: Set<Element>;
  /** The source and its ancestors, before the drag. */
  sourcePath: ReturnType<typeof stateOf>[];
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

/** Returns the list to aim at, if the destination is the title of one. */
export function watchDrop(sourceId: number, toId: number, position: Position): number | undefined {
  const [source, destination] = [elementOf(sourceId), elementOf(toId)];
  const kinds = kindsAround(source);
  const list = position === "inside" ? listUnder(destination, kinds) : undefined;
  drag = {
    source: follow(source),
    destination: follow(destination),
    position,
    toList: !!list,
    kinds,
    neighbours: new Set(
      ancestry(destination).flatMap((at) => [...(at.parentElement?.children ?? [])]),
    ),
    sourcePath: ancestry(source).map(stateOf),
  };
  return list && idOf(list);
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
    const last = found.at(-1);
    return last && !others.length && found.every((at) => at.contains(last)) ? last : undefined;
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
  const [source, destination] = [drag?.source(), drag?.destination()];
  if (!drag || !source?.checkVisibility() || !destination) return { at: "unknown" };
  const { position, toList, kinds, neighbours, sourcePath } = drag;
  const carried = sourcePath.find(({ element, was }) => {
    const [parent, previous, next] = around(element).map((now, index) => now !== was[index]);
    return element.isConnected && (parent || (previous && next));
  })?.element;
  const elsewhere = { at: "elsewhere", under: titleOver(source) } as const;
  if (position === "inside" && droppedAt && covers(source, droppedAt)) return { at: "destination" };
  if (toList) {
    const list = listUnder(destination, kinds);
    if (!list) return { at: "unknown" };
    if (contains(list, source)) return { at: "destination" };
    const wasCopied = !carried && plainText(list).includes(plainText(source));
    return wasCopied ? { at: "unmoved" } : elsewhere;
  }
  if (contains(destination, source) || contains(source, destination)) return { at: "destination" };

  const common = ancestry(source).find((at) => contains(at, destination));
  const [ours, theirs] = [source, destination].map((element) =>
    ancestry(element).find((_, index, all) => all[index + 1] === common),
  );
  if (!common || !ours || !theirs) return { at: "unknown" };
  // Some lists move only an empty placeholder until the drop.
  const gap = position === "before" ? theirs.previousElementSibling : theirs.nextElementSibling;
  const isKeptFree = gap && !neighbours.has(gap) && !plainText(gap) && heightOf(gap) > 0;
  if (!droppedAt && position !== "inside" && isKeptFree) return { at: "destination" };
  const before = sourcePath.find(({ text }) => text === plainText(ours));
  const wasRedrawn = source !== sourcePath[0]?.element;
  // Two columns are side by side too, so what lies beside the destination has to be the item.
  const isItem = ours === carried || !!before;
  const shown = [...common.children].filter((child) => child.checkVisibility());
  const offset = shown.indexOf(ours) - shown.indexOf(theirs);
  const isBeside = { before: offset === -1, after: offset === 1, inside: Math.abs(offset) === 1 };
  if (isItem && isBeside[position]) return { at: "destination" };
  if (!carried && !wasRedrawn) return { at: "unmoved" };
  const joined = !sourcePath.some(({ element }) => element === common) && isInLine(source, theirs);
  return position === "inside" && joined ? { at: "destination" } : elsewhere;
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
      if (other.matches(TITLES)) return idOf(other);
    }
  }
  return undefined;
}
