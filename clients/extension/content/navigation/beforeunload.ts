// Chromium brings a tab to the front to ask whether to leave it, and the person's next space or
// Enter would answer. So this fires `beforeunload` first, which leaves the browser nothing to ask.
// See test_a_page_that_asks_to_stay_is_not_brought_forward.

import { LEAVE_EVENTS } from "../../protocol/page-events.ts";
import { onPersonInput } from "../input/attribution.ts";
import { notify } from "../lib/connection.ts";

/** Where a step is about to go. With neither, it reloads or closes the page. */
export interface Destination {
  url?: string;
  direction?: 1 | -1;
}

/** How the running step answers. */
let accepts = false;
let isIntercepted = false;
let hasAccepted = false;

export function watchBeforeUnload(signal: AbortSignal): void {
  addEventListener(LEAVE_EVENTS.intercepted, () => (isIntercepted = true), { signal });
  // What the person sets off is theirs to answer.
  onPersonInput(endLeaveAnswer, signal);
  signal.addEventListener("abort", endLeaveAnswer);
}

/** Until the step ends, for the navigations that the page itself begins. */
export function answerLeaveDialog(answer: boolean): void {
  [accepts, isIntercepted, hasAccepted] = [answer, false, false];
  // Added last, so that it comes after the listeners that may cancel or take over the navigation.
  window.navigation?.addEventListener("navigate", askBefore);
}

export function endLeaveAnswer(): void {
  window.navigation?.removeEventListener("navigate", askBefore);
}

function askBefore(event: NavigateEvent): void {
  const { cancelable, defaultPrevented, destination, downloadRequest } = event;
  const leaves = !destination.sameDocument && downloadRequest === null && !isIntercepted;
  isIntercepted = false;
  if (leaves && cancelable && !defaultPrevented && staysWhenAsked()) event.preventDefault();
}

/** For a navigation that the worker begins. Returns whether the page is to stay. */
export function askToLeave(answer: boolean, { url, direction }: Destination): boolean {
  const withoutFragment = (address: string) => address.split("#")[0];
  if (url?.includes("#") && withoutFragment(url) === withoutFragment(location.href)) return false;
  const index = window.navigation?.currentEntry?.index ?? -1;
  if (direction && window.navigation?.entries()[index + direction]?.sameDocument) return false;
  [accepts, hasAccepted] = [answer, false];
  return staysWhenAsked();
}

function staysWhenAsked(): boolean {
  // The browser asks only for a page that somebody has typed or clicked in.
  if (hasAccepted || !navigator.userActivation.hasBeenActive) return false;
  const question = document.createEvent("BeforeUnloadEvent");
  question.initEvent("beforeunload", false, true);
  if (dispatchEvent(question) && !question.returnValue) return false;
  notify({ notice: "dialog", type: "beforeunload", message: "" });
  hasAccepted = accepts;
  if (accepts) dispatchEvent(new Event(LEAVE_EVENTS.overrule));
  return !accepts;
}
