// The click or the Enter that sends a form also ends the edit of the focused field, and the page may
// change its value at that moment. This holds the form back then.

import { saysTheSame } from "../../protocol/same-value.ts";
import { isFromPerson } from "../input/attribution.ts";
import { ListenerGroup } from "../lib/connection.ts";
import { focusedElement, isTextInput } from "../lib/dom.ts";
import { suppressEvent } from "../lib/events.ts";
import { findField } from "./rerendered.ts";

const listeners = new ListenerGroup();
let wasHeld = false;

/** Returns whether one of these fields has the focus in a form, and is guarded from now on. */
export function guardSubmit(ids: number[]): boolean {
  const field = focusedElement();
  wasHeld = false;
  listeners.stop();
  if (!isTextInput(field) || !field.form || !ids.some((id) => findField(id) === field))
    return false;
  const { form, value } = field;
  // By the first of these events the edit has ended, and the page's code for sending has not run.
  const judge = (event: Event) => {
    const button = (event.target as Element).closest?.<HTMLButtonElement>("button, input");
    const sends = event.type === "submit" || (button?.type === "submit" && button.form === form);
    if (!sends) return;
    listeners.stop();
    wasHeld = !isFromPerson(event) && !!field.value && !saysTheSame(value, field.value);
    if (wasHeld) suppressEvent(event);
  };
  const options = { capture: true, signal: listeners.restart() };
  form.addEventListener("submit", judge, options);
  form.getRootNode().addEventListener("click", judge, options);
  return true;
}

/** Returns whether the form was held back. */
export function endSubmitGuard(): boolean {
  listeners.stop();
  return wasHeld;
}
