// Click handlers are invisible from this world. The page's own world reports them with an event.

import { HANDLER_EVENT } from "../../protocol/page-events.ts";
import { invalidateRowAround } from "./row-cache.ts";

const withHandler = new WeakSet<EventTarget>();

export function hasHandler(element: Element): boolean {
  return withHandler.has(element) || element.hasAttribute("onclick");
}

export function watchClickHandlers(signal: AbortSignal): void {
  const note = (event: Event) => {
    event.stopImmediatePropagation();
    const [target] = event.composedPath();
    if (!(target instanceof Node) || withHandler.has(target)) return;
    withHandler.add(target);
    invalidateRowAround(target);
  };
  addEventListener(HANDLER_EVENT, note, { capture: true, signal });
}
