// The worker's tap comes without pointer events, which many menus open on. They are made here,
// each just before its mouse event, as a mouse gives them.

import { elementAt } from "../lib/dom.ts";
import { suppressEvent } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";

const ROUNDING_PX = 1.5;

/** `onDrawnAway`: the browser moved the tap to a link or a button nearby, as it would a finger's. */
export function addPointerEventsToTaps(
  options: AddEventListenerOptions,
  onAdjusted: () => void,
): void {
  let touchEnd: PointerEvent | undefined;
  let isPrevented = false;
  // The touch's end does arrive, ahead of the rest and where it was aimed.
  const noteTouchEnd = (event: PointerEvent) => {
    if (!event.isTrusted || isFromPerson(event)) return;
    touchEnd = event;
    event.stopImmediatePropagation();
  };
  const precede = (event: MouseEvent) => {
    if (!event.isTrusted || isFromPerson(event)) return;
    if (touchEnd && Math.hypot(event.x - touchEnd.x, event.y - touchEnd.y) > ROUNDING_PX)
      onAdjusted();
    if (event.type === "mousedown") isPrevented = !firePointer("pointerdown", event, 1);
    else firePointer("pointerup", event, 0);
    // A page that prevents pointerdown gets no mouse events.
    if (isPrevented) suppressEvent(event);
  };
  addEventListener("pointerup", noteTouchEnd, options);
  addEventListener("mousedown", precede, options);
  addEventListener("mouseup", precede, options);
  // A stalled browser takes the tap for a long press.
  addEventListener("contextmenu", (event) => isFromPerson(event) || suppressEvent(event), options);
}

function firePointer(type: string, mouse: MouseEvent, buttons: number): boolean {
  const { clientX, clientY, screenX, screenY } = mouse;
  const event = new PointerEvent(type, {
    bubbles: true,
    cancelable: true,
    composed: true,
    view: window,
    clientX,
    clientY,
    screenX,
    screenY,
    buttons,
    pressure: buttons / 2,
    pointerId: 1,
    pointerType: "mouse",
    isPrimary: true,
  });
  return elementAt({ x: clientX, y: clientY })?.dispatchEvent(event) ?? true;
}
