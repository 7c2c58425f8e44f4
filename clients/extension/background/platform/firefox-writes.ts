// Holds writes in Firefox. A request passes three events, in this order. `proxy.onRequest` gives its
// headers. `onBeforeRequest` gives its body, and holds it. If the event page dies, Firefox lets the
// request go on, so `onBeforeSendHeaders` then starts a new page, which cancels it. That is the last
// event that can, and so the write cannot be held there. See test_guard_fails_closed.py.

import { isWriteMethod, type RawWrite } from "../../protocol/writes.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { sleep } from "../lib/time.ts";
import {
  isFirefoxWebTransport,
  isInScope,
  isSameWrite,
  originOf,
  type Request,
  rawWriteOf,
} from "./firefox-requests.ts";
import {
  EMPTY_WRITE_SCOPE,
  isBlockedBy,
  NO_TAB,
  type WriteHolder,
  type WriteListener,
  type WriteScope,
} from "./write-hold.ts";

type Response = chrome.webRequest.BlockingResponse;
type ProxyApi = { onRequest: typeof chrome.webRequest.onSendHeaders };

interface Unsent {
  write: RawWrite;
  /** Set once a tab's write is allowed, since its service worker may then send it as its own. */
  mayBePassedOn?: boolean;
  onEnd(hasLeft: boolean): void;
}

const FILTER = {
  urls: ["<all_urls>"],
  types: ["main_frame", "sub_frame", "xmlhttprequest", "ping", "beacon", "other", "websocket"],
} as chrome.webRequest.RequestFilter;
const STORAGE_KEY = "writeScope";
const CANCEL = { cancel: true };
const MAX_REQUESTS = 1000;
const LEAVE_TIMEOUT_MS = 2000;
/** Time for the requests that began while the page was dead to reach the last event. */
const HANDOVER_MS = 5000;
const KEEP_ALIVE_MS = 20_000;

export class FirefoxWriteHolder implements WriteHolder {
  private scope = EMPTY_WRITE_SCOPE;
  private socketlessTabIds = new Set<number>();
  private holding: AbortController | undefined;
  private readonly firstHold = Promise.withResolvers<void>();
  // These go by request id, which a redirect keeps.
  private readonly headers = new BoundedMap<string, Request["requestHeaders"]>(MAX_REQUESTS);
  private readonly allowedOrigins = new BoundedMap<string, string>(MAX_REQUESTS);
  /** Writes that have not reached the network yet. */
  private readonly unsent = new BoundedMap<string, Unsent>(MAX_REQUESTS);

  constructor(private readonly listener: WriteListener) {
    void this.cancelOrphans();
    // Or the person's requests would each wait for a page that had gone idle to start again.
    setInterval(chrome.runtime.getPlatformInfo, KEEP_ALIVE_MS);
  }

  async hold(scope: WriteScope): Promise<void> {
    this.scope = scope;
    this.socketlessTabIds = new Set(scope.socketlessTabIds);
    const { tabIds, origins, socketlessTabIds, blocked } = scope;
    if ([tabIds, origins, socketlessTabIds, blocked].some(({ length }) => length)) {
      this.holding ??= this.listenToRequests();
    } else {
      this.holding?.abort();
      this.holding = undefined;
      this.unsent.clear();
    }
    await chrome.storage.session.set({ [STORAGE_KEY]: scope });
    // Listeners are added in another process, which answers calls in their order.
    await chrome.tabs.query({ active: true });
    this.firstHold.resolve();
  }

  async canHold(): Promise<boolean> {
    return true;
  }

  /**
   * Firefox wakes the page only for a listener that was added as it loaded. It does so even if the
   * listener was removed later, which spares the person's requests the wait while the page lives.
   * See https://bugzil.la/1899767.
   */
  private async cancelOrphans(): Promise<void> {
    const stored = chrome.storage.session.get<Record<string, WriteScope>>(STORAGE_KEY);
    const cancelIfOrphan = async (request: Request): Promise<Response> => {
      const scope = (await stored)[STORAGE_KEY] ?? EMPTY_WRITE_SCOPE;
      const isOrphan = isWriteMethod(request.method) && !this.allowedOrigins.has(request.requestId);
      return isOrphan && (isInScope(request, scope) || isBlockedBy(scope, request))
        ? this.block(request)
        : {};
    };
    const starting = new AbortController();
    const event = chrome.webRequest.onBeforeSendHeaders;
    listen(starting.signal, event, failingClosed(cancelIfOrphan), FILTER, ["blocking"]);
    await Promise.all([this.firstHold.promise.then(() => sleep(HANDOVER_MS)), stored]);
    starting.abort();
  }

  private listenToRequests(): AbortController {
    const holding = new AbortController();
    const { signal } = holding;
    // It must give undefined, which leaves the person's proxy as it is.
    const noteHeaders = (request: Request): undefined => {
      if (isWriteMethod(request.method) || isFirefoxWebTransport(request))
        this.headers.set(request.requestId, request.requestHeaders);
    };
    const { onRequest } = chrome.proxy as unknown as ProxyApi;
    listen(signal, onRequest, noteHeaders, FILTER, ["requestHeaders"]);
    const events = chrome.webRequest;
    const respond = failingClosed((request) => this.respond(request));
    listen(signal, events.onBeforeRequest, respond, FILTER, ["blocking", "requestBody"]);
    listen(signal, events.onSendHeaders, (at) => this.end(at.requestId, true), FILTER);
    listen(signal, events.onCompleted, (at) => this.end(at.requestId, true), FILTER);
    listen(signal, events.onErrorOccurred, (at) => this.end(at.requestId, false), FILTER);
    return holding;
  }

  private async respond(details: Request): Promise<Response> {
    const request = { ...details, requestHeaders: this.headers.get(details.requestId) };
    this.headers.delete(request.requestId);
    if (request.type === "websocket" || isFirefoxWebTransport(request))
      return (await this.isSocketless(request)) ? this.block(request) : {};
    if (isWriteMethod(request.method)) {
      if (isBlockedBy(this.scope, request)) return this.block(request);
      if (isInScope(request, this.scope) && !(await this.mayGo(request))) return CANCEL;
    }
    if (request.type === "main_frame") this.socketlessTabIds.delete(request.tabId);
    return {};
  }

  private async mayGo(request: Request): Promise<boolean> {
    const { requestId, tabId } = request;
    const { origin } = new URL(request.url);
    if (this.allowedOrigins.get(requestId) === origin) return true;
    this.allowedOrigins.delete(requestId);
    const write = rawWriteOf(request);
    const mayGo =
      (tabId === NO_TAB && this.isPassedOn(write)) || (await this.check(request, write));
    if (mayGo) this.allowedOrigins.set(requestId, origin);
    return mayGo;
  }

  /** Firefox shows a write twice if the page's service worker passes it on. */
  private isPassedOn(write: RawWrite): boolean {
    const [requestId] =
      [...this.unsent].find(([, at]) => at.mayBePassedOn && isSameWrite(write, at.write)) ?? [];
    if (requestId) this.end(requestId, true);
    return !!requestId;
  }

  private async check(request: Request, write: RawWrite): Promise<boolean> {
    const { requestId, tabId, type } = request;
    // Firefox says that the page has given up a request only once it is let go.
    const hasLeft = Promise.withResolvers<boolean>();
    const unsent: Unsent = { write, onEnd: hasLeft.resolve };
    this.unsent.set(requestId, unsent);
    const mayGo = await this.listener.check({
      ...write,
      requestId,
      tabId,
      initiator: originOf(request),
      navigates: type === "main_frame" ? "top" : type === "sub_frame" ? "frame" : undefined,
      abandoned: new AbortController().signal,
      hasLeft: hasLeft.promise,
    });
    unsent.mayBePassedOn = mayGo && tabId !== NO_TAB;
    // A service worker may take its time.
    if (mayGo) setTimeout(hasLeft.resolve, LEAVE_TIMEOUT_MS, true);
    else this.end(requestId, false);
    return mayGo;
  }

  private end(requestId: string, hasLeft: boolean): void {
    this.unsent.get(requestId)?.onEnd(hasLeft);
    this.unsent.delete(requestId);
  }

  /** A worker's socket and a WebTransport name no tab, and so go by their origin. */
  private async isSocketless(request: Request): Promise<boolean> {
    if (request.tabId !== NO_TAB) return this.socketlessTabIds.has(request.tabId);
    const tabs = await Promise.all(
      [...this.socketlessTabIds].map((id) => chrome.tabs.get(id).catch(ignoreBrowserError)),
    );
    return tabs.some((tab) => URL.parse(tab?.url ?? "")?.origin === originOf(request));
  }

  private block(request: Request): Response {
    const { tabId, method, url } = request;
    this.listener.onBlocked({ tabId, method, url, initiator: originOf(request) });
    return CANCEL;
  }
}

/** Firefox sends a request whose listener fails. Its listeners may answer with a promise. */
function failingClosed(respond: (request: Request) => Promise<Response>) {
  return (request: Request) =>
    respond(request).catch((error) => {
      console.error(error);
      return CANCEL;
    }) as Response;
}
