// Holds writes in Chromium. The debugger pauses them, and `paused-write.ts` keeps a detach from
// sending one. Where the debugger does not reach, the rules of `write-rules.ts` stop them.

import { isWriteMethod } from "../../protocol/writes.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { listen } from "../lib/listen.ts";
import { type Attached, FetchSessions } from "./fetch-sessions.ts";
import { setRedirectHidden } from "./hidden-redirect.ts";
import type { HeldNavigation } from "./hold-scope.ts";
import { type Paused, PausedWrite, type Session, send } from "./paused-write.ts";
import { SessionRules } from "./session-rules.ts";
import {
  addressOf,
  EMPTY_WRITE_SCOPE,
  type HeldWrite,
  isBlockedBy,
  NO_TAB,
  type WriteHolder,
  type WriteListener,
  type WriteScope,
  withoutFragment,
} from "./write-hold.ts";
import { type Coverage, gapsIn, writeRulesFor } from "./write-rules.ts";

// Time for a check that asks nobody. Its request then goes on as if it had never been paused.
const PARK_AFTER_MS = 10;
// A request that follows no redirect can leave only if it was never parked.
const PARK_LATE_AFTER_MS = 500;
const MAX_REMEMBERED = 500;
const MAX_FORM_BYTES = 2_000_000;

/** A write that was allowed, by the id of its latest pause. */
interface Allowed {
  write: PausedWrite;
  isResent: boolean;
}

export class ChromiumWriteHolder implements WriteHolder {
  private scope: WriteScope | undefined;
  private watching: AbortController | undefined;
  private readonly sessions = new FetchSessions(() => this.rules.update());
  private readonly rules: SessionRules = new SessionRules("writes", () =>
    writeRulesFor(this.scope ?? EMPTY_WRITE_SCOPE, this.coverage, location.origin),
  );
  private readonly waiting = new Map<string, { write: PausedWrite; gone: AbortController }>();
  private readonly allowed = new BoundedMap<string, Allowed>(MAX_REMEMBERED);
  /** By tab: a form that was checked before the debugger came, which may still see it. */
  private readonly checkedForms = new Map<number, string>();
  /** Addresses whose failure is our own answer, and not a rule's. */
  private readonly failed = new BoundedMap<string, number>(MAX_REMEMBERED);
  private readonly followsNoRedirect = new BoundedMap<string, true>(MAX_REMEMBERED);
  private readonly resending = new Set<PausedWrite>();
  private readonly leavingTabIds = new Set<number>();

  /** Call as the worker loads: a session outlives its worker, and its next pause wakes this one. */
  constructor(private readonly listener: WriteListener) {
    chrome.debugger.onEvent.addListener(({ tabId, sessionId }, event, parameters: unknown) => {
      if (tabId === undefined) return;
      if (event === "Fetch.requestPaused")
        this.onPaused({ tabId, sessionId }, parameters as Paused).catch(console.error);
      if (event === "Target.attachedToTarget")
        this.sessions.onAttached(tabId, parameters as Attached);
      if (event === "Target.detachedFromTarget")
        this.sessions.onDetached((parameters as Attached).sessionId);
    });
    chrome.debugger.onDetach.addListener(({ tabId }) => {
      if (tabId !== undefined) this.onDetached(tabId);
    });
  }

  async hold(scope: WriteScope): Promise<void> {
    const isFirst = !this.scope;
    const left = this.scope?.tabIds ?? [];
    this.scope = scope;
    for (const id of this.leavingTabIds)
      if (!scope.socketlessTabIds.includes(id)) this.leavingTabIds.delete(id);
    this.watch(scope.tabIds.length > 0);
    await this.rules.update();
    // Only now, so that nothing slips out between the debugger and the rules.
    for (const id of left) this.disarmIfIdle(id);
    // A worker that was killed may have left a request paused, which nothing else can reach.
    if (isFirst)
      await Promise.all(scope.blocked.map(({ tabId }) => send({ tabId }, "Page.stopLoading")));
  }

  canHold(tabId: number, isStrict: boolean): Promise<boolean> {
    this.leavingTabIds.delete(tabId);
    return this.sessions.arm(tabId, isStrict);
  }

  /** For a form that a rule has sent to the hold for navigations, as that of a new tab. */
  async checkForm(navigation: HeldNavigation, request: Request): Promise<boolean> {
    const { requestId, tabId, frameId, url, method, initiator } = navigation;
    if (!isWriteMethod(method) || !this.scope?.tabIds.includes(tabId)) return true;
    if (this.sessions.armed.has(tabId)) return true;
    const whole = await request.blob();
    const mayGo = await this.listener.check({
      ...{ requestId, tabId, url, method, initiator, abandoned: request.signal },
      headers: Object.fromEntries(request.headers),
      body: new Uint8Array(await whole.slice(0, MAX_FORM_BYTES).arrayBuffer()),
      isPartial: whole.size > MAX_FORM_BYTES,
      navigates: frameId === 0 ? "top" : "frame",
    });
    if (mayGo) this.checkedForms.set(tabId, withoutFragment(url));
    return mayGo;
  }

  private get coverage(): Coverage {
    const { armed, serviceWorkerOrigins } = this.sessions;
    const resentUrls = [...this.resending].map(({ raw }) => raw.url);
    const leavingTabIds = [...this.leavingTabIds];
    return { tabIds: [...armed], serviceWorkerOrigins, leavingTabIds, resentUrls };
  }

  /** A parked write would fail, and may be the person's own, made as their click ended the guard. */
  private disarmIfIdle(tabId: number): void {
    if (this.scope?.tabIds.includes(tabId)) return;
    if ([...this.waiting.values()].some(({ write }) => write.session.tabId === tabId)) return;
    this.sessions.disarm(tabId);
    this.checkedForms.delete(tabId);
  }

  private onDetached(tabId: number): void {
    if (!this.sessions.tabIds.includes(tabId)) return;
    this.sessions.forget(tabId);
    this.rules.update().catch(console.error);
    for (const { write, gone } of this.waiting.values())
      if (write.session.tabId === tabId) gone.abort();
  }

  private async onPaused(session: Session, paused: Paused): Promise<void> {
    const { requestId, redirectedRequestId = "", request, resourceType } = paused;
    const keyOf = (id: string) => `${session.tabId} ${session.sessionId} ${id}`;
    const key = keyOf(requestId);
    if (paused.responseErrorReason || paused.responseStatusCode) {
      const parked = this.waiting.get(key)?.write.parked;
      if (parked) parked.resolve(true);
      else await send(session, "Fetch.failRequest", { requestId, errorReason: "Aborted" });
      return;
    }
    const earlier = this.allowed.get(keyOf(redirectedRequestId));
    // It has been reported as unsent.
    if (earlier?.write.wasRedirectRefused)
      return void (await send(session, "Fetch.failRequest", { requestId, errorReason: "Aborted" }));
    if (earlier?.isResent && !earlier.write.isNavigation) await this.hide(earlier.write, false);
    const isSameSite = earlier && isSameOrigin(earlier.write.raw.url, request.url);
    const isDocument = resourceType === "Document";
    const wasChecked = isDocument && this.checkedForms.get(session.tabId) === request.url;
    if (wasChecked) this.checkedForms.delete(session.tabId);
    if (isWriteMethod(request.method) && !isSameSite && !wasChecked)
      return this.decide(key, new PausedWrite(session, paused), paused.frameId);

    const isResent = !!earlier?.write.isParked && !earlier.isResent;
    if (earlier) this.allowed.set(key, { write: earlier.write, isResent });
    if (isDocument) await this.onDocumentRequested(session, paused.frameId);
    const hasLeft = await send(session, "Fetch.continueRequest", { requestId });
    earlier?.write.resent.resolve(hasLeft);
  }

  private async decide(key: string, write: PausedWrite, frameId: string): Promise<void> {
    const { session, raw, isNavigation } = write;
    const gone = new AbortController();
    const left = Promise.withResolvers<boolean>();
    this.waiting.set(key, { write, gone });
    const isDirect = this.followsNoRedirect.has(addressOf(raw.url));
    const parkAfterMs = isDirect ? PARK_LATE_AFTER_MS : PARK_AFTER_MS;
    const parking = setTimeout(() => write.park(), parkAfterMs);
    let mayGo = false;
    try {
      const workerOrigin = this.sessions.workerOriginOf(session);
      const held: HeldWrite = {
        ...raw,
        tabId: workerOrigin ? NO_TAB : session.tabId,
        initiator: workerOrigin ?? initiatorOf(write),
        showsCookies: true,
        bypassesWorker:
          !workerOrigin && this.sessions.serviceWorkerOrigins.includes(initiatorOf(write) ?? ""),
        abandoned: gone.signal,
        hasLeft: left.promise,
        onWait: () => write.park(),
      };
      if (isNavigation) held.navigates = (await isTopFrame(session, frameId)) ? "top" : "frame";
      mayGo = await this.listener.check(held);
    } finally {
      clearTimeout(parking);
      left.resolve(
        mayGo ? await this.release(key, write, frameId) : await this.fail(write, frameId),
      );
      this.waiting.delete(key);
      if (!this.scope?.tabIds.includes(session.tabId)) {
        await this.rules.update();
        this.disarmIfIdle(session.tabId);
      }
    }
  }

  private async release(key: string, write: PausedWrite, frameId: string): Promise<boolean> {
    this.allowed.set(key, { write, isResent: false });
    if (write.isNavigation) await this.onDocumentRequested(write.session, frameId);
    else if (write.isParked) {
      this.resending.add(write);
      await Promise.all([this.hide(write, true), this.rules.update()]);
    }
    const hasLeft = await write.release();
    if (this.resending.delete(write)) this.rules.update().catch(console.error);
    if (write.wasRedirectRefused) this.followsNoRedirect.set(addressOf(write.raw.url), true);
    // Its body is not needed for a redirect.
    write.raw.body = undefined;
    return hasLeft;
  }

  private async fail(write: PausedWrite, frameId: string): Promise<false> {
    const { url } = write.raw;
    const isInFrame = write.isNavigation && !(await isTopFrame(write.session, frameId));
    const count = (by: number) => this.failed.set(url, (this.failed.get(url) ?? 0) + by);
    // A page that posts into an empty frame waits for that frame to load, and would stay locked.
    const keepsPage = write.isNavigation && !(isInFrame && (await write.aimsAtEmptyFrame()));
    if (!keepsPage) count(1);
    if (!(await write.fail(keepsPage)) && !keepsPage) count(-1);
    return false;
  }

  private hide(write: PausedWrite, isHidden: boolean): Promise<void> {
    return setRedirectHidden(write.session.tabId, initiatorOf(write), write.raw.url, isHidden);
  }

  /** The next page may open its sockets. It is asked for before it can run. */
  private async onDocumentRequested(session: Session, frameId: string): Promise<void> {
    const { tabId } = session;
    if (!this.scope?.socketlessTabIds.includes(tabId) || !(await isTopFrame(session, frameId)))
      return;
    this.leavingTabIds.add(tabId);
    this.rules.update().catch(console.error);
  }

  private watch(isWanted: boolean): void {
    if (isWanted === !!this.watching) return;
    this.watching?.abort();
    this.watching = isWanted ? new AbortController() : undefined;
    if (!this.watching) return;
    const { signal } = this.watching;
    const filter: chrome.webRequest.RequestFilter = {
      urls: ["<all_urls>"],
      types: ["xmlhttprequest", "ping", "other", "sub_frame", "websocket"],
    };
    listen(signal, chrome.webRequest.onErrorOccurred, (failure) => this.onFailed(failure), filter);
    listen(signal, chrome.webNavigation.onCommitted, ({ tabId, frameId, transitionQualifiers }) => {
      if (frameId === 0 && transitionQualifiers.includes("forward_back"))
        this.sessions.rearm(tabId).catch(console.error);
    });
  }

  /** A content blocker gives the same error, so it counts only where a rule of ours applies. */
  private onFailed(failure: chrome.webRequest.OnErrorOccurredDetails): void {
    const { tabId, method, url, type, initiator = "", error } = failure;
    if (!this.scope || !error.includes("BLOCKED_BY_CLIENT")) return;
    const answered = this.failed.get(url) ?? 0;
    if (answered > 0) return void this.failed.set(url, answered - 1);
    const { uncovered, socketless, workerOrigins } = gapsIn(this.scope, this.coverage);
    const isOurs =
      type === "websocket"
        ? socketless.includes(tabId)
        : isWriteMethod(method) &&
          (uncovered.includes(tabId) ||
            (tabId === NO_TAB && workerOrigins.includes(initiator)) ||
            isBlockedBy(this.scope, failure));
    if (isOurs) this.listener.onBlocked({ tabId, method, url, initiator });
  }
}

function initiatorOf({ raw: { headers } }: PausedWrite): string | undefined {
  return URL.parse(headers.origin ?? "")?.origin ?? URL.parse(headers.referer ?? "")?.origin;
}

function isSameOrigin(one: string, other: string): boolean {
  return new URL(one).origin === new URL(other).origin;
}

/** A tab's target has the id of its top frame. */
async function isTopFrame({ tabId, sessionId }: Session, frameId: string): Promise<boolean> {
  if (sessionId) return false;
  return (await chrome.debugger.getTargets()).some((at) => at.tabId === tabId && at.id === frameId);
}
