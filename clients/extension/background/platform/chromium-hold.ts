// Holds navigations in Chromium, which has no blocking `webRequest`. A session rule redirects the
// request to an address of the extension, and this worker answers that once it is judged: with a
// 307 back, which keeps the method, the body and the opener, or with a 204, which leaves the page
// as it was. It needs no debugger, and if the worker dies, the request has nowhere to go.

import { BoundedMap } from "../lib/bounded-map.ts";
import { listen } from "../lib/listen.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { poll, withTimeout } from "../lib/time.ts";
import { type Rule, rulesFor, rulesToPass } from "./hold-rules.ts";
import type { HeldNavigation, HoldScope, NavigationCheck, NavigationHolder } from "./hold-scope.ts";

const HOLD_PATH = "/held";
const LATEST_NEWS_MS = 2000;
const LONGEST_PASS_MS = 10_000;
// The browser ends a worker that takes five minutes over one event.
const LONGEST_EVENT_MS = 4 * 60_000;

interface FetchEvent extends Event {
  request: Request & { isHistoryNavigation: boolean; isReloadNavigation: boolean };
  respondWith(response: Promise<Response>): void;
}

/** What `webRequest` has told of a navigation. The worker's own event does not name the tab. */
interface Seen extends HeldNavigation {
  /** The end of the hold's address, if the navigation gets there. */
  key?: string;
  /** Where its last answer redirects to. */
  location?: string;
  /** A site other than the initiator has redirected it. */
  isTainted: boolean;
  verdict?: Promise<boolean>;
}

export class ChromiumHolder implements NavigationHolder {
  private scope: HoldScope = { tabs: [], openerHosts: [], otherTabIds: [] };
  private judge: NavigationCheck | undefined;
  private watching: AbortController | undefined;
  private readonly seen = new BoundedMap<string, Seen>(200);
  /** By request id. */
  private readonly passes = new Map<string, Rule[]>();
  private readonly inTurn = serialQueue();
  /** Undefined until the rules that a killed worker left are gone. */
  private inForce: { ids: number[]; json: string } | undefined;
  private foundRulesAt = 0;

  /** Call as the worker loads, or the browser does not wake it for a held request. */
  constructor() {
    addEventListener("fetch", (event) => {
      const { request } = event as FetchEvent;
      if (request.mode === "navigate" && new URL(request.url).pathname === HOLD_PATH)
        (event as FetchEvent).respondWith(this.answer(request));
    });
    this.enforce().catch(console.error);
  }

  async hold(scope: HoldScope, judge: NavigationCheck): Promise<void> {
    [this.scope, this.judge] = [scope, judge];
    if (scope.tabs.length > 0) this.watch();
    await this.enforce();
    if (this.scope.tabs.length > 0) return;
    this.watching?.abort();
    this.watching = undefined;
    // A request may still be on its way here.
    setTimeout(() => this.watching || this.seen.clear(), LATEST_NEWS_MS);
  }

  private enforce(): Promise<void> {
    return this.inTurn(async () => {
      const held = rulesFor(this.scope, chrome.runtime.getURL(HOLD_PATH));
      const rules = held.length > 0 ? [...held, ...[...this.passes.values()].flat()] : [];
      const json = JSON.stringify(rules);
      if (json === this.inForce?.json) return;
      const { declarativeNetRequest: api } = chrome;
      const removeRuleIds = this.inForce?.ids ?? (await api.getSessionRules()).map(({ id }) => id);
      const addRules = rules.map((rule, index) => ({ ...rule, id: index + 1 }));
      await api.updateSessionRules({ removeRuleIds, addRules });
      if (!this.inForce && removeRuleIds.length > 0) this.foundRulesAt = Date.now();
      this.inForce = { ids: addRules.map(({ id }) => id), json };
    });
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
    const noteRequest = (request: chrome.webRequest.OnBeforeRequestDetails) => {
      const { requestId, tabId, url, method, initiator } = request;
      const last = this.seen.get(requestId);
      const isTainted = last?.url === url ? last.isTainted : !!last && taints(last, url);
      const frameId = request.type === "main_frame" ? 0 : request.frameId;
      const seen = { requestId, tabId, frameId, url, method, initiator, isTainted };
      // Nobody waits for a page that is only being prepared, so it gets no verdict but no.
      const verdict =
        request.documentLifecycle === "prerender" ? Promise.resolve(false) : undefined;
      this.seen.set(requestId, { ...seen, verdict, key: keyOf(url) });
      return undefined;
    };
    const noteAnswer = (answer: chrome.webRequest.OnHeadersReceivedDetails) => {
      const seen = this.seen.get(answer.requestId);
      const location = answer.responseHeaders?.find(({ name }) => /^location$/i.test(name))?.value;
      if (seen) [seen.key, seen.location] = [undefined, location];
      this.endPass(answer.requestId);
      return undefined;
    };
    listen(signal, events.onBeforeRequest, noteRequest, filter);
    listen(signal, events.onHeadersReceived, noteAnswer, filter, ["responseHeaders"]);
    listen(signal, events.onBeforeRedirect, (redirect) => this.noteRedirect(redirect), filter);
    listen(signal, events.onErrorOccurred, ({ requestId }) => this.seen.delete(requestId), filter);
  }

  private noteRedirect({ requestId, redirectUrl }: chrome.webRequest.OnBeforeRedirectDetails) {
    const seen = this.seen.get(requestId);
    const url = seen?.location && URL.parse(seen.location, seen.url);
    if (!seen || !url || !redirectUrl.startsWith("chrome-extension:")) return;
    url.hash ||= new URL(seen.url).hash;
    const isTainted = taints(seen, url.href);
    this.seen.set(requestId, { ...seen, url: url.href, isTainted, key: String(seen.tabId) });
  }

  private async answer(request: FetchEvent["request"]): Promise<Response> {
    const address = request.url.slice(request.url.indexOf("?") + 1);
    const key = keyOf(address);
    const find = () => [...this.seen.values()].findLast((seen) => seen.key === key);
    const seen = await poll(this.watching ? LATEST_NEWS_MS : 0, find);
    if (!seen) return this.answerStray(request, address);
    const isFromHistory = request.isHistoryNavigation || request.isReloadNavigation;
    const navigation = { ...seen, method: request.method, isFromHistory };
    seen.verdict ??= this.judge?.(navigation);
    const mayGo = await withTimeout(
      LONGEST_EVENT_MS,
      Promise.resolve(seen.verdict),
      () => undefined,
    );
    if (mayGo === undefined) {
      this.seen.set(seen.requestId ?? "", seen);
      return Response.redirect(request.url, 307);
    }
    seen.key = undefined;
    if (!mayGo || !/^https?:/.test(seen.url)) return stay();
    const requestId = seen.requestId ?? "";
    this.passes.set(requestId, rulesToPass(navigation, !seen.isTainted));
    await this.enforce();
    // Nothing is heard of a request that a service worker answers.
    setTimeout(() => this.endPass(requestId), LONGEST_PASS_MS);
    return Response.redirect(seen.url, 307);
  }

  /** For a request that a page sent here itself, or that a killed worker's rule did. */
  private async answerStray(request: FetchEvent["request"], address: string): Promise<Response> {
    await this.enforce();
    if (Date.now() - this.foundRulesAt > LATEST_NEWS_MS) return Response.error();
    // A reload is of the error page on which a held request ended when that worker died.
    const mayGo = /^https?:/.test(address) && !request.isReloadNavigation;
    return mayGo ? Response.redirect(address, 307) : stay();
  }

  private endPass(requestId: string): void {
    if (this.passes.delete(requestId)) this.enforce().catch(console.error);
  }
}

function stay(): Response {
  // Without a type, it becomes a failed download. See test_a_click_does_not_get_there.
  return new Response(null, { status: 204, headers: { "Content-Type": "text/html" } });
}

/** As a query, an address has some more of its characters escaped. */
function keyOf(address: string): string {
  return new URL(`https://key.invalid/?${address}`).search.slice(1);
}

/** https://fetch.spec.whatwg.org/#concept-request-tainted-origin */
function taints({ url, initiator, isTainted }: Seen, nextUrl: string): boolean {
  const { origin } = new URL(url);
  return isTainted || (origin !== initiator && origin !== new URL(nextUrl).origin);
}
