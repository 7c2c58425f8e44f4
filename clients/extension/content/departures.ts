// Keeps a step from taking the document away while the tab holds the person's unsent input.

import { focusedElement, holds, lineage } from "./dom.ts";
import { elementOf } from "./elements.ts";
import { linkSignal, notify } from "./link.ts";
import { onPersonInput } from "./person-input.ts";
import { formOf, repeaterOf } from "./repeat-navigation.ts";
import { unsentFields, waiveUnsentInput } from "./unsent-input.ts";

// A page may leave for a while after the click.
const CAUSED_WITHIN_MS = 10_000;

let holding = new AbortController();
/** A frame in this document holds unsent input. */
let isInFrame = false;
let resume: (() => void) | undefined;

/** Whether pressing the element, or else the focused one, follows a link to another page. */
export function leavesByLink(id: number | null): boolean {
  const element = id === null ? focusedElement() : elementOf(id);
  const control = element && lineage(element).find((at) => at.matches(":any-link, button, input"));
  if (!(control instanceof HTMLAnchorElement)) return false;
  const [address, fragment] = control.href.split("#");
  // An app with routes in the fragment changes its page by such a link.
  const staysInPage = address === location.href.split("#")[0] && !/^!?\//.test(fragment ?? "");
  const leaves = /^https?:/.test(control.href) && !staysInPage && !control.hasAttribute("download");
  return leaves && /^(_self|_top|_parent|)$/i.test(control.target);
}

/** Until the person's next input, a navigation that would lose theirs is cancelled and reported. */
export function holdDepartures(inFrame: boolean): void {
  holding.abort();
  holding = new AbortController();
  [isInFrame, resume] = [inFrame, undefined];
  const signal = AbortSignal.any([holding.signal, linkSignal()]);
  let sent: Element | undefined;
  onPersonInput(() => holding.abort(), signal);
  addEventListener("submit", ({ target }) => (sent = target as Element), { capture: true, signal });
  window.navigation?.addEventListener(
    "navigate",
    (event) => {
      const { destination, cancelable, downloadRequest, sourceElement } = event;
      if (event.defaultPrevented || !cancelable) return;
      if (destination.sameDocument || downloadRequest !== null) return;
      if (!/^(https?|about):/.test(destination.url) || !losesInput(formOf(sourceElement) ?? sent))
        return;
      event.preventDefault();
      resume = repeaterOf(event);
      notify({ notice: "departure held" });
    },
    { signal },
  );
}

export function stopHoldingSoon(): void {
  const held = holding;
  setTimeout(() => held.abort(), CAUSED_WITHIN_MS);
}

/** The person has agreed. What was held goes now. */
export function releaseDepartures(): void {
  holding.abort();
  waiveUnsentInput();
  resume?.();
  resume = undefined;
}

function losesInput(sentForm: Element | undefined): boolean {
  const isSent = (field: Element) =>
    !!sentForm && (holds(sentForm, field) || formOf(field) === sentForm);
  // An editor in a frame copies its text into the form around it.
  return (isInFrame && !sentForm?.querySelector("iframe")) || !unsentFields().every(isSent);
}
