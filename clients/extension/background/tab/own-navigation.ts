// Follows the one navigation that a step starts. The page that is being left may start another, as
// when an earlier request of its own ends, and the browser then drops ours without an error. See
// test_earlier_work_never_passes_for_the_navigation.

import { listen } from "../lib/listen.ts";
import { platform } from "../platform/index.ts";

interface Navigation {
  tabId: number;
  frameId: number;
  url: string;
  transitionQualifiers?: string[];
}

export class OwnNavigation {
  hasArrived = false;
  /** The tab has begun or finished a navigation that is not this one. */
  hasRival = false;
  /** No other navigation has begun since this one. */
  isLatest = false;
  /** The address, and those that it was redirected to. */
  private readonly urls = new Set<string>();

  /** Without `url`, as for Back in a browser that hides its history, the first to begin is ours. */
  constructor(tabId: number, url: string | undefined, signal: AbortSignal) {
    if (url) this.urls.add(keyOf(url));
    const inTopFrame = (react: (at: Navigation) => void) => (at: Navigation) => {
      // Firefox reports a new tab's empty page late.
      if (at.tabId === tabId && at.frameId === 0 && at.url !== "about:blank") react(at);
    };
    const isOurs = (at: Navigation) => {
      if (this.urls.size === 0) this.urls.add(keyOf(at.url));
      return this.urls.has(keyOf(at.url));
    };
    const begun = inTopFrame((at) => {
      this.isLatest = isOurs(at);
      this.hasRival ||= !this.isLatest;
    });
    const shown = inTopFrame((at) => {
      const wasRedirected = this.isLatest && at.transitionQualifiers?.includes("server_redirect");
      if (isOurs(at) || wasRedirected) this.hasArrived = true;
      else this.hasRival = true;
    });
    const redirected = (hop: chrome.webRequest.OnBeforeRedirectDetails) => {
      if (this.urls.has(keyOf(hop.url))) this.urls.add(keyOf(hop.redirectUrl));
    };
    listen(signal, chrome.webNavigation.onBeforeNavigate, begun);
    listen(signal, chrome.webNavigation.onCommitted, shown);
    platform.onSameDocumentNavigation(signal, shown);
    const filter = { urls: ["http://*/*", "https://*/*"], tabId };
    listen(signal, chrome.webRequest.onBeforeRedirect, redirected, {
      ...filter,
      types: ["main_frame"],
    });
  }

  get isReplaced(): boolean {
    return this.hasRival && !this.hasArrived && !this.isLatest;
  }
}

/** Browsers leave the credentials and the fragment out of some events. */
function keyOf(address: string): string {
  const url = URL.parse(address);
  return url ? url.origin + url.pathname + url.search : address;
}
