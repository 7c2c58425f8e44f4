// Click handlers are invisible from this world. The page's own world reports them with an event.

import { HANDLER_EVENT } from "../../protocol/tree.ts";

const withHandler = new WeakSet<EventTarget>();

export function hasHandler(element: Element): boolean {
  return withHandler.has(element) || element.hasAttribute("onclick");
}

export function hearHandlers(signal: AbortSignal): void {
  const note = (event: Event) => {
    event.stopImmediatePropagation();
    withHandler.add(event.composedPath()[0] ?? window);
  };
  addEventListener(HANDLER_EVENT, note, { capture: true, signal });
}
