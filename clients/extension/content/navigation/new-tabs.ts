// The browser brings a tab that a click opens to the front, where it gets the person's next keys.
// So the agent's new tabs are deferred, and the worker has them opened in the background. See
// test_a_tab_opens_behind_the_persons_own.

import { BACKGROUND_KEY, type Modifier } from "../../protocol/input.ts";
import { NEW_TAB_EVENTS } from "../../protocol/page-events.ts";
import { isFromPerson, isLoneModifier, onPersonInput } from "../input/attribution.ts";
import { dropFocus } from "../input/focus.ts";
import { modifiersOf } from "../input/modifiers.ts";
import { notify, onDisconnect } from "../lib/connection.ts";
import { focusedElement, isFrame, isLink } from "../lib/dom.ts";
import { afterPageListeners, suppressEvent } from "../lib/events.ts";
import { inNextTask } from "../lib/next-task.ts";
import { focusOwnFrame } from "../lib/platform.ts";
import { isActivated, isAgentsTurn } from "../person/turns.ts";
import {
  formRequest,
  type Launch,
  launchOf,
  linkRequest,
  sendCopy,
  type TabRequest,
} from "./tab-requests.ts";

interface Pending {
  /** Absent for a window that the page has given no address yet. */
  request?: TabRequest;
  /** The number of a `window.open`, which the shim in the page's world carries out. */
  windowId?: number;
  /** The page has written into the window's document, so it needs the real one. */
  isWritten?: boolean;
}

const MAX_PENDING = 10;

let pending: Pending[] = [];
let isAgentLast = false;
let isSending = false;
/** A click lets a page open one tab, also where the browser's pop-up blocker is not asked. */
let mayLaunch = false;
/** Those of the agent's click that the page is handling right now. */
let heldKeys: Modifier[] = [];
onDisconnect(() => ([pending, isAgentLast] = [[], false]));

/** Call before anything else listens: nobody may see the key that opens the tabs. */
export function watchNewTabs(signal: AbortSignal): void {
  const options = { capture: true, signal };
  addEventListener("keyup", openOnKey, options);
  const afterPage = (listener: (event: Event) => void) => (event: Event) =>
    isAgents() && afterPageListeners(event, listener, signal);
  addEventListener("click", afterPage(deferLink), options);
  addEventListener("submit", afterPage(deferForm), options);
  const afterKeys = (event: Event) =>
    heldKeys.length > 0 && afterPageListeners(event, overrideHeldKeys, signal);
  addEventListener("click", noteHeldKeys, options);
  addEventListener("click", afterKeys, options);
  addEventListener("submit", afterKeys, options);
  addEventListener(NEW_TAB_EVENTS.submits, deferForm, options);
  addEventListener(NEW_TAB_EVENTS.opens, deferWindow, options);
  // The document may be gone before the worker answers.
  const openFirst = (event: NavigateEvent) => event.destination.sameDocument || openTabsAtOnce();
  window.navigation?.addEventListener("navigate", openFirst, { signal });
  onPersonInput((event) => {
    if (!isLoneModifier(event)) isAgentLast = false;
  }, signal);
}

/** Tabs that open from now on are the agent's, until the person's next input. */
export function deferNewTabs(): void {
  isAgentLast = mayLaunch = true;
}

/** Without a recent click or key, the browser's pop-up blocker decides as usual. */
function isAgents(): boolean {
  return isAgentLast && !isSending && isActivated() && self.origin !== "null";
}

function noteHeldKeys(event: MouseEvent): void {
  const keys = modifiersOf(event);
  if (!keys.length || isSending || isFromPerson(event) || !isAgentsTurn()) return;
  heldKeys = keys;
  inNextTask(() => (heldKeys = []));
}

/** Shift would open a window in front of the person, and gets a tab as Control does. */
function keysAskForTab(): boolean {
  return heldKeys.some((key) => key !== "Alt");
}

/**
 * What the browser makes of the keys must pass the guards, which the download of an Alt-click would
 * not. Without trusted input, the worker opens the tab. See test_a_link_opens_in_a_background_tab.
 */
function overrideHeldKeys(event: Event): void {
  if (event.defaultPrevented) return;
  if (event.type === "submit") return void (keysAskForTab() || event.preventDefault());
  const link = linkOf(event);
  if (!link || !modifiersOf(event as MouseEvent).length) return;
  event.preventDefault();
  const request = keysAskForTab() && linkRequest(link, true);
  if (request) notify({ notice: "blocked popup", url: request.url });
}

function linkOf(event: Event): HTMLAnchorElement | HTMLAreaElement | undefined {
  const link = event
    .composedPath()
    .find((at) => at instanceof Element && at.matches("a, area, input, label"));
  return isLink(link) ? link : undefined;
}

function deferLink(event: Event): void {
  const link = linkOf(event);
  // A click that the page passes on to a link has no keys.
  const byKey = keysAskForTab() && modifiersOf(event as MouseEvent).length > 0;
  if (link) deferRequest(event, () => linkRequest(link, byKey));
}

function deferForm(event: Event): void {
  const [form] = event.composedPath();
  if (form instanceof HTMLFormElement)
    deferRequest(event, () => formRequest(form, (event as SubmitEvent).submitter, keysAskForTab()));
}

function deferRequest(event: Event, requestOf: () => TabRequest | undefined): void {
  const request = isAgents() && !event.defaultPrevented && requestOf();
  if (request) defer(event, { request });
}

/** The shim asks again for a window that is still deferred, once the page has a use for it. */
function deferWindow(event: Event): void {
  // The page's world can send anything.
  const { detail } = event as CustomEvent;
  const [id, isWritten, url, target, rel]: unknown[] = Array.isArray(detail) ? detail : [];
  if (typeof id !== "number") return;
  const earlier = pending.find(({ windowId }) => windowId === id);
  const link = Object.assign(document.createElement("a"), { target: `${target}`, rel: `${rel}` });
  const isBlank = /^(about:blank)?$/.test(`${url}`);
  link.href = isBlank ? location.href : `${url}`;
  const request = linkRequest(link);
  if (!earlier && !(request && isAgents())) return;
  const now = { request: isBlank ? undefined : request, isWritten: !!isWritten };
  if (earlier) Object.assign(earlier, now);
  defer(event, earlier ? undefined : { ...now, windowId: id });
}

function defer(event: Event, entry: Pending | undefined): void {
  event.preventDefault();
  if (entry && pending.push(entry) > MAX_PENDING) pending.shift();
  notify({ notice: "new tab" });
}

/** The key that opens the tabs goes to the frame with the focus. */
export function awaitBackgroundKey(): boolean {
  if (hasDeferredTabs() && isAgentsTurn()) {
    focusOwnFrame();
    if (isFrame(focusedElement())) dropFocus();
  }
  return hasDeferredTabs();
}

export function hasDeferredTabs(): boolean {
  return pending.length > 0;
}

export function deferredUrls(): string[] {
  return pending.flatMap(({ request }) => request?.url ?? []);
}

export function dropDeferredTabs(url: string): void {
  pending = pending.filter(({ request }) => request?.url !== url);
}

/** Chromium opens a tab in the background while it handles this key, as for a Control-click. */
function openOnKey(event: KeyboardEvent): void {
  const { key, code } = BACKGROUND_KEY;
  if (!event.isTrusted || event.key !== key || event.code !== code || !event.metaKey) return;
  suppressEvent(event);
  openEach(({ request, windowId }) => {
    if (windowId !== undefined) openWindow(windowId);
    else if (request) sendCopy(request, {});
  });
}

/** For when the key cannot come. The tab is in the background too, but has no name or opener. */
export function openTabsAtOnce(): void {
  openEach(({ request, windowId }) => {
    if (request) sendCopy(request, { ctrlKey: true, metaKey: true });
    else if (windowId !== undefined) openWindow(windowId);
  });
}

function openEach(open: (entry: Pending) => void): void {
  isSending = true;
  try {
    for (const entry of pending.splice(0)) open(entry);
  } finally {
    isSending = false;
  }
}

function openWindow(id: number): void {
  dispatchEvent(new CustomEvent(NEW_TAB_EVENTS.openNow, { detail: id }));
}

/** Hands over what the worker can open itself. `needsKey`: the rest cannot wait for an address. */
export function takeLaunches(): { launch?: Launch; blocked: string[]; needsKey: boolean } {
  const requests = pending.flatMap(({ request }) => request ?? []);
  pending = pending.filter(({ request }) => !request);
  const first = mayLaunch ? requests.shift() : undefined;
  if (first) mayLaunch = false;
  return {
    launch: first && launchOf(first),
    blocked: requests.map(({ url }) => url),
    needsKey: pending.some(({ isWritten }) => isWritten),
  };
}
