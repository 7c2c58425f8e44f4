// The parts of a drag that need the page: where to take hold of an item, how to let go of it
// without a click, and how its data gets into another frame.

import type { Point } from "../../protocol/tree.ts";
import { ListenerGroup, onDisconnect } from "../lib/connection.ts";
import { contains, elementAt } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { suppressEvent } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";

const listeners = new ListenerGroup();
let carried: DataTransfer | null = null;
let wasDropped = false;
onDisconnect(() => (carried = null));

/**
 * An item that spans several cells, as in a calendar, keeps its distance from the pointer. Held in
 * its first cell, it begins in the cell where it is dropped.
 */
export function gripOf(id: number, point: Point): Point {
  const item = elementOf(id);
  const cell = item.parentElement?.closest("td, [role=gridcell]")?.getBoundingClientRect();
  if (!cell || (point.x >= cell.left && point.x <= cell.right)) return point;
  const grip = { x: cell.left + cell.width / 2, y: point.y };
  const hit = elementAt(grip);
  return hit && contains(item, hit) ? grip : point;
}

/** Call in each frame that takes part, before the drag reaches it. */
export function beginDrag(): void {
  const options = { capture: true, signal: listeners.restart() };
  [carried, wasDropped] = [null, false];
  addEventListener("dragstart", ({ dataTransfer }) => (carried = dataTransfer), options);
  addEventListener("drop", () => (wasDropped = true), options);
}

/** A drag that is given up ends where it began, which the browser takes for a click. */
export function blockClick(): void {
  const block = (event: Event) => isFromPerson(event) || suppressEvent(event);
  addEventListener("click", block, { capture: true, signal: listeners.restart() });
}

/** Returns whether this frame took a drop. */
export function endDrag(): boolean {
  listeners.stop();
  carried = null;
  return wasDropped;
}

/** The types and texts of a synthetic drag. */
export function draggedData(): [string, string][] {
  return [...(carried?.types ?? [])].map((type) => [type, carried?.getData(type) ?? ""]);
}
