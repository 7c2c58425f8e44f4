// Hears the dialog stand-ins, which the worker puts into the page's own world.

import { DIALOG_EVENTS } from "../../protocol/page-events.ts";
import { isLoneModifier, onPersonInput } from "../input/attribution.ts";
import { notify } from "../lib/connection.ts";

export function hearStandIns(signal: AbortSignal): void {
  const hear = (event: Event) => {
    // The page's world can send anything.
    const [, type, message = ""] =
      /^(alert|confirm|prompt):(.{0,1000})/s.exec(String((event as CustomEvent).detail)) ?? [];
    if (type) notify({ notice: "dialog", type, message });
  };
  addEventListener(DIALOG_EVENTS.opened, hear, { signal });
  // A dialog that comes of the person's own click is theirs to answer.
  onPersonInput((event) => isLoneModifier(event) || removeStandIns(), signal);
  signal.addEventListener("abort", removeStandIns);
}

export function removeStandIns(): void {
  dispatchEvent(new Event(DIALOG_EVENTS.remove));
}
