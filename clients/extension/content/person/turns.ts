// Once the person types or clicks during the agent's turn, nothing more of the agent's reaches the
// page. The worker hears of it only a moment later, when its next input may be on its way.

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

/** The calls that move the focus, the selection or the scroll position, or that change a value. */
const INTRUSIVE_CALLS = new Set([
  ...["hitTest", "hitTestThroughFrame", "scrollToBox", "avoidAutoscroll", "revealMoreOptions"],
  ...["scrollIntoView", "scrollPage", "takeFocus", "focus", "blur"],
  ...["moveToEnd", "selectAll", "selectPassage", "dispatchPaste", "setValue", "chooseOptions"],
  ...["expectInput", "announceInput", "mouse", "key", "insertText", "startDrag", "finishDrag"],
  ...["setInputFiles", "dropFiles", "requestSubmit"],
]);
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

/** Call before each call of the worker's. */
export function admitCall(name: string): void {
  if (!INTRUSIVE_CALLS.has(name)) return;
  if (turn === "interrupted")
    throw new BridgeError("interrupted_by_user", "The person is typing or clicking in this tab.");
  noteAgentActs();
}
