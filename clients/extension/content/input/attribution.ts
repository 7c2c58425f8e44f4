// `input/` finds where to click, sends synthetic input, and confirms that input arrived. This file
// tells the person's input from ours. The debugger's events are trusted too, so our pointer events
// carry a mark, and the worker announces our keys and texts first. An event that the browser
// derives from another belongs to whoever caused that one. See
// test_keys_during_a_step_go_to_their_cursor.

import type { Notice } from "../../protocol/content-messages.ts";
import {
  type AnnouncedInput,
  type InputKind,
  type Keystroke,
  type PersonsPointer,
  POINTER_MARK,
} from "../../protocol/input.ts";
import { notify } from "../lib/connection.ts";

const REPORTED = ["keydown", "beforeinput", "input", "paste", "drop", "pointerdown"];
const UNREPORTED = [
  ...["pointermove", "pointerup", "mousedown", "mouseup", "click", "dblclick", "auxclick"],
  ...["contextmenu", "dragstart", "keypress", "keyup"],
];
// These take their value in a window of the browser's, which sends the page no key or click.
const HAS_PICKER =
  "select, input:is([type=file], [type=color], [type^=date], [type=time], [type=month], [type=week])";

const POINTING_MS = 3000;
const LEFT_FOR_MS = 10_000;

const fromPerson = new WeakSet<Event>();
const listeners = new Set<(event: Event) => void>();

let announcedKeys: { key: string; code: string }[] = [];
let announcedTexts: string[] = [];
/** Our key that is down, and whether our button is. */
let heldKey: string | undefined;
let isButtonHeld = false;
let isInCall = false;
let isForwarding = false;
let pointedAt = 0;
let pointerLeftAt = 0;
let notice: Extract<Notice, { notice: "input" }> = { notice: "input", kind: "edit" };
/** The person's `beforeinput` has come, and its `input` has not. */
let isEditAnnounced = false;
let lastActor: "person" | "agent" | undefined;

/** Call before anything else listens, so that `isFromPerson` is known to every listener. */
export function watchPersonInput(signal: AbortSignal): void {
  endGesture();
  lastActor = undefined;
  for (const type of [...REPORTED, ...UNREPORTED])
    addEventListener(type, attribute, { capture: true, signal });
  addEventListener("pointerout", notePointerOut, { capture: true, passive: true, signal });
}

/** For each trusted keydown, beforeinput, input, paste, drop and pointerdown of the person's. */
export function onPersonInput(listener: (event: Event) => void, signal: AbortSignal): void {
  if (signal.aborted) return;
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}

export function isFromPerson(event: Event): boolean {
  return fromPerson.has(event);
}

/** Says where a click of theirs may be next. */
export function personsPointer(): PersonsPointer {
  if (Date.now() - pointerLeftAt < LEFT_FOR_MS) return "left";
  return Date.now() - pointedAt < POINTING_MS ? "moving" : "unseen";
}

function notePointerOut(event: PointerEvent): void {
  const leavesPage = window === top && !event.relatedTarget && event.pointerType === "mouse";
  if (leavesPage && event.isTrusted && !isMarked(event) && personsPointer() === "moving")
    pointerLeftAt = Date.now();
}

/** A modifier alone is how the person leaves for another tab or application. */
export function isLoneModifier(event: Event): boolean {
  return event instanceof KeyboardEvent && /^(Alt|AltGraph|Control|Meta|Shift)$/.test(event.key);
}

/** For a listener: this input was meant for another frame, and the worker is to take it there. */
export function forwardToOtherFrame(stroke: Keystroke | undefined): void {
  notice.stray = { stroke };
}

/** For a listener. */
export function setInputKind(kind: InputKind): void {
  notice.kind = kind;
}

export function announceInput(input: AnnouncedInput): void {
  if ("text" in input) announcedTexts.push(input.text);
  else announcedKeys.push(input);
}

/** Our drag began in another frame, so this document has not seen the button go down. */
export function announceDrop(): void {
  [lastActor, isButtonHeld] = ["agent", true];
}

/** What was announced and has not come by now will not come. */
export function endGesture(): void {
  [announcedKeys, announcedTexts, heldKey, isButtonHeld] = [[], [], undefined, false];
}

/** The browser marks some events as trusted that a script caused, such as those of `execCommand`. */
export function asAgent<T>(call: () => T): T {
  const wasInCall = isInCall;
  isInCall = true;
  try {
    return call();
  } finally {
    isInCall = wasInCall;
  }
}

/** The events of the call are copies of the person's key, which nothing may hold back as ours. */
export function asPerson<T>(call: () => T): T {
  const wasForwarding = isForwarding;
  isForwarding = true;
  try {
    return call();
  } finally {
    isForwarding = wasForwarding;
  }
}

/** What the page's own scripts edit from now on is a reaction to the agent. */
export function noteAgentActs(): void {
  lastActor = "agent";
}

export function hasAgentActedLast(): boolean {
  return lastActor === "agent";
}

function attribute(event: Event): void {
  if (isForwarding) fromPerson.add(event);
  if (!event.isTrusted || isInCall || !isPersons(event)) return;
  fromPerson.add(event);
  // The browser makes up a move when a page appears under a pointer that rests.
  if (event instanceof PointerEvent && (event.movementX || event.movementY))
    [pointedAt, pointerLeftAt] = [Date.now(), 0];
  if (!REPORTED.includes(event.type)) return;
  notice = { notice: "input", kind: "edit" };
  for (const listener of listeners) listener(event);
  if (!isLoneModifier(event)) notify(notice);
}

function isPersons(event: Event): boolean {
  switch (event.type) {
    case "pointermove":
      return !isMarked(event as PointerEvent);
    case "pointerdown":
    case "pointerup": {
      const isOurs = isMarked(event as PointerEvent);
      isButtonHeld = isOurs && event.type === "pointerdown";
      return causedBy(isOurs);
    }
    case "keydown":
    case "keypress":
    case "keyup":
      // Autofill fires plain events under these names.
      return event instanceof KeyboardEvent && causedBy(isOurKey(event));
    case "beforeinput":
      isEditAnnounced = causedBy(isOurGestureOpen() || isOurText(event as InputEvent));
      return isEditAnnounced;
    case "paste":
    case "drop":
      return causedBy(isOurGestureOpen());
    case "input":
      return isPersonsEdit(event);
    default:
      return lastActor !== "agent";
  }
}

/** Returns whether it was the person. */
function causedBy(isOurs: boolean): boolean {
  lastActor = isOurs ? "agent" : "person";
  return !isOurs;
}

function isMarked({ tangentialPressure }: PointerEvent): boolean {
  return tangentialPressure === POINTER_MARK;
}

function isOurGestureOpen(): boolean {
  return lastActor === "agent" && (heldKey !== undefined || isButtonHeld);
}

function isOurKey({ type, key, code }: KeyboardEvent): boolean {
  if (type !== "keydown") {
    const isOurs = key === heldKey;
    if (isOurs && type === "keyup") heldKey = undefined;
    return isOurs;
  }
  // The browser drops a name that it does not know.
  const isNameless = !key || key === "Unidentified";
  const index = announcedKeys.findIndex(
    (ours) => (ours.key === key || isNameless) && (ours.code === code || !code),
  );
  if (index < 0) return false;
  announcedKeys.splice(0, index + 1);
  heldKey = key;
  return true;
}

/** Each announced text counts once, whatever the browser makes of its line breaks. */
function isOurText({ inputType, data }: InputEvent): boolean {
  if (!/^insert(Text|LineBreak|Paragraph)$/.test(inputType)) return false;
  const flat = (text: string) => text.replace(/[\r\n]/g, "");
  const index = announcedTexts.findIndex((text) => flat(text) === flat(data ?? ""));
  announcedTexts.splice(0, index + 1);
  return index >= 0;
}

/** The page's `execCommand` and `click()` give trusted `input` events too, and so does autofill. */
function isPersonsEdit(event: Event): boolean {
  const wasAnnounced = isEditAnnounced;
  isEditAnnounced = false;
  if (lastActor === "agent") return false;
  const [target] = event.composedPath();
  if (wasAnnounced || (target instanceof Element && target.matches(HAS_PICKER))) return true;
  return navigator.userActivation?.isActive ?? lastActor === "person";
}
