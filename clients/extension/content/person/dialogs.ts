// Reports the dialogs that our shims answer. The worker puts those into the page's own world.

import { DIALOG_EVENTS } from "../../protocol/page-events.ts";
import { isLoneModifier, onPersonInput } from "../input/attribution.ts";
import { notify } from "../lib/connection.ts";

export function watchDialogShims(signal: AbortSignal): void {
  const report = (event: Event) => {
    // The page's world can send anything.
    const [, type, message = ""] =
      /^(alert|confirm|prompt):(.{0,1000})/s.exec(String((event as CustomEvent).detail)) ?? [];
    if (type) notify({ notice: "dialog", type, message });
  };
  addEventListener(DIALOG_EVENTS.opened, report, { signal });
  // A dialog that comes of the person's own click is theirs to answer.
  onPersonInput((event) => isLoneModifier(event) || removeDialogShims(), signal);
}

/** The page gets its own functions back. */
export function removeDialogShims(): void {
  dispatchEvent(new Event(DIALOG_EVENTS.restore));
}

/** The shim is in the page already. From now on it answers in the browser's place. */
export function answerDialogs(accept: boolean, promptText: string | null): void {
  // Firefox lets no object of ours into the page's world.
  const detail = JSON.stringify([accept, promptText]);
  dispatchEvent(new CustomEvent(DIALOG_EVENTS.answer, { detail }));
}
