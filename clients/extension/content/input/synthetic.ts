// Synthetic input, for when the debugger is not available. Such events have no default action, so
// this file also does what the browser would: it moves the focus, edits and submits.

import type { Keystroke, MouseInput } from "../../protocol/input.ts";
import type { Point } from "../../protocol/tree.ts";
import { onDisconnect } from "../lib/connection.ts";
import { ancestry, elementAt, focusedElement, isEditable, isTextInput } from "../lib/dom.ts";
import { EVENT_INIT, POINTER_INIT } from "../lib/events.ts";
import { execCommandFiresBeforeInput, runEditCommand } from "../lib/platform.ts";
import { noteActedOn } from "../tree/recycling.ts";
import { dropFocus, focusOn, noteEdited } from "./focus.ts";
import { modifierInit } from "./modifiers.ts";

const FOCUSABLE =
  "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]";
const PRESSABLE = "a[href], button, summary, input";
// Enter in an input of any other type sends its form.
const PRESSED_TYPES = /^(button|submit|reset|image|file|color)$/;
// Each edit lays a text area out again, so a long text goes in as one.
const MAX_EDITS = 100;
const DISABLED = ":is(button, input, select, textarea):disabled";

// The page's hover state outlives the connection, so this does too.
let hovered: Element | null = null;
let pressed: Element | null = null;

export function mouse({ type, point, button, clicks, held, modifiers }: MouseInput): void {
  const target = elementAt(point);
  if (!target) return;
  const isDown = type === "down" || (type === "move" && held);
  const init = {
    ...POINTER_INIT,
    ...modifierInit(modifiers),
    clientX: point.x,
    clientY: point.y,
    button: button === "right" ? 2 : 0,
    buttons: isDown ? (button === "right" ? 2 : 1) : 0,
    detail: clicks ?? 0,
  };
  const fire = (at: Element, name: string, more: MouseEventInit = {}) =>
    at.dispatchEvent(
      new (name.startsWith("mouse") ? MouseEvent : PointerEvent)(name, { ...init, ...more }),
    );
  const fireBoth = (at: Element, name: string, more?: MouseEventInit) =>
    fire(at, `pointer${name}`, more) && fire(at, `mouse${name}`, more);

  if (type === "move") {
    if (target !== hovered) {
      const [left, entered] = [hovered ? ancestry(hovered) : [], ancestry(target)];
      if (hovered) fireBoth(hovered, "out", { relatedTarget: target });
      for (const at of left) if (!entered.includes(at)) fireBoth(at, "leave", { bubbles: false });
      fireBoth(target, "over", { relatedTarget: hovered });
      for (const at of entered.reverse())
        if (!left.includes(at)) fireBoth(at, "enter", { bubbles: false });
      hovered = target;
    }
    fireBoth(target, "move");
  } else if (type === "down") {
    pressed = target;
    if (fireBoth(target, "down")) moveFocusTo(target);
    if (button === "right") fire(target, "contextmenu");
  } else {
    fireBoth(target, "up");
    // The press was a trusted one, if the debugger was lost since.
    const from = pressed ?? target;
    pressed = null;
    const common = from.isConnected && ancestry(from).find((at) => ancestry(target).includes(at));
    if (!common || button === "right" || common.closest(DISABLED)) return;
    fire(common, "click");
    if (clicks === 2) fire(common, "dblclick");
  }
}

function moveFocusTo(target: Element): void {
  const next = ancestry(target).find((at) => at.matches(FOCUSABLE)) as HTMLElement | undefined;
  if (next) focusOn(next);
  else dropFocus();
}

let dragged: { source: Element; dataTransfer: DataTransfer } | undefined;
onDisconnect(() => (dragged = undefined));

function fireDrag(at: Element | null | undefined, name: string, { x, y }: Point) {
  const init = { ...EVENT_INIT, dataTransfer: dragged?.dataTransfer, clientX: x, clientY: y };
  return at?.dispatchEvent(new DragEvent(name, init));
}

/** Returns whether there is something here to drag the HTML way. */
export function startDrag(from: Point): boolean {
  const start = elementAt(from);
  const source = start && ancestry(start).find((at) => (at as HTMLElement).draggable);
  dragged = source ? { source, dataTransfer: new DataTransfer() } : undefined;
  return fireDrag(source, "dragstart", from) === true;
}

export function finishDrag(to: Point): void {
  fireDrag(elementAt(to), "dragenter", to);
  if (fireDrag(elementAt(to), "dragover", to) === false) fireDrag(elementAt(to), "drop", to);
  fireDrag(dragged?.source, "dragend", to);
  dragged = undefined;
}

/** Returns whether the page left the key to the browser. */
export function key(stroke: Keystroke): boolean {
  const target = focusedElement() ?? document.body;
  const { key: name, code, keyCode, modifiers, text } = stroke;
  const init = {
    ...EVENT_INIT,
    key: name,
    code,
    keyCode,
    which: keyCode,
    ...modifierInit(modifiers),
  };
  const fire = (type: string, more: KeyboardEventInit = {}) =>
    target.dispatchEvent(new KeyboardEvent(type, { ...init, ...more }));
  const charCode = text?.charCodeAt(0);
  const isLeft = fire("keydown") && (!text || fire("keypress", { charCode, keyCode: charCode }));
  if (isLeft) defaultAction(target, stroke);
  fire("keyup");
  return isLeft;
}

function defaultAction(target: Element, { key: name, text, command, modifiers }: Keystroke): void {
  const edits = isTextInput(target) || isEditable(target);
  if (name === "Tab") {
    tabFrom(target, modifiers.includes("Shift") ? -1 : 1);
  } else if (command) {
    document.execCommand(command);
  } else if (
    text === "\r" &&
    target instanceof HTMLInputElement &&
    !PRESSED_TYPES.test(target.type)
  ) {
    const button = target.form?.querySelector<HTMLElement>("button:not([type]), [type=submit]");
    if (button) button.click();
    else target.form?.requestSubmit();
  } else if (edits && (name === "Backspace" || name === "Delete")) {
    if (name === "Delete") edit("deleteContentForward", "forwardDelete");
    else edit("deleteContentBackward", "delete");
  } else if (edits && text) {
    insertText(text === "\r" ? "\n" : text);
  } else if ((text === "\r" || name === " ") && target.matches(PRESSABLE)) {
    (target as HTMLElement).click();
  } else if (name === "Escape") {
    target.closest<HTMLDialogElement>("dialog:modal")?.requestClose();
  }
}

function tabFrom(current: Element, direction: 1 | -1): void {
  const stops = [...document.querySelectorAll<HTMLElement>(FOCUSABLE)].filter(
    (stop) => stop.tabIndex >= 0 && !stop.matches(":disabled") && stop.checkVisibility(),
  );
  focusOn(stops.at((stops.indexOf(current as HTMLElement) + direction) % stops.length), false);
}

export function insertText(text: string): void {
  // As trusted text does, a text area gets each line break as an edit of its own, with no data.
  // See test_a_newline_that_a_terminal_loses_stops_the_batch.
  const parts = text.split(/(\n)/).filter(Boolean);
  const isByLine = focusedElement() instanceof HTMLTextAreaElement && parts.length <= MAX_EDITS;
  for (const part of isByLine ? parts : [text]) {
    if (isByLine && part === "\n") breakLine();
    else edit("insertText", "insertText", part);
  }
}

/** It has no `beforeinput`, which a chat may take for Enter. */
function breakLine(): void {
  const hide = (event: Event) => event.stopImmediatePropagation();
  addEventListener("beforeinput", hide, true);
  edit("insertLineBreak", "insertLineBreak");
  removeEventListener("beforeinput", hide, true);
}

function edit(inputType: string, command: string, data?: string): void {
  const event = new InputEvent("beforeinput", { ...EVENT_INIT, inputType, data });
  const field = focusedElement();
  if (!field || !(execCommandFiresBeforeInput || field.dispatchEvent(event))) return;
  if (runEditCommand(field, command, data) && isTextInput(field)) noteEdited(field);
}

/** Fires the events that follow a change by the person. */
export function withChangeEvents(field: Element, change: () => void): void {
  noteActedOn(field);
  change();
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}
