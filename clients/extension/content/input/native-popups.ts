// The browser's context menu and file picker would open on the person's screen and take their
// keyboard.

import { connectionSignal, notify } from "../lib/connection.ts";
import { afterPageListeners } from "../lib/events.ts";
import { isFromPerson } from "./attribution.ts";

export function blockContextMenu(signal: AbortSignal): void {
  const follow = (event: Event) => {
    if (!isFromPerson(event)) afterPageListeners(event, () => event.preventDefault(), signal);
  };
  addEventListener("contextmenu", follow, { capture: true, signal });
}

let pickerGuard = new AbortController();

/** The debugger does this too, but not in a frame of another site, nor once it is refused. */
export function blockFilePicker(isWanted: boolean): void {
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
  const signal = AbortSignal.any([pickerGuard.signal, connectionSignal()]);
  addEventListener("click", cancel, { capture: true, signal });
}
