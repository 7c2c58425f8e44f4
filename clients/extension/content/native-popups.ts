// The browser's context menu and file picker would open on the person's screen and take their
// keyboard.

import { linkSignal, notify } from "./link.ts";
import { isFromPerson } from "./person-input.ts";

export function keepNativeMenuShut(signal: AbortSignal): void {
  const follow = (event: Event) => {
    if (!isFromPerson(event)) atLastStop(event, () => event.preventDefault(), signal);
  };
  addEventListener("contextmenu", follow, { capture: true, signal });
}

/**
 * Reacts once the page's listeners have run, since pages skip an event that is cancelled already.
 * Call as the event begins its way.
 */
export function atLastStop(event: Event, react: (event: Event) => void, until: AbortSignal): void {
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, until]);
  const path = event.composedPath();
  const listener = (heard: Event) => {
    if (heard !== event) return;
    if (!event.cancelBubble && event.currentTarget !== path.at(event.bubbles ? -1 : 0)) return;
    over.abort();
    react(event);
  };
  for (const stop of path) stop.addEventListener(event.type, listener, { signal });
}

let pickerGuard = new AbortController();

/** The debugger does this too, but not in a frame of another site, nor once it is refused. */
export function keepPickerShut(isWanted: boolean): void {
  pickerGuard.abort();
  if (!isWanted) return;
  pickerGuard = new AbortController();
  const cancel = (event: Event) => {
    if (isFromPerson(event)) return;
    const [target] = event.composedPath();
    if (!(target instanceof HTMLInputElement && target.type === "file")) return;
    event.preventDefault();
    notify({ notice: "picker" });
  };
  const signal = AbortSignal.any([pickerGuard.signal, linkSignal()]);
  addEventListener("click", cancel, { capture: true, signal });
}
