// A tab that an agent works in. `Tab` owns all that the worker holds there: the connections to its
// documents, the debugger session, and what was seen of its requests, dialogs and user input.
// `release` lets go of these, a minute after the last request at the latest.

import { fromBase64 } from "../../protocol/base64.ts";
import { assertNotConsentPage } from "../../protocol/consent-page.ts";
import type { Notice } from "../../protocol/content-messages.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { poll } from "../lib/time.ts";
import { assertGranted, type Caller, isOpenToAgents, originOf } from "../permissions/access.ts";
import { rememberPrivateParameters } from "../privacy/urls.ts";
import { markWorking } from "../state/activity.ts";
import { type Access, requestStateOf } from "../state/request-state.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { forgetTab } from "../view/delta.ts";
import { ActivityRecord } from "./activity-record.ts";
import { BrowserPrompts } from "./browser-prompts.ts";
import { getTab } from "./browser-tabs.ts";
import { describeCopy } from "./copied-text.ts";
import { Debugger } from "./debugger.ts";
import { Dialogs } from "./dialogs.ts";
import { EffectLog, type EffectObserver } from "./effects.ts";
import { type Calls, Frame, FrameGone, ignorePageError } from "./frame.ts";
import { PageChangeTracker } from "./page-change-tracker.ts";
import { injectPromptShim } from "./shims/prompt-shim.ts";
import { TabHealth } from "./tab-health.ts";
import { TabLock } from "./tab-lock.ts";
import { Traffic } from "./traffic.ts";
import { UserInput } from "./user-input.ts";
import { type EndCause, IDLE_MS, Viewport } from "./viewport.ts";

type TabRequest = Extract<Notice, { notice: "blocked popup" | "new tab" }>;

interface Exception {
  exceptionDetails: {
    text: string;
    executionContextId?: number;
    exception?: { description?: string };
  };
}

export class Tab {
  timeoutMs = 5000;
  /** Known once `info` was called. */
  isPrivate = false;
  /** The person has taken over the tab in a `handoff` step. */
  isHandedOver = false;
  onDepartureHeld: (() => void) | undefined;
  /** The page wants a tab, which the content script has put off or the browser has blocked. */
  onTabRequested: ((frame: Frame, notice: TabRequest) => void) | undefined;
  /** Counts the tabs that are being opened in the background for the page. */
  backgroundOpenings = 0;
  /** When the person last answered a question about a navigation here. */
  lastAskedAt = 0;
  readonly lock = new TabLock();
  readonly userInput = new UserInput();
  readonly pageChanges: PageChangeTracker = new PageChangeTracker(this);
  /** Set while evidence is kept. */
  observer: EffectObserver | undefined;
  /** The origin of each script context that the debugger knows. */
  readonly contextOrigins = new Map<number, string>();
  readonly effects = new EffectLog(this);
  readonly debugger: Debugger;
  readonly traffic: Traffic;
  readonly activity: ActivityRecord;
  readonly dialogs: Dialogs;
  readonly prompts: BrowserPrompts = new BrowserPrompts(this);
  readonly health: TabHealth;
  readonly viewport: Viewport = new Viewport(this);
  /** It was closed before the page that it was loading had arrived. */
  wasClosedLoading = false;
  /** What the page last made and went to. Its address may have died with that page. */
  lastBlob: { url: string; bytes: Blob } | undefined;

  private readonly frames = new Map<number, Frame>();
  private readonly opening = new Map<number, Promise<Frame>>();
  private readonly closing = new AbortController();
  private idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly id: number) {
    this.debugger = new Debugger(this);
    this.traffic = new Traffic(id, this.effects);
    this.activity = new ActivityRecord(this);
    this.dialogs = new Dialogs(id, this.debugger, this.effects, (error) => {
      for (const frame of this.openFrames()) frame.interrupt(error);
    });
    this.health = new TabHealth(this);
    this.debugger.on("Page.downloadWillBegin", ({ url }: { url: string }) =>
      this.traffic.expectDownload(url),
    );
    // What follows the person's own click or key is not the agent's doing.
    this.userInput.onInput(() => {
      this.activity.stop();
      this.traffic.steppedAt = 0;
      this.dialogs.leaveToUser();
      this.prompts.leaveToUser();
    });
    this.reportScriptErrors();
  }

  /** Aborts once the tab has closed. What is kept for the tab elsewhere listens to this. */
  get closed(): AbortSignal {
    return this.closing.signal;
  }

  /** A tab in a private window is not there, unless the person has turned those on. */
  async info(): Promise<chrome.tabs.Tab> {
    const info = await getTab(this.id);
    this.isPrivate = info?.incognito ?? false;
    if (info && (await isOpenToAgents(info))) return info;
    throw new BridgeError(
      "tab_not_found",
      `Tab ${tabNumberOf(this.id)} is closed. Pick another from list_tabs.`,
    );
  }

  /** The top document, once the caller is known to have the right to it. */
  async enter({ agent, timeoutMs }: Caller, need: Access): Promise<Frame> {
    if (this.isHandedOver) {
      throw new BridgeError(
        "browser_busy",
        "The person has taken over this tab. Wait until they are done.",
        { runId: this.lock.runOf(agent) },
      );
    }
    this.keepAlive(timeoutMs);
    this.viewport.keepAlive(agent);
    const known = this.frames.get(0);
    this.health.watch(this.traffic.released);
    if (!known?.isOpen || this.isPrivate || this.health.hasFrozen) {
      const info = await this.infoOncePageArrived();
      requestStateOf(agent).isPrivate ||= this.isPrivate;
      assertNotConsentPage(info.url);
      await assertGranted(agent, need, originOf(info.url) ?? throwNotAWebPage(), this.id);
      await this.health.assertAwake(info);
    } else {
      await assertGranted(agent, need, known.origin, this.id);
    }
    markWorking(agent, this.id)();
    this.dialogs.assertNoneOpen();
    const frame = await this.frame(0);
    // The tab may have navigated since we looked.
    await assertGranted(agent, need, originOf(frame.origin) ?? throwNotAWebPage());
    if (need === "act") {
      if (this.prompts.standingApp) throw this.health.errorFor("prompt");
      this.prompts.refuse();
      await injectPromptShim(frame);
    }
    return frame;
  }

  /** A tab that was just opened has no page until its server answers. */
  private async infoOncePageArrived(): Promise<chrome.tabs.Tab> {
    const arrived = await poll(this.timeoutMs / 2, async () => {
      const info = await this.info();
      return !info.url && originOf(info.pendingUrl) ? undefined : info;
    });
    if (arrived) return arrived;
    throw new BridgeError("timeout", "The tab is still loading its first page. Try again.");
  }

  frame(frameId: number): Promise<Frame> {
    const known = this.frames.get(frameId);
    if (known?.isOpen) return Promise.resolve(known);
    const opening =
      this.opening.get(frameId) ??
      Frame.open(this, frameId)
        .then((frame) => {
          this.frames.set(frameId, frame);
          this.prompts.join(frame);
          return frame;
        })
        .finally(() => this.opening.delete(frameId));
    this.opening.set(frameId, opening);
    return opening;
  }

  openFrames(): Frame[] {
    for (const [frameId, frame] of this.frames) if (!frame.isOpen) this.frames.delete(frameId);
    return [...this.frames.values()];
  }

  /** Makes the call in each open document. One that fails gives undefined. */
  callAll<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>) {
    return Promise.all(
      this.openFrames().map((at) => at.call(name, ...args).catch(ignorePageError)),
    );
  }

  notifyAll<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): void {
    for (const frame of this.openFrames()) frame.notify(name, ...args);
  }

  get topFrame(): Frame | undefined {
    return this.openFrames().find(({ frameId }) => frameId === 0);
  }

  onNotice(frame: Frame, notice: Notice): void {
    if (notice.notice === "activity") this.activity.onNotice(frame, notice);
    if (notice.notice === "dialog") this.dialogs.onShimNotice(frame, notice.type, notice.message);
    if (notice.notice === "departure held") this.onHeldDeparture();
    if (notice.notice === "picker") this.dialogs.reportPicker();
    if (notice.notice === "prompt") this.prompts.report(notice.type, notice.subject, frame.origin);
    if (notice.notice === "copied") {
      const describe = describeCopy(frame, notice.text, notice.length);
      this.effects.add({ kind: "copied", url: frame.origin, at: Date.now(), describe });
    }
    if (notice.notice === "rewritten") {
      if (frame.frameId === 0) this.effects.add({ kind: "navigated" });
      else this.effects.count++;
    }
    if (notice.notice === "private parameters")
      rememberPrivateParameters(notice.action, notice.fields);
    if (notice.notice === "toast")
      this.effects.add({ kind: "toasts", url: frame.origin, text: notice.text });
    if (notice.notice === "error" && !this.debugger.isAttached)
      this.effects.add({ kind: "errors", url: frame.origin, text: notice.text });
    if (notice.notice === "blocked popup" || notice.notice === "new tab")
      this.onTabRequested?.(frame, notice);
    if (notice.notice === "navigation") this.traffic.onNavigationHeld?.(frame, notice);
    if (notice.notice === "blob") {
      const bytes = new Blob([fromBase64(notice.base64)]);
      if (frame.frameId === 0) this.lastBlob = { url: notice.url, bytes };
      this.traffic.expectDownload(notice.url, "GET", { bytes, origin: frame.origin });
    }
    if (notice.notice === "input") void this.userInput.onNotice(frame, notice);
  }

  /** The page tried to leave the person's unsent input. After the step, that is only reported. */
  private onHeldDeparture(): void {
    const answer = "dismissed: the page holds the person's unsent input";
    if (this.onDepartureHeld) this.onDepartureHeld();
    else this.effects.add({ kind: "dialogs", type: "leaving", message: "", url: "", answer });
  }

  /** Restarts the idle timer. */
  keepAlive(timeoutMs = this.timeoutMs): void {
    this.timeoutMs = timeoutMs;
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(
      () => (this.lock.isHeld ? this.keepAlive() : this.release()),
      IDLE_MS,
    );
  }

  /** Lets go of the page: on Stop, for a handoff, and once the tab is idle or closed. */
  async release(cause: EndCause = "idle"): Promise<void> {
    clearTimeout(this.idleTimer);
    void this.viewport.end(cause);
    this.prompts.leaveToUser();
    this.traffic.release();
    this.observer?.release();
    this.activity.stop();
    this.effects.actor = this.lastBlob = undefined;
    this.pageChanges.release();
    for (const frame of this.openFrames()) frame.close();
    await this.debugger.detach();
  }

  onClosed(): void {
    this.wasClosedLoading = this.traffic.loading === "requested";
    void this.release();
    this.closing.abort();
    forgetTab(this.id);
  }

  private reportScriptErrors(): void {
    const origins = this.contextOrigins;
    this.debugger.on(
      "Runtime.executionContextCreated",
      ({ context }: { context: { id: number; origin: string } }) =>
        origins.set(context.id, context.origin),
    );
    this.debugger.on("Runtime.executionContextDestroyed", (gone: { executionContextId: number }) =>
      origins.delete(gone.executionContextId),
    );
    this.debugger.on("Runtime.executionContextsCleared", () => origins.clear());
    this.debugger.on("Runtime.exceptionThrown", ({ exceptionDetails: details }: Exception) => {
      // While it attaches, the debugger replays the errors of the past.
      if (!this.debugger.isAttached) return;
      const text = (details.exception?.description ?? details.text).split("\n")[0] ?? "";
      const url = origins.get(details.executionContextId ?? -1) ?? "";
      this.effects.add({ kind: "errors", url, text });
    });
  }
}

export function throwNotAWebPage(): never {
  throw new BridgeError(
    "unsupported_page",
    "This tab shows no web page. Open one with an open_tab step, or pick another from list_tabs.",
  );
}

/** Repeats a read that a navigation cut short. */
export async function retryAcrossNavigation<T>(read: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof FrameGone)) throw error;
      if (attempt === 5) throw new BridgeError("timeout", "The page keeps navigating. Try again.");
    }
  }
}
