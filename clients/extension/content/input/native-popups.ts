// The browser's context menu and file picker would open on the person's screen and take their
// keyboard. See test_a_right_click_leaves_the_browsers_menu_shut and
// test_a_click_opens_no_file_picker.

import { ListenerGroup, notify } from "../lib/connection.ts";
import { isFileInput } from "../lib/dom.ts";
import { afterPageListeners } from "../lib/events.ts";
import { isFromPerson, onPersonInput } from "./attribution.ts";

export function blockContextMenu(signal: AbortSignal): void {
  const follow = (event: Event) => {
    if (!isFromPerson(event)) afterPageListeners(event, () => event.preventDefault(), signal);
  };
  addEventListener("contextmenu", follow, { capture: true, signal });
}

const pickerGuard = new ListenerGroup();

/** The debugger does this too, but not in a frame of another site, nor once it is refused. */
export function blockFilePicker(isWanted: boolean): void {
  pickerGuard.stop();
  if (!isWanted) return;
  const cancel = (event: Event) => {
    if (isFromPerson(event) || !isFileInput(event.composedPath()[0])) return;
    event.preventDefault();
    notify({ notice: "picker" });
  };
  const signal = pickerGuard.restart();
  addEventListener("click", cancel, { capture: true, signal });
  onPersonInput(() => pickerGuard.stop(), signal);
}
