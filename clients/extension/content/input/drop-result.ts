// Where a dragged element should go, and whether it got there.

import type { Step } from "../../protocol/generated.ts";
import { type Point, squash } from "../../protocol/tree.ts";
import { holds, lineage } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";

type Position = NonNullable<Step["position"]>;

/** `unmoved` is no failure by itself: a drop may copy, open or link what was dragged. */
export type Landing =
  { at: "destination" | "unmoved" | "unknown" } | { at: "elsewhere"; under?: number };

const TITLES =
  "h1, h2, h3, h4, h5, h6, [role=heading], legend, header, [class*=title i], [class*=head i]";
const LISTS = "ul, ol, [role=list], [role=listbox]";
const DEEPEST_WRAPPING = 3;
// In heights of the title.
const ROOMY = 2.5;

interface Looks {
  /** Of everything around the source. */
  sourceLooks: Set<string>;
  /** Of the nearest header over it, if a class tells that from other elements. */
  headerLook?: string;
}

let drag:
  | {
      source: () => Element | undefined;
      destination: () => Element | undefined;
      position: Position;
      toList: boolean;
      looks: Looks;
      /** What lay beside the destination, and beside everything around it. */
      neighbours: Set<Element>;
      /** The source and everything around it, as they were. */
      trail: { element: Element; text: string; around: (Element | null)[] }[];
    }
  | undefined;

const textOf = (element: Element) => squash(element.textContent);
const lookOf = (element: Element) => `${element.localName} ${element.classList[0] ?? ""}`;
const heightOf = (element: Element) => element.getBoundingClientRect().height;
const around = (at: Element) => [
  at.parentElement,
  at.previousElementSibling,
  at.nextElementSibling,
];

/** Gives the list to aim at, if the destination is the title of one. */
export function watchDrop(sourceId: number, toId: number, position: Position): number | undefined {
  const [source, destination] = [elementOf(sourceId), elementOf(toId)];
  const looks = looksAround(source);
  const list = position === "inside" ? listUnder(destination, looks) : undefined;
  drag = {
    source: follow(source),
    destination: follow(destination),
    position,
    toList: !!list,
    looks,
    neighbours: new Set(
      lineage(destination).flatMap((at) => [...(at.parentElement?.children ?? [])]),
    ),
    trail: lineage(source).map((at) => ({ element: at, text: textOf(at), around: around(at) })),
  };
  return list && idOf(list);
}

function looksAround(source: Element): Looks {
  const outer = lineage(source).slice(1);
  const header = outer
    .map((at) => at.previousElementSibling)
    .find((before) => before?.querySelector(TITLES));
  return {
    sourceLooks: new Set(outer.map(lookOf)),
    headerLook: header?.classList.length ? lookOf(header) : undefined,
  };
}

/** The element, or the one that the page unmistakably drew in its place. */
function follow(element: Element): () => Element | undefined {
  const [look, text] = [lookOf(element), textOf(element)];
  const alike = () =>
    [...document.getElementsByTagName(element.localName)].filter(
      (other) => lookOf(other) === look && textOf(other) === text && other.checkVisibility(),
    );
  const others = alike().filter((other) => !holds(other, element) && !holds(element, other));
  return () => {
    if (element.isConnected) return element;
    const found = alike();
    const last = found.at(-1);
    return last && !others.length && found.every((at) => at.contains(last)) ? last : undefined;
  };
}

/** A list by its markup, or by looking like one that the source is in. */
function listUnder(destination: Element, { sourceLooks, headerLook }: Looks): Element | undefined {
  const wrappers = lineage(destination).slice(0, DEEPEST_WRAPPING + 1);
  if (!wrappers.slice(0, 2).some((at) => at.matches(TITLES))) return undefined;
  for (const at of wrappers) {
    // This is a whole card or column, and what follows it is the next one.
    if (at !== destination && at.classList.length && sourceLooks.has(lookOf(at))) break;
    // A wrapper with room of its own is a drop zone, and what follows it is something else.
    const isZone = !at.matches(TITLES) && heightOf(at) > ROOMY * heightOf(destination);
    if (isZone && lookOf(at) !== headerLook) break;
    const parts = [];
    for (let next = at.nextElementSibling; next; next = next.nextElementSibling) {
      if (lookOf(next) === lookOf(at) && next.textContent && at.matches(TITLES)) break;
      const isPeer = lookOf(next) === lookOf(at) && next.querySelector(TITLES);
      if (isPeer) break;
      parts.push(next, ...next.querySelectorAll("*"));
    }
    const [tallest] = parts
      .filter((part) => part.matches(LISTS) || sourceLooks.has(lookOf(part)))
      .filter((part) => part.checkVisibility())
      .sort((one, other) => heightOf(other) - heightOf(one));
    if (tallest) return tallest;
  }
  return undefined;
}

/** `droppedAt` is where the pointer let go, once it has. */
export function landing(droppedAt?: Point): Landing {
  const [source, destination] = [drag?.source(), drag?.destination()];
  if (!drag || !source?.checkVisibility() || !destination) return { at: "unknown" };
  const { position, toList, looks, neighbours, trail } = drag;
  const carried = trail.find(({ element, around: before }) => {
    const [parent, previous, next] = around(element).map((now, index) => now !== before[index]);
    return element.isConnected && (parent || (previous && next));
  })?.element;
  const elsewhere = { at: "elsewhere", under: titleOver(source) } as const;
  if (position === "inside" && droppedAt && covers(source, droppedAt)) return { at: "destination" };
  if (toList) {
    const list = listUnder(destination, looks);
    if (!list) return { at: "unknown" };
    if (holds(list, source)) return { at: "destination" };
    const wasCopied = !carried && textOf(list).includes(textOf(source));
    return wasCopied ? { at: "unmoved" } : elsewhere;
  }
  if (holds(destination, source) || holds(source, destination)) return { at: "destination" };

  const common = lineage(source).find((at) => holds(at, destination));
  const [ours, theirs] = [source, destination].map((element) =>
    lineage(element).find((_, index, all) => all[index + 1] === common),
  );
  if (!common || !ours || !theirs) return { at: "unknown" };
  // Some lists move only an empty placeholder until the drop.
  const gap = position === "before" ? theirs.previousElementSibling : theirs.nextElementSibling;
  const isKeptFree = gap && !neighbours.has(gap) && !textOf(gap) && heightOf(gap) > 0;
  if (!droppedAt && position !== "inside" && isKeptFree) return { at: "destination" };
  const before = trail.find(({ text }) => text === textOf(ours));
  const wasRedrawn = source !== trail[0]?.element;
  // Two columns are side by side too, so what lies beside the destination has to be the item.
  const isItem = ours === carried || !!before;
  const shown = [...common.children].filter((child) => child.checkVisibility());
  const offset = shown.indexOf(ours) - shown.indexOf(theirs);
  const isBeside = { before: offset === -1, after: offset === 1, inside: Math.abs(offset) === 1 };
  if (isItem && isBeside[position]) return { at: "destination" };
  if (!carried && !wasRedrawn) return { at: "unmoved" };
  const joined = !trail.some(({ element }) => element === common) && isInLine(source, theirs);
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
  for (const at of lineage(element)) {
    for (let other = at.previousElementSibling; other; other = other.previousElementSibling) {
      if (other.matches(TITLES)) return idOf(other);
    }
  }
  return undefined;
}
