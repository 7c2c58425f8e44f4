// `person/` lets the person and the agent share one document: its focus, its dialogs and the
// person's unsent input. This file ends the agent's turn as soon as the person types or clicks. The
// worker learns of that a moment later, so input that is already on its way is stopped here.

import { BridgeError } from "../../protocol/errors.ts";
import {
  isFromPerson,
  isLoneModifier,
  noteAgentActs,
  onPersonInput,
} from "../input/attribution.ts";
import { isFrame } from "../lib/dom.ts";
import { idOf } from "../lib/element-ids.ts";
import { suppressEvent } from "../lib/events.ts";
import { followPerson, personsField, saveCursor, watchFocus } from "./shared-focus.ts";

// A release gets through, so that the page is left with no button or key held down.
const STOPPED_EVENTS = [
  ...["pointerdown", "mousedown", "click", "dblclick", "contextmenu"],
  ...["keydown", "keypress", "beforeinput"],
];

export interface PersonState {
  /** When we began to listen, if somebody had typed or clicked here in the seconds before. */
  unheardAt?: number;
  hasCursor: boolean;
  /** The `<iframe>` that holds the person's cursor. */
  cursorFrame?: number;
}

let turn: "open" | "interrupted" | undefined;
let unheardAt: number | undefined;

export function watchInterruptions(signal: AbortSignal): void {
  turn = undefined;
  unheardAt = isActivated() ? Date.now() : undefined;
  watchFocus(signal);
  onPersonInput((event) => {
    if (turn && isLoneModifier(event)) return;
    if (turn) turn = "interrupted";
    followPerson(event);
  }, signal);
  const stopOurs = (event: Event) => {
    if (turn === "interrupted" && event.isTrusted && !isFromPerson(event)) suppressEvent(event);
  };
  for (const type of STOPPED_EVENTS) addEventListener(type, stopOurs, { capture: true, signal });
}

/** Somebody typed or clicked in the last few seconds, here or in a frame inside. */
export function isActivated(): boolean {
  return navigator.userActivation?.isActive ?? false;
}

/** `isLate`: the agent came into this document after its turn had begun. */
export function beginTurn(isLate: boolean): PersonState {
  turn = "open";
  saveCursor(isLate);
  const field = personsField();
  return {
    unheardAt: isActivated() ? unheardAt : undefined,
    hasCursor: !!field,
    cursorFrame: isFrame(field) ? idOf(field) : undefined,
  };
}

export function isAgentsTurn(): boolean {
  return turn === "open";
}

export function endTurn(): void {
  turn = undefined;
}

/** Call before the agent moves the focus, the selection or the scroll position, or sets a value. */
export function assertNotInterrupted(): void {
  if (turn === "interrupted")
    throw new BridgeError("interrupted_by_user", "The person is typing or clicking in this tab.");
  noteAgentActs();
}
