// An app changes its page with `pushState`, and draws the next one even if that was cancelled. Only
// an exception stops it. This is injected only into a page that holds the person's unsent input.
// See test_an_apps_change_of_page_waits_and_then_goes_on.

import type { ROUTE_EVENTS } from "../../../protocol/page-events.ts";

/** Runs in the page's own world, so it may use nothing from outside its body. */
export function routeShim(events: typeof ROUTE_EVENTS): void {
  dispatchEvent(new Event(events.remove));
  const { pushState } = History.prototype;
  const listening = new AbortController();
  const { signal } = listening;
  let isHeld = false;
  let held: Parameters<typeof pushState> | undefined;
  const shimmed: typeof pushState = (...args) => {
    isHeld = false;
    pushState.apply(history, args);
    if (!isHeld) return;
    held = args;
    throw new DOMException("The page holds unsent input.", "AbortError");
  };
  const resume = () => {
    if (!held) return;
    pushState.apply(history, held);
    // Routers draw the page of the address that they find at this event.
    dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
    held = undefined;
  };
  const remove = () => {
    listening.abort();
    if (History.prototype.pushState === shimmed) History.prototype.pushState = pushState;
  };
  History.prototype.pushState = shimmed;
  addEventListener(events.held, () => (isHeld = true), { signal });
  addEventListener(events.resume, resume, { signal });
  addEventListener(events.remove, remove, { signal });
}
