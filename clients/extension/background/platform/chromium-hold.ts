// Holds navigations in Chromium, which has no blocking `webRequest`. A session rule redirects the
// request to an address of the extension, and this worker answers that once it is checked: with a
// 307 back, which keeps the method, the body and the opener, or with a 204, which leaves the page
// as it was. It needs no debugger, and if the worker dies, the request has nowhere to go.
// tests/e2e/test_closed_sites.py and tests/consent/test_visits.py cover it.

import { BoundedMap } from "../lib/bounded-map.ts";
import { listen } from "../lib/listen.ts";
import { poll, withTimeout } from "../lib/time.ts";
import { HOLD_PATH, REFUSED, rulesFor, rulesToPass } from "./hold-rules.ts";
import type { HeldNavigation, HoldScope, NavigationCheck, NavigationHolder } from "./hold-scope.ts";
import { type Rule, SessionRules } from "./session-rules.ts";

const EVENT_DELAY_MS = 2000;
const PASS_TIMEOUT_MS = 10_000;
// The browser ends a worker that takes five minutes over one event.
const FETCH_EVENT_TIMEOUT_MS = 4 * 60_000;

type HeldRequest = Request & { isHistoryNavigation: boolean; isReloadNavigation: boolean };

/** Gives whether a navigation that may go to its site may also send what it carries. */
type FormCheck = (navigation: HeldNavigation, request: Request) => Promise<boolean>;

interface FetchEvent extends Event {
  request: HeldRequest;
  respondWith(response: Promise<Response>): void;
}

/** What `webRequest` reported of a navigation. The worker's own event does not name the tab. */
interface TrackedNavigation extends HeldNavigation {
  requestId: string;
  /** The end of the hold's address, if the navigation gets there. */
  key?: string;
  /** Where its last answer redirects to. */
  location?: string;
  /** A site other than the initiator has redirected it. */
  isTainted: boolean;
  decision?: Promise<boolean>;
}

export class ChromiumHolder implements NavigationHolder {
  private scope: HoldScope = { tabs: [], openerHosts: [], otherTabIds: [] };
  private check: NavigationCheck | undefined;
  private watching: AbortController | undefined;
  private readonly requests = new BoundedMap<string, TrackedNavigation>(200);
  /** By request id. */
  private readonly passes = new Map<string, Rule[]>();
  private readonly rules = new SessionRules("navigations", () => {
    const held = rulesFor(this.scope, chrome.runtime.getURL(HOLD_PATH));
    return held.length > 0 ? [...held, ...[...this.passes.values()].flat()] : [];
  });

  /** Call as the worker loads, or the browser does not wake it for a held request. */
  constructor(private readonly checkForm: FormCheck) {
    addEventListener("fetch", (event) => {
      const { request } = event as FetchEvent;
      if (request.mode === "navigate" && new URL(request.url).pathname === HOLD_PATH)
        (event as FetchEvent).respondWith(this.respond(request));
    });
    this.rules.update().catch(console.error);
  }

  async hold(scope: HoldScope, check: NavigationCheck): Promise<void> {
    [this.scope, this.check] = [scope, check];
    if (scope.tabs.length > 0) this.watch();
    await this.rules.update();
    if (this.scope.tabs.length > 0) return;
    this.watching?.abort();
    this.watching = undefined;
    // A request may still be on its way here.
    setTimeout(() => this.watching || this.requests.clear(), EVENT_DELAY_MS);
  }

  private watch(): void {
    if (this.watching) return;
    this.watching = new AbortController();
    const { signal } = this.watching;
    const events = chrome.webRequest;
    const filter: chrome.webRequest.RequestFilter = {
      urls: ["http://*/*", "https://*/*"],
      types: ["main_frame", "sub_frame"],
    };
    const onRequest = (request: chrome.webRequest.OnBeforeRequestDetails) => {
      const { requestId, tabId, url, method, initiator } = request;
      const last = this.requests.get(requestId);
      const isTainted = last?.url === url ? last.isTainted : !!last && taints(last, url);
      const frameId = request.type === "main_frame" ? 0 : request.frameId;
      const tracked = { requestId, tabId, frameId, url, method, initiator, isTainted };
      // Nobody waits for a prerendered page, so it is refused without a check.
      const decision =
        request.documentLifecycle === "prerender" ? Promise.resolve(false) : undefined;
      this.requests.set(requestId, { ...tracked, decision, key: keyOf(url) });
      return undefined;
    };
    const onResponse = (details: chrome.webRequest.OnHeadersReceivedDetails) => {
      const { requestId, responseHeaders } = details;
      const tracked = this.requests.get(requestId);
      const location = responseHeaders?.find(({ name }) => /^location$/i.test(name))?.value;
      if (tracked) [tracked.key, tracked.location] = [undefined, location];
      this.endPass(requestId);
      return undefined;
    };
    listen(signal, events.onBeforeRequest, onRequest, filter);
    listen(signal, events.onHeadersReceived, onResponse, filter, ["responseHeaders"]);
    listen(signal, events.onBeforeRedirect, (redirect) => this.onRedirect(redirect), filter);
    listen(signal, events.onErrorOccurred, (each) => this.requests.delete(each.requestId), filter);
  }

  private onRedirect({ requestId, redirectUrl }: chrome.webRequest.OnBeforeRedirectDetails) {
    const tracked = this.requests.get(requestId);
    const url = tracked?.location && URL.parse(tracked.location, tracked.url);
    if (!tracked || !url || !redirectUrl.startsWith("chrome-extension:")) return;
    url.hash ||= new URL(tracked.url).hash;
    const isTainted = taints(tracked, url.href);
    const key = String(tracked.tabId);
    this.requests.set(requestId, { ...tracked, url: url.href, isTainted, key });
  }

  private async respond(request: HeldRequest): Promise<Response> {
    const address = request.url.slice(request.url.indexOf("?") + 1);
    if (address === REFUSED) return noContent();
    const key = keyOf(address);
    const find = () => [...this.requests.values()].findLast((tracked) => tracked.key === key);
    const tracked = await poll(this.watching ? EVENT_DELAY_MS : 0, find);
    if (!tracked) return this.respondUntracked(request, address);
    const isFromHistory = request.isHistoryNavigation || request.isReloadNavigation;
    const navigation = { ...tracked, method: request.method, isFromHistory };
    tracked.decision ??= this.check?.(navigation).then(
      (mayGo) => mayGo && this.checkForm(navigation, request),
    );
    const decision = Promise.resolve(tracked.decision);
    const mayGo = await withTimeout(FETCH_EVENT_TIMEOUT_MS, decision, () => undefined);
    if (mayGo === undefined) {
      this.requests.set(tracked.requestId, tracked);
      return Response.redirect(request.url, 307);
    }
    tracked.key = undefined;
    if (!mayGo || !/^https?:/.test(tracked.url)) return noContent();
    const { requestId } = tracked;
    this.passes.set(requestId, rulesToPass(navigation, !tracked.isTainted));
    await this.rules.update();
    // No event comes for a request that a service worker answers.
    setTimeout(() => this.endPass(requestId), PASS_TIMEOUT_MS);
    return Response.redirect(tracked.url, 307);
  }

  /** For a request that a page sent here itself, or that a killed worker's rule did. */
  private async respondUntracked(request: HeldRequest, address: string): Promise<Response> {
    await this.rules.update();
    if (Date.now() - this.rules.foundAt > EVENT_DELAY_MS) return Response.error();
    // A reload is of the error page on which a held request ended when that worker died.
    const mayGo =
      /^https?:/.test(address) && !request.isReloadNavigation && request.method === "GET";
    return mayGo ? Response.redirect(address, 307) : noContent();
  }

  private endPass(requestId: string): void {
    if (this.passes.delete(requestId)) this.rules.update().catch(console.error);
  }
}

function noContent(): Response {
  // Without a type, it becomes a failed download. See test_a_click_does_not_get_there.
  return new Response(null, { status: 204, headers: { "Content-Type": "text/html" } });
}

/** As a query, an address has some more of its characters escaped. */
function keyOf(address: string): string {
  return new URL(`https://key.invalid/?${address}`).search.slice(1);
}

/** https://fetch.spec.whatwg.org/#concept-request-tainted-origin */
function taints({ url, initiator, isTainted }: TrackedNavigation, nextUrl: string): boolean {
  const { origin } = new URL(url);
  return isTainted || (origin !== initiator && origin !== new URL(nextUrl).origin);
}
