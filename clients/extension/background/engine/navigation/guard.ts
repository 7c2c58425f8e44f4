// A tab is guarded from an agent's step until the person uses it, or until a minute has passed.
// Meanwhile its navigations count as that step's doing, and so do those of the tabs that it opens.

import { listen } from "../../lib/listen.ts";
import { withTimeout } from "../../lib/time.ts";
import { may, originOf } from "../../permissions/access.ts";
import { mayPrompt } from "../../permissions/prompts.ts";
import { siteListFor } from "../../permissions/site-list.ts";
import {
  accessAt,
  type HeldNavigation,
  type SiteList,
  type TabScope,
  withoutRedundantSites,
} from "../../platform/hold-scope.ts";
import { platform } from "../../platform/index.ts";
import { getTab, userActivationOf } from "../../tab/browser-tabs.ts";
import { type Frame, ignorePageError } from "../../tab/frame.ts";
import { listFrames } from "../../tab/list-frames.ts";
import type { Tab } from "../../tab/tab.ts";
import { isFromBrowserUi, isFromHistory, type Transition } from "../../tab/transitions.ts";
import { type EndReason, GUARDED_MS, type StepCause } from "../writes/guard.ts";

const FRAMES_GUARDED_MS = 1000;
const FIRST_PAGE_TIMEOUT_MS = 3000;
const ANSWER_TIMEOUT_MS = 1000;
const USES_HISTORY = /^(back|forward|reload|undo)$/;

/** What a step's navigations share. */
export interface Cause extends StepCause {
  /** The origins that the person has let it visit. */
  approved: Set<string>;
  /** After one refusal, a page cannot have the person asked again and again. */
  isRefused: boolean;
  /** The origins that the log names already. */
  logged: Set<string>;
  onEnd?(): void;
}

/** From an approval until the tab is back on a granted site, as in a sign-in, nothing is asked. */
type Excursion = "none" | "leaving" | "away";

export class NavigationGuard {
  excursion: Excursion = "none";
  /** A tab that the step opened, for as long as it has shown no page. */
  isBlank = false;
  isPrivate = false;
  /** The frames that were there before the step, if one of its links or forms may aim at them. */
  frameIds = new Set<number>();
  /** Of the documents that the tab has shown, and of the address that the step named. */
  readonly origins = new Set<string>();

  /** Aborts on Stop, for a handoff, and once the tab is closed. */
  readonly released: AbortSignal;

  private sites: SiteList = [];
  private readonly ending = new AbortController();
  private readonly firstPage = Promise.withResolvers<void>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private framesTimer: ReturnType<typeof setTimeout> | undefined;

  /** `onChange` puts the scope in force. */
  constructor(
    readonly tab: Tab,
    public cause: Cause,
    private readonly onChange: () => Promise<void>,
  ) {
    const { signal } = this.ending;
    this.released = tab.traffic.released;
    this.released.addEventListener("abort", () => this.end("released"), { signal });
    tab.userInput.onInput((kind) => this.end(kind === "look" ? "onlooker" : "user"), signal);
    this.watch(signal);
    this.prolong();
  }

  get ended(): AbortSignal {
    return this.ending.signal;
  }

  get scope(): TabScope {
    const sites = this.sites.map(([pattern, access]): SiteList[number] => [
      pattern,
      access === "ask" && this.isApproved(pattern) ? "open" : access,
    ]);
    const { tab, frameIds, isPrivate } = this;
    const asksInFrames = frameIds.size > 0;
    return { tabId: tab.id, sites: withoutRedundantSites(sites), asksInFrames, isPrivate };
  }

  /** Only a page that the agent can act in opens a tab without the person. */
  get openerOrigins(): string[] {
    return [...this.origins].filter((origin) => accessAt(this.sites, origin) === "open");
  }

  isApproved(origin: string): boolean {
    return this.excursion !== "none" || this.cause.approved.has(origin);
  }

  async refusesUnasked(origin: string): Promise<boolean> {
    const access = accessAt(this.scope.sites, origin);
    return access === "closed" || (access === "ask" && !(await mayPrompt()));
  }

  /** Call when the cause, a grant or an approval has changed. */
  async refresh(): Promise<void> {
    const { batch, approved } = this.cause;
    this.sites = await siteListFor(batch.agent, [...this.origins, ...approved]);
    await this.onChange();
  }

  /** A new tab is guarded as its opener is, and at once. */
  inherit({ sites, origins, excursion, isPrivate }: NavigationGuard, firstOrigin = ""): void {
    this.sites = sites;
    this.isBlank = true;
    this.isPrivate = isPrivate;
    for (const origin of origins) this.origins.add(origin);
    this.tab.keepAlive();
    const isApproved = excursion !== "none" || this.cause.approved.has(firstOrigin);
    this.setExcursion(isApproved ? "leaving" : "none");
  }

  /** The step waits for a new tab's redirects as for a request of its own page. */
  awaitFirstPage(): void {
    const shown = withTimeout(FIRST_PAGE_TIMEOUT_MS, this.firstPage.promise, () => {});
    if (this.isBlank) this.cause.tab.traffic.countAsRequest(shown);
  }

  /** Call just before input. */
  async watchPage(): Promise<void> {
    const watched = this.tab.openFrames().map((at) => this.watchFrame(at).catch(ignorePageError));
    if (!(await Promise.all(watched)).includes(true)) return;
    const frames = await listFrames(this.tab.id, this.tab.topFrame);
    clearTimeout(this.framesTimer);
    this.frameIds = new Set(frames.map(({ frameId }) => frameId).filter(Boolean));
    await this.onChange();
  }

  /** Gives whether a link or a form in it may navigate a frame. */
  private async watchFrame(frame: Frame): Promise<boolean> {
    if (!platform.holdsEveryNavigation) frame.notify("holdNavigations");
    const { aimsAtFrame, origins } = await frame.call("destinations");
    const { sites } = this.scope;
    const notOpen = origins.filter((origin) => accessAt(sites, origin) !== "open");
    if (platform.holdsEveryNavigation || notOpen.length === 0 || this.ended.aborted)
      return aimsAtFrame;
    // A form that the person may still allow is better held as the request that it became.
    const posts = [];
    for (const origin of notOpen)
      if (!platform.startHolder || (await this.refusesUnasked(origin))) posts.push(origin);
    await frame.call("holdNavigations", posts, notOpen);
    return aimsAtFrame;
  }

  /** Starts the minute anew. */
  prolong(): void {
    clearTimeout(this.timer);
    clearTimeout(this.framesTimer);
    if (this.ended.aborted) return;
    this.timer = setTimeout(
      () => (this.cause.isRunning ? this.prolong() : this.end("expired")),
      GUARDED_MS,
    );
    if (!this.cause.isRunning)
      this.framesTimer = setTimeout(() => this.forgetFrames(), FRAMES_GUARDED_MS);
  }

  end(reason: EndReason = "user"): void {
    if (this.ended.aborted) return;
    clearTimeout(this.timer);
    clearTimeout(this.framesTimer);
    this.ending.abort(reason);
    this.firstPage.resolve();
    this.tab.notifyAll("stopHoldingNavigations");
    this.applyScope();
  }

  /** For input that the content scripts cannot see: the browser's controls, and pages without one. */
  async isUserNavigation(navigation: HeldNavigation): Promise<boolean> {
    const { frameId, initiator } = navigation;
    const { batch, tab, step, isRunning } = this.cause;
    if (tab.isHandedOver) return true;
    if (isRunning && USES_HISTORY.test(step?.action ?? "")) return false;
    if (initiator === undefined) return frameId === 0;
    if (!originOf(initiator)) return false;
    // An entry of the history keeps the initiator that it had.
    const isFromElsewhere = frameId === 0 && !this.isBlank && !this.origins.has(initiator);
    if (navigation.isFromHistory || isFromElsewhere) return this.mayBeFromToolbar();
    return !(await may(batch.agent, "read", initiator)) && this.wasUsed(initiator);
  }

  private async mayBeFromToolbar(): Promise<boolean> {
    if (this.cause.isRunning) return false;
    return (await getTab(this.tab.id))?.active ?? false;
  }

  /** Whether a document of this origin has had a click or a key. An agent can have sent it none. */
  private async wasUsed(origin: string): Promise<boolean> {
    const tabId = this.tab.id;
    const frames = await listFrames(tabId);
    const frameIds = frames.filter(({ url }) => originOf(url) === origin).map((at) => at.frameId);
    const asked = Promise.all(frameIds.map((frameId) => userActivationOf(tabId, frameId)));
    return (await withTimeout(ANSWER_TIMEOUT_MS, asked, () => [])).some((at) => at?.hasBeenActive);
  }

  private watch(signal: AbortSignal): void {
    const events = chrome.webNavigation;
    const isTop = (at: { tabId: number; frameId: number }) =>
      at.tabId === this.tab.id && at.frameId === 0;
    listen(signal, events.onBeforeNavigate, (at) => isTop(at) && this.forgetFrames());
    listen(signal, events.onCommitted, async (at) => {
      const origin = originOf(at.url);
      if (at.tabId !== this.tab.id || !origin) return;
      // A new tab may start on a page that only sends it on.
      if (this.isBlank && at.url.startsWith("blob:")) return;
      if (at.frameId === 0 || accessAt(this.sites, origin) === "open") this.origins.add(origin);
      if (at.frameId === 0) await this.arrive(origin, at);
    });
    platform.onNavigationFailed(signal, (at) => {
      if (!isTop(at)) return;
      this.firstPage.resolve();
      if (this.excursion === "leaving") this.setExcursion("none");
    });
    // Only a content script sees the person's input.
    listen(signal, events.onDOMContentLoaded, async ({ tabId, frameId, url }) => {
      if (tabId !== this.tab.id || !(await may(this.cause.batch.agent, "read", originOf(url))))
        return;
      const frame = await this.tab.frame(frameId).catch(ignorePageError);
      if (!signal.aborted && !platform.holdsEveryNavigation) frame?.notify("holdNavigations");
    });
  }

  private async arrive(origin: string, how: Transition): Promise<void> {
    this.isBlank = false;
    this.firstPage.resolve();
    if (!this.cause.isRunning && isFromBrowserUi(how)) return this.end();
    if (isFromHistory(how) && (await this.mayBeFromToolbar())) return this.end();
    const isBack = await may(this.cause.batch.agent, "read", origin);
    this.setExcursion(isBack || this.excursion === "none" ? "none" : "away");
  }

  private setExcursion(excursion: Excursion): void {
    this.excursion = excursion;
    this.applyScope();
  }

  private forgetFrames(): void {
    if (this.frameIds.size === 0) return;
    this.frameIds = new Set();
    this.applyScope();
  }

  private applyScope(): void {
    this.onChange().catch(console.error);
  }
}
