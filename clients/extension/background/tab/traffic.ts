// A tab's navigations and requests, watched from an agent's first step until the tab is released.

import type { Notice } from "../../protocol/content-messages.ts";
import { downloadTracker, type GeneratedFile } from "../files/download-tracker.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { listen } from "../lib/listen.ts";
import { withTimeout } from "../lib/time.ts";
import { platform } from "../platform/index.ts";
import type { EffectLog } from "./effects.ts";
import { type Frame, ignorePageError } from "./frame.ts";
import { PollDetector } from "./poll-detector.ts";

const MAX_REQUESTS = 500;
// A page may prepare a download for a while after the click. Later ones may be the person's own.
const CAUSED_WITHIN_MS = 10_000;
const REQUESTED_WITHIN_MS = 1000;

/** `requested` until the new document commits, `parsing` until its DOM is ready. */
type Stage = "requested" | "parsing" | undefined;

type RequestDetails = chrome.webRequest.OnBeforeRequestDetails;

export interface TabRequest {
  at: number;
  method: string;
  url: string;
  initiator: string;
  isDocument: boolean;
  /** The page makes it again and again, so it says nothing about a step. */
  isPoll: boolean;
  endedAt?: number;
  /** The status, or the browser's name for the failure. None if the end was not seen. */
  outcome?: number | string;
}

export class Traffic {
  /** Why the last navigation failed, as the browser names it. */
  failure: string | undefined;
  /** Counts navigations, and requests that started. */
  navigations = 0;
  requests = 0;
  readonly polls = new PollDetector();
  failedLoads = 0;
  lastEndedAt = 0;
  socketOpenedAt = 0;
  watchedSince = 0;
  /** The last moment at which a step was running. */
  steppedAt = 0;
  /** A document has paused a navigation until the worker allows it. */
  onNavigationHeld: ((frame: Frame, held: Notice & { notice: "navigation" }) => void) | undefined;
  /** Also for a tab that we opened in the page's place. */
  onTabRecorded: ((tabId: number, url: string) => void) | undefined;
  onTabOpened: ((tabId: number) => void) | undefined;

  private readonly startedAt = new BoundedMap<string, number>(MAX_REQUESTS);
  private readonly latest = new BoundedMap<string, TabRequest>(MAX_REQUESTS);
  private requestedUrl = "";
  private stage: Stage;
  private progressed = Promise.withResolvers<void>();
  private watching: AbortController | undefined;
  private releasing = new AbortController();

  constructor(
    private readonly tabId: number,
    private readonly effects: EffectLog,
  ) {}

  /** The last load ended on the browser's error page. An aborted one leaves the page as it was. */
  get showsErrorPage(): boolean {
    return !!this.failure && !/ABORTED/.test(this.failure);
  }

  get loading(): Stage {
    return this.stage;
  }

  set loading(stage: Stage) {
    if (stage === "parsing" || this.stage === "parsing") {
      this.progressed.resolve();
      this.progressed = Promise.withResolvers();
    }
    this.stage = stage;
  }

  /** Aborts when the tab is released: on Stop, for a handoff, and once it is idle or closed. */
  get released(): AbortSignal {
    return this.releasing.signal;
  }

  /** Resolves when the new document commits or is ready, or when the time is up. */
  progress(milliseconds: number): Promise<void> {
    return withTimeout(milliseconds, this.progressed.promise, () => {});
  }

  /** A long poll from before the step is nothing to wait for. */
  inFlightSince(moment: number): boolean {
    return [...this.startedAt.values()].some((started) => started >= moment);
  }

  /** Those that began since then, in order, whether they have ended or not. */
  requestsSince(moment: number): TabRequest[] {
    return [...this.latest.values()].filter(({ at }) => at >= moment);
  }

  // Chromium sends no event at the end of a request that was paused and refused. See
  // test_a_click_does_not_get_there.
  onRequestStopped(requestId: string | undefined, frameId: number): void {
    this.startedAt.delete(requestId ?? "");
    this.recordEnd(requestId ?? "", "stopped");
    if (frameId === 0 && this.loading === "requested") this.loading = undefined;
  }

  /** If a download from this address follows, the agent caused it. */
  expectDownload(url: string, method = "GET", generated?: GeneratedFile): void {
    const { actor } = this.effects;
    if (!actor || Date.now() - this.steppedAt > CAUSED_WITHIN_MS) return;
    const onStart = (id: string) => this.effects.add({ kind: "downloads", id });
    downloadTracker.recordSource(url, { agentId: actor.id, method, generated, onStart });
  }

  recordOpenedTab(tabId: number, url: string, method = "GET"): void {
    this.onTabRecorded?.(tabId, url);
    this.effects.add({ kind: "openedTabs", tabId, url });
    this.expectDownload(url, method);
  }

  /** The step waits for this work as it does for the page's requests. */
  countAsRequest(work: Promise<unknown>): void {
    const id = crypto.randomUUID();
    this.startedAt.set(id, Date.now());
    void work.catch(ignorePageError).finally(() => this.startedAt.delete(id));
  }

  watch(): void {
    if (this.watching) return;
    this.watching = new AbortController();
    this.watchedSince = Date.now();
    this.watchNavigations(this.watching.signal);
    this.watchRequests(this.watching.signal);
  }

  release(): void {
    this.watching?.abort();
    this.watching = this.loading = this.failure = undefined;
    this.startedAt.clear();
    for (const requestId of this.latest.keys()) this.recordEnd(requestId);
    this.latest.clear();
    this.releasing.abort();
    this.releasing = new AbortController();
  }

  private recordEnd(requestId: string, outcome?: number | string): void {
    const request = this.latest.get(requestId);
    if (request && !request.endedAt) Object.assign(request, { endedAt: Date.now(), outcome });
  }

  private watchNavigations(signal: AbortSignal): void {
    type Details = { tabId: number; frameId: number; url: string; error?: string };
    const inTopFrame = (react: (details: Details) => void) => (details: Details) => {
      // Firefox reports a new tab's empty page late, when the real load has begun. See
      // test_a_load_that_fails.
      const isFirstPage = details.url === "about:blank" && !this.navigations;
      if (details.tabId === this.tabId && details.frameId === 0 && !isFirstPage) react(details);
    };
    const navigated = () => {
      this.navigations++;
      this.effects.add({ kind: "navigated" });
    };
    const requested = inTopFrame(({ url }) => {
      this.loading = "requested";
      this.requestedUrl = url;
      this.failure = undefined;
    });
    const committed = inTopFrame(() => {
      this.loading = "parsing";
      navigated();
    });
    const ready = inTopFrame(() => {
      if (this.loading === "parsing") this.loading = undefined;
    });
    const inDocument = inTopFrame(() => {
      if (this.loading === "requested" && !this.inFlightSince(0)) this.loading = undefined;
      navigated();
    });
    const failed = inTopFrame(({ error: reported = "", url }) => {
      const error = platform.errorName(reported);
      // A load that a newer one replaces is aborted, and the newer one is still under way.
      const isReplaced = /ABORTED/.test(error) && url !== this.requestedUrl;
      if (isReplaced && this.loading === "requested") return;
      this.loading = undefined;
      this.failure = error;
      this.failedLoads++;
    });
    const events = chrome.webNavigation;
    listen(signal, events.onBeforeNavigate, requested);
    listen(signal, events.onCommitted, committed);
    listen(signal, events.onDOMContentLoaded, ready);
    listen(signal, events.onCompleted, ready);
    platform.onSameDocumentNavigation(signal, inDocument);
    platform.onNavigationFailed(signal, failed);
    platform.onTabOpened(signal, ({ sourceTabId, tabId, url }) => {
      if (sourceTabId !== this.tabId || Date.now() - this.steppedAt > CAUSED_WITHIN_MS) return;
      this.recordOpenedTab(tabId, url);
      this.onTabOpened?.(tabId);
    });
  }

  private watchRequests(signal: AbortSignal): void {
    const filter: chrome.webRequest.RequestFilter = {
      urls: ["http://*/*", "https://*/*"],
      tabId: this.tabId,
      types: ["main_frame", "sub_frame", "xmlhttprequest", "script", "stylesheet"],
    };
    // The load of a page counts as that page's own request, whoever started it.
    const initiatorOf = (request: Pick<RequestDetails, "type" | "url" | "initiator">) =>
      (request.type === "main_frame" ? undefined : platform.initiatorOf(request)) ?? request.url;
    const end = (request: chrome.webRequest.WebRequestDetails, status: number | string) => {
      const { requestId, url, method } = request;
      if (this.startedAt.delete(requestId)) this.lastEndedAt = Date.now();
      this.recordEnd(requestId, status);
      // What the page cancels, or a content blocker stops, has not failed.
      const hasFailed =
        typeof status === "number" ? status >= 400 : !/ABORTED|BLOCKED_BY_CLIENT/.test(status);
      const initiator = initiatorOf(request);
      if (hasFailed) this.effects.add({ kind: "failedRequests", initiator, url, method, status });
    };
    const started = (request: RequestDetails): undefined => {
      const { requestId, url, method, type } = request;
      const at = Date.now();
      this.requests++;
      const mayBeCaused = at - this.steppedAt < REQUESTED_WITHIN_MS;
      const isPoll = type === "xmlhttprequest" && this.polls.record(method, url, mayBeCaused);
      // Also each hop of a redirect.
      if (type === "main_frame") this.requestedUrl = url;
      this.startedAt.set(requestId, at);
      const seen = { at, method, url, initiator: initiatorOf(request), isPoll };
      if (!this.latest.has(requestId))
        this.latest.set(requestId, { ...seen, isDocument: type.endsWith("_frame") });
      if (type.endsWith("_frame")) this.expectDownload(url, method);
    };
    const responded = (request: chrome.webRequest.OnResponseStartedDetails) => {
      const headers = request.responseHeaders ?? [];
      const isStream = headers.some(({ value }) => value?.startsWith("text/event-stream"));
      // A subscription never ends. The streamed answer to a POST does, but is nothing to wait for.
      if (isStream && request.method === "GET") end(request, request.statusCode);
      else if (isStream) this.startedAt.delete(request.requestId);
    };
    const completed = (request: chrome.webRequest.OnCompletedDetails) =>
      end(request, request.statusCode);
    const failed = (request: chrome.webRequest.OnErrorOccurredDetails) =>
      end(request, platform.errorName(request.error));
    const events = chrome.webRequest;
    listen(signal, events.onBeforeRequest, started, filter, platform.immediateRequestOptions);
    listen(signal, events.onResponseStarted, responded, filter, ["responseHeaders"]);
    const sockets = { urls: ["ws://*/*", "wss://*/*"], tabId: this.tabId };
    const opened = (): undefined => {
      this.socketOpenedAt = Date.now();
    };
    listen(signal, events.onBeforeRequest, opened, sockets);
    listen(signal, events.onCompleted, completed, filter);
    listen(signal, events.onErrorOccurred, failed, filter);
  }
}
