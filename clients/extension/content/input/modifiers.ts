// The keys that are held during a click or a keystroke.

import type { Modifier } from "../../protocol/input.ts";
import { focusedElement } from "../lib/dom.ts";
import { EVENT_INIT } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";

const KEY_CODES: Record<Modifier, number> = { Shift: 16, Control: 17, Alt: 18, Meta: 91 };

export function modifierInit(modifiers: Modifier[] = []): EventModifierInit {
  return {
    altKey: modifiers.includes("Alt"),
    ctrlKey: modifiers.includes("Control"),
    metaKey: modifiers.includes("Meta"),
    shiftKey: modifiers.includes("Shift"),
  };
}

export function modifiersOf(event: MouseEvent): Modifier[] {
  return (Object.keys(KEY_CODES) as Modifier[]).filter((key) => event.getModifierState(key));
}

/**
 * Some pages follow the keys going down and up, and do not ask the click. These events are made by
 * script, since a real key could be left down. See test_a_page_that_follows_the_keys_sees_them_held.
 */
export function holdKeysOfPress(signal: AbortSignal): void {
  let held: Modifier[] = [];
  const press = (event: MouseEvent) => {
    if (held.length || isFromPerson(event)) return;
    held = modifiersOf(event);
    for (const [index, key] of held.entries()) fireKey("keydown", key, held.slice(0, index + 1));
  };
  addEventListener("pointerdown", press, { capture: true, signal });
  signal.addEventListener("abort", () => {
    for (const [index, key] of held.entries()) fireKey("keyup", key, held.slice(index + 1));
  });
}

function fireKey(type: string, key: Modifier, held: Modifier[]): void {
  const keyCode = KEY_CODES[key];
  const init = { ...EVENT_INIT, ...modifierInit(held), key, code: `${key}Left`, keyCode };
  (focusedElement() ?? document.body).dispatchEvent(new KeyboardEvent(type, init));
}
