// `navigation/` steps in before the agent's input takes the page away or opens a tab. This file
// defers a navigation to another origin until the worker has checked it. Chromium's network rules
// miss one that a service worker or a prefetched page answers, and Safari has no such rules. The
// page is told no grants: it only learns which of the sites that it names itself are not open. See
// test_a_service_worker_is_no_way_in.

import { onPersonInput } from "../input/attribution.ts";
import { pointerTarget } from "../input/pointer-reports.ts";
import { ListenerGroup, notify, onDisconnect } from "../lib/connection.ts";
import { repeaterOf, resubmit } from "./repeat.ts";

const TARGETS_FRAME =
  ":is(a, area, form, base)[target]:not([target^=_], [target='']), [formtarget]";
const POSTS_OR_OPENS_TAB = "form[action], [formaction], a[target], a:focus, a:hover";
const MAX_ORIGINS = 100;

const holding = new ListenerGroup();
let held: { id: number; url: string; resume(): void } | undefined;
let lastId = 0;
let resumedUrl: string | undefined;
onDisconnect(() => (held = undefined));

/** What a step could set off here, beside a plain link. */
export function destinations(): { aimsAtFrame: boolean; origins: string[] } {
  const origins = new Set<string>();
  const aimedAt = pointerTarget()?.closest("a") ?? [];
  for (const element of [aimedAt, ...document.querySelectorAll(POSTS_OR_OPENS_TAB)].flat()) {
    const [address] = ["formaction", "action", "href"].flatMap(
      (name) => element.getAttribute(name) ?? [],
    );
    const named = URL.parse(address ?? "", document.baseURI)?.origin ?? "";
    if (/^https?:/.test(named) && named !== origin) origins.add(named);
  }
  const aimsAtFrame = !!document.querySelector(window === top ? TARGETS_FRAME : "a[href], form");
  return { aimsAtFrame, origins: [...origins].slice(0, MAX_ORIGINS) };
}

/**
 * Until the person's next input. A GET in this tab can be repeated exactly. A POST or a new tab
 * cannot, so those are deferred only for the origins given.
 */
export function holdNavigations(posts: string[] = [], newTabs: string[] = []): void {
  const signal = holding.restart();
  onPersonInput(stopHoldingNavigations, signal);
  window.navigation?.addEventListener("navigate", (event) => hold(event, posts), { signal });
  addEventListener("click", (event) => holdNewTab(event, newTabs), { signal });
  addEventListener("submit", (event) => holdFormInNewTab(event, posts), { signal });
}

export function stopHoldingNavigations(): void {
  holding.stop();
}

/** Nothing happens if a later navigation has replaced it. */
export function resumeNavigation(id: number): void {
  if (held?.id !== id) return;
  const { url, resume } = held;
  [held, resumedUrl] = [undefined, url];
  resume();
}

function defer(event: Event, url: string, method: string, resume?: () => void): void {
  event.preventDefault();
  held = resume && { id: lastId + 1, url, resume };
  notify({ notice: "navigation", id: ++lastId, url, method, opensTab: !resume });
}

function hold(event: NavigateEvent, posts: string[]): void {
  const { destination, formData, sourceElement } = event;
  const { url } = destination;
  if (event.defaultPrevented || !event.cancelable || destination.sameDocument) return;
  const isResumed = url === resumedUrl;
  held = resumedUrl = undefined;
  if (isResumed || !/^https?:/.test(url) || new URL(url).origin === origin) return;
  // What a page loads into its frame is no visit.
  if (event.downloadRequest !== null || (window !== top && !sourceElement)) return;
  if (!formData) defer(event, url, "GET", repeaterOf(event));
  else if (posts.includes(new URL(url).origin)) defer(event, url, "POST", repeaterOf(event));
}

function holdNewTab(event: MouseEvent, origins: string[]): void {
  const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
  if (!link || event.defaultPrevented || !origins.includes(link.origin)) return;
  if (link.target === "_blank" || event.ctrlKey || event.metaKey || event.shiftKey)
    defer(event, link.href, "GET");
}

function holdFormInNewTab(event: SubmitEvent, origins: string[]): void {
  const form = event.target as HTMLFormElement;
  const attribute = (name: string) =>
    event.submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
  const url = URL.parse(attribute("action"), document.baseURI);
  const isPost = attribute("method").toLowerCase() === "post";
  if (!url || event.defaultPrevented || !isPost || attribute("target") !== "_blank") return;
  if (url.href === resumedUrl) resumedUrl = undefined;
  else if (origins.includes(url.origin))
    defer(event, url.href, "POST", () => resubmit(event.submitter ?? form));
}
