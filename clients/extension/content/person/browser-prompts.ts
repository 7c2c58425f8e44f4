// Keeps the browser's own prompts off the person's screen, and the page away from their clipboard,
// for as long as the page is reacting to an agent. A shim in the page's own world asks here before
// each such call. Links to other applications are cancelled here. See test_browser_prompts.py.

import { appSchemeOf } from "../../protocol/app-links.ts";
import { PROMPT_TYPES } from "../../protocol/content-messages.ts";
import { NEW_TAB_EVENTS, PROMPT_EVENTS } from "../../protocol/page-events.ts";
import { isLoneModifier, onPersonInput } from "../input/attribution.ts";
import { ListenerGroup, notify, onDisconnect } from "../lib/connection.ts";
import { isLink } from "../lib/dom.ts";
import { afterPageListeners } from "../lib/events.ts";

const MAX_COPIED_LENGTH = 20_000;

const refusing = new ListenerGroup();
onDisconnect(() => dispatchEvent(new Event(PROMPT_EVENTS.remove)));

/** Until `allowPrompts`, or the person's next key or click. */
export function refusePrompts(): void {
  const signal = refusing.restart();
  const options = { capture: true, signal };
  onPersonInput((event) => isLoneModifier(event) || allowPrompts(), signal);
  addEventListener(PROMPT_EVENTS.asks, (event) => event.preventDefault(), options);
  addEventListener(PROMPT_EVENTS.refused, reportRefusal, options);

  const afterPage = (listener: EventListener) => (event: Event) =>
    afterPageListeners(event, listener, signal);
  addEventListener("click", afterPage(refuseAppLink), options);
  addEventListener(NEW_TAB_EVENTS.opens, refuseAppWindow, options);
  const refuseFrame = (event: Event) => refuseApp(event, String((event as CustomEvent).detail));
  addEventListener(PROMPT_EVENTS.loadsFrame, refuseFrame, options);
  const refuseNavigation = (event: NavigateEvent) => refuseApp(event, event.destination.url);
  window.navigation?.addEventListener("navigate", refuseNavigation, { signal });
  for (const type of ["copy", "cut"]) addEventListener(type, afterPage(keepOffClipboard), options);
  dispatchEvent(new Event(PROMPT_EVENTS.ready));
}

export function allowPrompts(): void {
  refusing.stop();
}

function reportRefusal(event: Event): void {
  // The page's world can send anything.
  const [, name, subject = ""] = /^([^:]*):(.*)/s.exec(String((event as CustomEvent).detail)) ?? [];
  const type = PROMPT_TYPES.find((known) => known === name);
  if (type) notify({ notice: "prompt", type, subject: subject.slice(0, 40) });
  else if (name === "copy") reportCopy(subject);
}

function reportCopy(text: string): void {
  notify({ notice: "copied", text: text.slice(0, MAX_COPIED_LENGTH), length: text.length });
}

/** For a page that kept the browser's own `execCommand` from before the shim came. */
function keepOffClipboard(event: Event): void {
  // Without a recent click or key, it came from the browser's menu.
  if (!event.isTrusted || !navigator.userActivation.isActive) return;
  const data = (event as ClipboardEvent).clipboardData;
  reportCopy(event.defaultPrevented ? (data?.getData("text/plain") ?? "") : `${getSelection()}`);
  data?.clearData();
  event.preventDefault();
}

function refuseAppLink(event: Event): void {
  const link = event.composedPath().find(isLink);
  if (link && !link.isContentEditable) refuseApp(event, link.href);
}

function refuseAppWindow(event: Event): void {
  const { detail } = event as CustomEvent;
  if (Array.isArray(detail)) refuseApp(event, String(detail[2]));
}

function refuseApp(event: Event, url: string): void {
  const scheme = appSchemeOf(url);
  if (!scheme || event.defaultPrevented || !event.cancelable) return;
  event.preventDefault();
  notify({ notice: "prompt", type: "open in app", subject: scheme.slice(0, 40) });
}
