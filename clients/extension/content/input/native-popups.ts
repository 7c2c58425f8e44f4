// The browser's context menu and file picker would open on the person's screen and take their
// keyboard.

import { linkSignal, notify } from "../lib/connection.ts";
import { atLastStop } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";

export function keepNativeMenuShut(signal: AbortSignal): void {
  const follow = (event: Event) => {
    if (!isFromPerson(event)) atLastStop(event, () => event.preventDefault(), signal);
  };
  addEventListener("contextmenu", follow, { capture: true, signal });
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
