// A document has one focus, which the person and the agent share. This saves the cursor of whoever
// does not have it, so that each goes on typing where they left off. The agent's cursor outlives
// the connection, since its next key may come minutes later.

import {
  asAgent,
  forwardToOtherFrame,
  hasAgentActedLast,
  isLoneModifier,
} from "../input/attribution.ts";
import {
  ancestry,
  contains,
  elementAt,
  focusedElement,
  isEditable,
  isFrame,
  isTextInput,
} from "../lib/dom.ts";
import { suppressEvent } from "../lib/events.ts";
import { version } from "../watch/activity.ts";
import { type Cursor, cursorNow, placeCursor } from "./cursor.ts";
import { redirectKey, strokeOf } from "./key-forwarding.ts";

const CLOSES_ON_BLUR =
  "dialog, [popover], [aria-expanded=true], [role$=dialog], [role=menu], [role=listbox]";

/** Set while the agent may have the focus. */
let personsCursor: Cursor | "in another frame" | undefined;
/** Where the agent left the focus, and whether it has gone to the person since. */
let agentsCursor: Cursor | undefined;
let isDisplaced = false;
let isWithAgent = false;
/** The person has worked in this document, so a cursor in a field is theirs to keep. */
let isTouched = false;
let hasPersonPressed = false;
let focusedAtClose: Element | null | undefined;
let versionAtFocus = 0;

export function watchFocus(signal: AbortSignal): void {
  // While nobody listened, only the person can have moved it.
  if (navigator.userActivation?.hasBeenActive && focusedElement() !== focusedAtClose) {
    isTouched = true;
    yieldFocus();
  }
  const options = { capture: true, signal };
  addEventListener("focusout", () => hasPersonPressed && yieldFocus(), options);
  addEventListener("focusin", noteFocus, options);
  signal.addEventListener("abort", () => {
    if (personsField()) asAgent(returnCursor);
    [personsCursor, isWithAgent, focusedAtClose] = [undefined, false, focusedElement()];
  });
}

function noteFocus(): void {
  if (isWithAgent) versionAtFocus = version();
  // Their last key may still move it, as Tab does in Firefox, while the agent waits for a pause.
  else if (typeof personsCursor === "object" && !hasAgentActedLast()) personsCursor = cursorNow();
}

/** Call before the agent moves the focus. `isNew`: it entered this document during its turn. */
export function saveCursor(isNew: boolean): void {
  if (isNew) isTouched = false;
  const isAgents = isWithAgent && focusedElement() === agentsCursor?.element;
  personsCursor ??= isAgents ? { element: null } : cursorNow();
  hasPersonPressed = false;
}

/** The element of the person's cursor: a field, or the frame that holds it. */
export function personsField(): Element | undefined {
  const element = typeof personsCursor === "object" ? personsCursor.element : null;
  if (!element?.isConnected) return undefined;
  // What the person does inside a frame is not seen here.
  if (isFrame(element)) return navigator.userActivation?.hasBeenActive ? element : undefined;
  return isTouched && (isTextInput(element) || isEditable(element)) ? element : undefined;
}

export function noteCursorElsewhere(): void {
  personsCursor = "in another frame";
}

/** `resumes`: a key with no target is next, which goes on where the agent left off. */
export function takeFocus(resumes: boolean): void {
  if (resumes && isDisplaced && agentsCursor && !isFrame(agentsCursor.element))
    placeCursor(agentsCursor);
  if (!isWithAgent) versionAtFocus = version();
  [agentsCursor, isDisplaced, isWithAgent] = [undefined, false, true];
}

/** Returns whether what the agent has opened would close if the focus left. */
export function leaveFocus(): boolean {
  if (isWithAgent) agentsCursor = cursorNow();
  const focused = focusedElement();
  if (!isWithAgent || !focused) return false;
  // Many suggestion lists have no ARIA, and show only as a change since their field got the focus.
  const maySuggest = focused.matches(":read-write") && version() !== versionAtFocus;
  return maySuggest || ancestry(focused).some((at) => at.matches(CLOSES_ON_BLUR));
}

/** Where the agent's next key with no target would go. */
export function agentsFocus(): Element | null {
  if (!isDisplaced || !agentsCursor) return focusedElement();
  return agentsCursor.element?.isConnected ? agentsCursor.element : null;
}

export function returnCursor(): void {
  const cursor = personsCursor;
  yieldFocus();
  if (typeof cursor === "object") placeCursor(cursor);
}

/** The focus is the person's from here on, wherever it is. */
export function yieldFocus(): void {
  if (isWithAgent) agentsCursor ??= cursorNow();
  [personsCursor, isDisplaced, isWithAgent, hasPersonPressed] = [undefined, true, false, false];
}

/** The person has no cursor to come back to, so the focus stays as it is. */
export function forgetCursor(): void {
  leaveFocus();
  personsCursor = undefined;
}

/** After a handoff, the agent goes on from where the person left off. */
export function forgetAgentsFocus(): void {
  yieldFocus();
  agentsCursor = undefined;
}

/** Call with the person's input, before the page gets it. */
export function followPerson(event: Event): void {
  isTouched = true;
  if (event.type === "pointerdown" || event.type === "drop") followPointer(event);
  else if (personsCursor === "in another frame") forwardToFrame(event);
  else {
    const addressed = focusedElement();
    returnCursor();
    if (event instanceof KeyboardEvent && focusedElement() !== addressed) redirectKey(event);
  }
}

/** A press on a scrollbar or a toolbar leaves the focus, and so the person's cursor, as it is. */
function followPointer(event: Event): void {
  const focused = focusedElement();
  const hit = elementAt(event as MouseEvent);
  const isOnFocused = !focused || (!!hit && contains(focused, hit));
  if (isWithAgent) agentsCursor ??= cursorNow();
  if (isOnFocused || typeof personsCursor !== "object") yieldFocus();
  else hasPersonPressed = true;
}

/**
 * The browser types no character into a frame other than the one that got the key.
 * See test_their_cursor_in_another_frame.
 */
function forwardToFrame(event: Event): void {
  if (isLoneModifier(event)) return;
  const stroke = event instanceof KeyboardEvent ? strokeOf(event) : undefined;
  if (stroke || event.type !== "keydown") suppressEvent(event);
  else event.stopImmediatePropagation();
  forwardToOtherFrame(stroke);
}
