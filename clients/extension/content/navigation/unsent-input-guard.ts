// Keeps a step from taking the page away while the tab holds the person's unsent input.

import { ROUTE_EVENTS } from "../../protocol/page-events.ts";
import { isSamePage } from "../../protocol/same-page.ts";
import { onPersonInput } from "../input/attribution.ts";
import { connectionSignal, notify } from "../lib/connection.ts";
import { ancestry, contains, focusedElement } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { discardUnsentInput, unsentFields } from "../person/unsent-input.ts";
import { formOf, repeaterOf } from "./repeat.ts";

// A page may leave for a while after the click.
const CAUSED_WITHIN_MS = 10_000;

let holding = new AbortController();
// This outlives the connection, since the person may take long to agree.
let resume: (() => void) | undefined;

/** Where pressing the element, or else the focused one, puts another page, if it is a link. */
export function linkTarget(id: number | null): "self" | "top" | "frame" | undefined {
  const element = id === null ? focusedElement() : elementOf(id);
  const isControl = (at: Element) => at.matches("a[href], [role=link], button, input");
  const link = element && ancestry(element).find(isControl);
  if (!(link instanceof HTMLAnchorElement)) return link?.role === "link" ? "self" : undefined;
  const { href, target } = link;
  if (!/^https?:/.test(href) || link.hasAttribute("download") || /^_blank$/i.test(target)) return;
  if (/^(_top|_parent)$/i.test(target) && window !== top) return "top";
  if (target && !target.startsWith("_")) return "frame";
  return isSamePage(href, location.href) ? undefined : "self";
}

/**
 * Until the person's next input, a navigation that would lose theirs is cancelled and reported.
 * `isInFrame`: a frame in this document holds some of it.
 */
export function guardUnsentInput(isInFrame: boolean): void {
  holding.abort();
  [holding, resume] = [new AbortController(), undefined];
  const signal = AbortSignal.any([holding.signal, connectionSignal()]);
  onPersonInput(() => holding.abort(), signal);
  // A script that sends a form reads its data, and may leave by quite another way afterwards.
  const sent: Element[] = [];
  for (const type of ["submit", "formdata"])
    addEventListener(type, ({ target }) => sent.push(target as Element), { capture: true, signal });
  const hold = (event: NavigateEvent) => {
    if (!leavesPage(event) || !losesInput(sent, isInFrame)) return;
    event.preventDefault();
    const isPushState = event.destination.sameDocument && !event.hashChange;
    if (isPushState) dispatchEvent(new Event(ROUTE_EVENTS.held));
    resume = isPushState ? () => dispatchEvent(new Event(ROUTE_EVENTS.resume)) : repeaterOf(event);
    notify({ notice: "departure held" });
  };
  window.navigation?.addEventListener("navigate", hold, { signal });
}

export function stopGuardingSoon(): void {
  const held = holding;
  setTimeout(() => held.abort(), CAUSED_WITHIN_MS);
}

/** The person has agreed. What was held goes now. */
export function allowLeaving(): void {
  holding.abort();
  discardUnsentInput();
  resume?.();
  resume = undefined;
}

function leavesPage(event: NavigateEvent): boolean {
  const { url, sameDocument } = event.destination;
  if (event.defaultPrevented || !event.cancelable || event.downloadRequest !== null) return false;
  if (!sameDocument) return /^(https?|about):/.test(url);
  // An app replaces its address to note a filter or a draft's id.
  return (
    event.navigationType === "push" && url !== location.href && !isSamePage(url, location.href)
  );
}

function losesInput(sentForms: Element[], isInFrame: boolean): boolean {
  const isSent = (field: Element) =>
    sentForms.some((form) => contains(form, field) || formOf(field) === form);
  // An editor in a frame copies its text into the form around it.
  const isFrameSent = sentForms.some((form) => form.querySelector("iframe"));
  return (isInFrame && !isFrameSent) || !unsentFields().every(isSent);
}
