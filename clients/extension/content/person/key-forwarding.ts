// Forwards a key of the person's that the browser sent to the element that the agent had focused.
// See test_keys_during_a_step_go_to_their_cursor.

import type { Keystroke, Modifier } from "../../protocol/input.ts";
import { asPerson } from "../input/attribution.ts";
import { key } from "../input/synthetic.ts";
import { focusedElement } from "../lib/dom.ts";
import { suppressEvent } from "../lib/events.ts";

const CARET_MOVES: Record<string, [direction: string, granularity: string]> = {
  ArrowLeft: ["left", "character"],
  ArrowRight: ["right", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};
// The browser carries these out on the element that the key went down on.
const ACTS_ON_TARGET = /^(Backspace|Delete|Tab|Arrow.+|Home|End|Page.+)$/;

/** Nothing for a shortcut, which may be the browser's own, or for a key of an input method. */
export function strokeOf(event: KeyboardEvent): Keystroke | undefined {
  const { key: name, code, keyCode, ctrlKey, metaKey, altKey, shiftKey } = event;
  const isShortcut = (ctrlKey || metaKey || altKey) && !event.getModifierState("AltGraph");
  const text = name === "Enter" ? "\r" : [...name].length === 1 ? name : undefined;
  if (isShortcut || !(text || ACTS_ON_TARGET.test(name))) return undefined;
  const modifiers: Modifier[] = shiftKey ? ["Shift"] : [];
  return { key: name, code, keyCode, modifiers, text };
}

/** Call once the focus is back. The page gets the key there, and not at the agent's element. */
export function redirectKey(event: KeyboardEvent): void {
  const stroke = strokeOf(event);
  if (stroke && !stroke.text) {
    suppressEvent(event);
    replayKey(stroke);
    return;
  }
  // The browser itself types the character wherever the focus is by then.
  event.stopImmediatePropagation();
  const copy = new KeyboardEvent(event.type, event);
  const target = focusedElement() ?? document.body;
  if (!asPerson(() => target.dispatchEvent(copy))) event.preventDefault();
}

export function replayKey(stroke: Keystroke): void {
  const move = CARET_MOVES[stroke.key];
  const alter = stroke.modifiers.includes("Shift") ? "extend" : "move";
  if (asPerson(() => key(stroke)) && move) getSelection()?.modify(alter, ...move);
}
