// An editor that keeps its text in a script of its own, and draws a window of it. Keys can take it
// to its end or select all of it, but no passage can be told to be the only one.

import type { Keystroke } from "../../protocol/input.ts";
import { linesOfEditable } from "../editors/editable-lines.ts";
import { codeEditorAt } from "../editors/libraries.ts";
import { drawingOf, mayBeWindow, spacersOf, windowed } from "../editors/plain-editors.ts";
import { insertText, key } from "../input/synthetic.ts";
import { elementOf } from "../lib/element-ids.ts";
import { EVENT_INIT } from "../lib/events.ts";
import { dispatchPaste, moveToEnd } from "./editing.ts";
import { windowRefusal } from "./passages.ts";

/** `keys`: it is an ordinary field after all, or one that draws all that it is given. */
export type CodeAccess = "exact" | "window" | "keys";

const IS_MAC = /Mac/.test(navigator.platform);
const TO_END: Keystroke = IS_MAC
  ? { key: "ArrowDown", code: "ArrowDown", keyCode: 40, modifiers: ["Meta"] }
  : { key: "End", code: "End", keyCode: 35, modifiers: ["Control"] };
const SELECT_ALL: Keystroke = { ...TO_END, key: "a", code: "KeyA", keyCode: 65 };

/** Finds out who keeps the text, by a key or an edit that changes none. It has the focus. */
export function accessToCode(id: number, keepsCaret: boolean): CodeAccess {
  const element = elementOf(id);
  if (codeEditorAt(element)) return "exact";
  if (element instanceof HTMLTextAreaElement) {
    if (!keepsCaret && !key(TO_END)) windowed.add(element);
    return windowed.has(element) ? "window" : "keys";
  }
  if (mayBeWindow(element)) return "window";
  const selected =
    keepsCaret && getSelection()?.rangeCount && getSelection()?.getRangeAt(0).cloneRange();
  const before = element.textContent;
  moveToEnd(id);
  const nothing = new InputEvent("beforeinput", {
    ...EVENT_INIT,
    inputType: "insertText",
    data: "",
  });
  const isLeftToBrowser = element.dispatchEvent(nothing);
  if (element.textContent !== before) windowed.add(element);
  else if (selected) {
    getSelection()?.removeAllRanges();
    getSelection()?.addRange(selected);
  }
  return windowed.has(element) ? "window" : isLeftToBrowser ? "exact" : "keys";
}

/** Takes the editor's own selection there, or throws. It changes no text. */
export function aimInWindow(id: number, place: "all" | "end"): void {
  const element = elementOf(id);
  const isTaken = !key(place === "all" ? SELECT_ALL : TO_END);
  if (isTaken) return;
  if (place === "all" || element instanceof HTMLTextAreaElement || spacersOf(element)[1])
    throw windowRefusal();
  moveToEnd(id);
}

export function writeInWindow(id: number, text: string): void {
  // A paste is not indented.
  if (dispatchPaste(text)) return;
  if (elementOf(id) instanceof HTMLTextAreaElement && text.includes("\n")) throw windowRefusal();
  insertText(text);
}

export function windowText(id: number): string {
  const element = elementOf(id);
  if (element instanceof HTMLTextAreaElement) return drawingOf(element)?.innerText ?? element.value;
  return linesOfEditable(element).text;
}
