// The parts of a drag that need the page: where to take hold of an item, how to let go of it
// without a click, and how its data gets into another frame.

import type { Point } from "../../protocol/tree.ts";
import { ListenerGroup, onDisconnect } from "../lib/connection.ts";
import { ancestry, contains, elementAt } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { suppressEvent } from "../lib/events.ts";
import { CELLS } from "../tree/roles.ts";
import { isFromPerson } from "./attribution.ts";

const listeners = new ListenerGroup();
let carried: DataTransfer | null = null;
let wasDropped = false;
/** The element that the browser is to pick up, until it has, and the press on it. */
let awaited: { item: Element; presses: Event[] } | undefined;
onDisconnect(endDrag);

/**
 * An item that spans several cells, as in a calendar, keeps its distance from the pointer. Held in
 * its first cell, it begins in the cell where it is dropped.
 */
export function gripOf(id: number, point: Point): Point {
  const item = elementOf(id);
  const cell = item.parentElement?.closest(CELLS)?.getBoundingClientRect();
  if (!cell || (point.x >= cell.left && point.x <= cell.right)) return point;
  const grip = { x: cell.left + cell.width / 2, y: point.y };
  const hit = elementAt(grip);
  return hit && contains(item, hit) ? grip : point;
}

/** Call in each frame that takes part, before the drag reaches it. */
export function beginDrag(sourceId?: number): void {
  const options = { capture: true, signal: listeners.restart() };
  const around = sourceId === undefined ? [] : ancestry(elementOf(sourceId));
  const item = around.find((at) => at.matches("[draggable=true]"));
  [carried, wasDropped, awaited] = [null, false, item && { item, presses: [] }];
  for (const type of ["pointerdown", "mousedown"])
    addEventListener(type, (event) => awaited?.presses.push(event), options);
  addEventListener("dragstart", noteStart, options);
  addEventListener("drop", () => (wasDropped = true), options);
}

function noteStart({ dataTransfer, target }: DragEvent): void {
  carried = dataTransfer;
  if (!awaited || !(target instanceof Element)) return;
  if (contains(target, awaited.item) || contains(awaited.item, target)) awaited = undefined;
}

/** The browser picks up what lies at the point of the press once the pointer moves, and not before. */
export function hasSlippedFrom(point: Point): boolean {
  // A page that cancels the press carries the item by itself.
  if (!awaited || awaited.presses.some((press) => press.defaultPrevented)) return false;
  const hit = elementAt(point);
  return !hit || !contains(awaited.item, hit);
}

/** A drag that is given up ends where it began, which the browser takes for a click. */
export function blockClick(): void {
  const block = (event: Event) => isFromPerson(event) || suppressEvent(event);
  addEventListener("click", block, { capture: true, signal: listeners.restart() });
}

/** Returns whether this frame took a drop. */
export function endDrag(): boolean {
  listeners.stop();
  [carried, awaited] = [null, undefined];
  return wasDropped;
}

/** The types and texts of a synthetic drag. */
export function draggedData(): [string, string][] {
  return [...(carried?.types ?? [])].map((type) => [type, carried?.getData(type) ?? ""]);
}
