// Counts the trusted input that arrived, so that a gesture can go on if the debugger is lost.

import { suppressEvent } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";

export type InputCounts = Record<"down" | "up" | "tap" | "key" | "text", number>;

const TRUSTED_INPUT = [
  ...["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "contextmenu"],
  ...["keydown", "keypress", "keyup", "beforeinput"],
];

let counts: InputCounts = { down: 0, up: 0, tap: 0, key: 0, text: 0 };
let isBlocked = false;

export function countInput(options: AddEventListenerOptions): void {
  counts = { down: 0, up: 0, tap: 0, key: 0, text: 0 };
  isBlocked = false;
  let isKeyDown = false;
  const note = (event: Event) => {
    if (!event.isTrusted || isFromPerson(event)) return;
    if (isBlocked) return suppressEvent(event);
    if (event.type === "pointerdown") counts.down++;
    if (event.type === "pointerup") counts.up++;
    if (event.type === "mousedown") counts.tap++;
    if (event.type === "keydown") counts.key++;
    if (event.type === "beforeinput" && !isKeyDown) counts.text++;
    if (event.type === "keydown" || event.type === "keyup") isKeyDown = event.type === "keydown";
  };
  for (const type of TRUSTED_INPUT) addEventListener(type, note, options);
}

/** Synthetic input takes over, so trusted input that is still on its way would come twice. */
export function blockTrustedInput(): InputCounts {
  isBlocked = true;
  return counts;
}
