// Tells the worker when the person's keyboard leaves this document. That shows only while the
// debugger does not emulate the focus. The focused element hears nothing of it, so that a list which
// the agent has opened stays open. The page's earlier listeners on the window itself come before
// ours. See test_the_focused_field_does_not_hear_that_the_person_left.

import { ListenerGroup, notify } from "../lib/connection.ts";
import { focusedElement, isFrame } from "../lib/dom.ts";
import { inNextTask } from "../lib/next-task.ts";

const listeners = new ListenerGroup();

/** Gives where the keyboard is. If it is here, a notice follows when it leaves or the page hides. */
export function watchKeyboard(): "here" | "in a frame" | "elsewhere" {
  listeners.stop();
  if (!document.hasFocus()) return "elsewhere";
  if (isFrame(focusedElement())) return "in a frame";
  const signal = listeners.restart();
  for (const type of ["blur", "focusout"])
    addEventListener(type, onBlur, { capture: true, signal });
  const onHidden = () => document.hidden && notify({ notice: "hidden" });
  document.addEventListener("visibilitychange", onHidden, { signal });
  return "here";
}

/** The browser tells the focused element first, which stays the active one, and then the window. */
function onBlur(event: Event): void {
  if (!event.isTrusted) return;
  const isWindow = event.target === window;
  const isIntoFrame = document.hasFocus() || isFrame(focusedElement());
  const hasLeft = !isIntoFrame && (isWindow || event.target === document.activeElement);
  if (hasLeft) event.stopImmediatePropagation();
  if (!isWindow) return;
  listeners.stop();
  if (hasLeft) muteReturn();
  notify({ notice: "blur", isIntoFrame });
}

/** The worker emulates the focus again, which tells the window first and then the element. */
function muteReturn(): void {
  const muted = new AbortController();
  const signal = AbortSignal.any([listeners.restart(), muted.signal]);
  let isReturning = false;
  const mute = (event: Event) => {
    if (!isReturning && event.target === window) {
      isReturning = true;
      inNextTask(() => muted.abort());
    }
    if (isReturning && event.isTrusted) event.stopImmediatePropagation();
  };
  for (const type of ["focus", "focusin"]) addEventListener(type, mute, { capture: true, signal });
}
