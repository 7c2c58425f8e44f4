// Counts our trusted input, so that a gesture whose debugger was lost goes on where it broke off.

import { holdBack } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";

export type Arrivals = Record<"down" | "up" | "tap" | "key" | "text", number>;

const TRUSTED_INPUT = [
  ...["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "contextmenu"],
  ...["keydown", "keypress", "keyup", "beforeinput"],
];

let arrivals: Arrivals = { down: 0, up: 0, tap: 0, key: 0, text: 0 };
let isTakenOver = false;

let moves = 0;

export function watchMoves(signal: AbortSignal): void {
  const count = (event: Event) => isFromPerson(event) || moves++;
  addEventListener("pointermove", count, { capture: true, passive: true, signal });
}

/** How often our pointer has moved in this document since the last call. */
export function takeMoves(): number {
  const count = moves;
  moves = 0;
  return count;
}

export function countArrivals(options: AddEventListenerOptions): void {
  arrivals = { down: 0, up: 0, tap: 0, key: 0, text: 0 };
  isTakenOver = false;
  let isKeyDown = false;
  const note = (event: Event) => {
    if (!event.isTrusted || isFromPerson(event)) return;
    if (isTakenOver) return holdBack(event);
    if (event.type === "pointerdown") arrivals.down++;
    if (event.type === "pointerup") arrivals.up++;
    if (event.type === "mousedown") arrivals.tap++;
    if (event.type === "keydown") arrivals.key++;
    if (event.type === "beforeinput" && !isKeyDown) arrivals.text++;
    if (event.type === "keydown" || event.type === "keyup") isKeyDown = event.type === "keydown";
  };
  for (const type of TRUSTED_INPUT) addEventListener(type, note, options);
}

/** From now on our trusted input is held back: what is still on its way would come twice. */
export function takeOver(): Arrivals {
  isTakenOver = true;
  return arrivals;
}
