// The worker's tap comes without pointer events, which many menus open on. This fires each one just
// before its mouse event. See test_a_menu_that_opens_under_the_press_is_not_clicked.

import { elementAt } from "../lib/dom.ts";
import { POINTER_INIT, suppressEvent } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";
import { modifierInit, modifiersOf } from "./modifiers.ts";

const ROUNDING_PX = 1.5;

/**
 * `onAdjusted`: the browser moved the tap to a link or a button nearby, as it would a finger's.
 * See test_a_click_is_not_drawn_to_a_button_nearby.
 */
export function completeTaps(options: AddEventListenerOptions, onAdjusted: () => void): void {
  let touchEnd: PointerEvent | undefined;
  let isPrevented = false;
  // The touch's end does arrive, ahead of the rest and where it was aimed.
  const noteTouchEnd = (event: PointerEvent) => {
    if (!isOurTap(event)) return;
    touchEnd = event;
    event.stopImmediatePropagation();
  };
  const precede = (event: MouseEvent) => {
    if (!isOurTap(event)) return;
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
  addEventListener("contextmenu", (event) => isOurTap(event) && suppressEvent(event), options);
}

function isOurTap(event: MouseEvent): boolean {
  const { pointerType, sourceCapabilities } = event as PointerEvent & {
    sourceCapabilities?: { firesTouchEvents: boolean } | null;
  };
  const isTouch = pointerType === "touch" || !!sourceCapabilities?.firesTouchEvents;
  return isTouch && event.isTrusted && !isFromPerson(event);
}

function firePointer(type: string, mouse: MouseEvent, buttons: number): boolean {
  const { clientX, clientY, screenX, screenY } = mouse;
  const keys = modifierInit(modifiersOf(mouse));
  const init = { ...POINTER_INIT, ...keys, clientX, clientY, screenX, screenY, buttons };
  const event = new PointerEvent(type, { ...init, pressure: buttons / 2 });
  return elementAt({ x: clientX, y: clientY })?.dispatchEvent(event) ?? true;
}
