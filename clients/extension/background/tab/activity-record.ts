// The record of what an agent's steps set off in a tab. The documents push their part of it, and the
// tab's traffic adds the requests. The wait after a step, the result, `expect` and `diagnose` all
// read this one record.

import type { ActivityNotice, ActivityReport, FormAttempt } from "../../protocol/activity.ts";
import type { Agent, Step } from "../../protocol/generated.ts";
import { withTimeout } from "../lib/time.ts";
import type { Debugger } from "./debugger.ts";
import type { EffectLog } from "./effects.ts";
import type { Frame } from "./frame.ts";
import { MessageLog } from "./message-log.ts";
import { PendingWork } from "./pending-work.ts";
import type { TabRequest, Traffic } from "./traffic.ts";

// A longer timer counts as pending only while the page seems to wait for it.
const SHORT_TIMER_MS = 3000;
// A timer that is set this close to a toast's appearance is there to hide it.
const WITH_TOAST_MS = 60;
// The browser slows the timers of a frame that is out of view, and so its reports.
const FRAME_REPORT_TIMEOUT_MS = 200;

// The page cannot tell of all of these, and the browser's extension APIs do so only later.
const BEGINNINGS = [
  ...["Network.requestWillBeSent", "Network.webSocketCreated", "Page.windowOpen"],
  ...["Page.frameRequestedNavigation", "Page.frameAttached", "Page.downloadWillBegin"],
];

interface Host {
  debugger: Debugger;
  effects: EffectLog;
  traffic: Traffic;
  openFrames(): Frame[];
}

/** How the tab's documents stand, taken together. */
export interface PageState
  extends Pick<
    ActivityReport,
    "changedAt" | "isHidden" | "isLeaving" | "animatesUntil" | "unknownTimerAt"
  > {
  /** When a document last said that it is at work, unless it has come to rest since. */
  busyAt: number;
  /** The page knows that only the listed work will change it, and the browser saw it begin nothing. */
  isAtRest: boolean;
}

export class ActivityRecord {
  readonly messages: MessageLog;
  readonly work: PendingWork;
  /** A form fired its `submit` event in the last step. */
  hasSubmitted = false;
  private pageChanges = 0;
  /** The last step that touched the page, until the person does. */
  private last: { agentId: string; step: Step; at: number; events: number } | undefined;
  private readonly reports = new Map<Frame, ActivityReport>();
  private readonly busyAt = new Map<Frame, number>();
  /** When the debugger last saw the page begin something, since the step began. */
  private begunAt = 0;
  private toastTimes: number[] = [];
  private news = Promise.withResolvers<void>();

  constructor(private readonly tab: Host) {
    this.messages = new MessageLog(tab);
    this.work = new PendingWork(tab.traffic);
    for (const event of BEGINNINGS) tab.debugger.on(event, () => (this.begunAt = Date.now()));
  }

  /** Counts all that has happened in the tab during steps. */
  get events(): number {
    const { effects, traffic } = this.tab;
    const requests = traffic.requests - traffic.polls.count;
    return this.pageChanges + effects.count + requests + traffic.navigations;
  }

  get lastStepAt(): number {
    return this.last?.at ?? Number.POSITIVE_INFINITY;
  }

  /** Call each time that a step touches the page. */
  onSent(agent: Agent, step: Step | undefined): void {
    // What an agent's script does is for that script to find out.
    if (!step) this.stop();
    if (!step || this.last?.step === step) return;
    this.collectMessages();
    if (this.last?.agentId !== agent.id) this.messages.stop();
    this.messages.beginStep(step);
    this.last = { agentId: agent.id, step, at: Date.now(), events: this.events };
    this.hasSubmitted = false;
  }

  /** The person has taken over, or the tab is released. Only work that is under way is followed. */
  stop(): void {
    this.last = undefined;
    this.messages.stop();
    this.forgetReports();
  }

  /** Call as the documents begin a new step. */
  forgetReports(): void {
    this.reports.clear();
    this.begunAt = 0;
  }

  onNotice(frame: Frame, { report, appeared }: ActivityNotice): void {
    if (appeared) {
      this.messages.onAppeared(frame, appeared);
      if (appeared.floats) this.toastTimes = [...this.toastTimes.slice(-9), appeared.at];
      return;
    }
    if (report?.isQuiet) this.busyAt.delete(frame);
    else this.busyAt.set(frame, Date.now());
    if (!report) return;
    this.reports.set(frame, report);
    this.pageChanges += report.changes;
    this.hasSubmitted ||= report.hasSubmitted;
    this.work.updatePage(frame, report.work, this.last?.agentId);
    this.rateTimers(report);
    this.news.resolve();
    this.news = Promise.withResolvers();
  }

  /** Resolves at the next report, or when the time is up. */
  nextReport(milliseconds: number): Promise<void> {
    return withTimeout(milliseconds, this.news.promise, () => {});
  }

  pageState(): PageState {
    const isStale = ([{ isOpen, frameId }, at]: [Frame, number]) =>
      !isOpen || (frameId !== 0 && Date.now() - at > FRAME_REPORT_TIMEOUT_MS);
    for (const [frame] of [...this.busyAt].filter(isStale)) this.busyAt.delete(frame);
    const reports = [...this.reports].flatMap(([{ isOpen }, report]) => (isOpen ? report : []));
    const latest = (time: "changedAt" | "animatesUntil" | "unknownTimerAt") =>
      Math.max(0, ...reports.map((report) => report[time]));
    const isWatched = this.tab.debugger.hasEnabled("Network") && !this.begunAt;
    return {
      busyAt: Math.max(0, ...this.busyAt.values()),
      changedAt: Math.max(latest("changedAt"), this.begunAt),
      animatesUntil: latest("animatesUntil"),
      unknownTimerAt: latest("unknownTimerAt"),
      isAtRest: isWatched && reports.length > 0 && reports.every(({ isAtRest }) => isAtRest),
      isHidden: reports.some(({ isHidden }) => isHidden),
      isLeaving: reports.some(({ isLeaving }) => isLeaving),
    };
  }

  /** How the form stands that the step tried to send. This outlives the document. */
  formIn(frame: Frame): FormAttempt | undefined {
    return this.reports.get(frame)?.form;
  }

  /** The requests of the last step that may have changed something on a server. */
  writes(): TabRequest[] {
    const requests = this.last ? this.tab.traffic.requestsSince(this.last.at) : [];
    return requests.filter(({ method }) => !/^(GET|HEAD|OPTIONS)$/.test(method));
  }

  /** The step's requests so far count as its work. */
  claimRequests(): void {
    if (this.last) this.work.claimRequests(this.last.agentId, this.last.at);
  }

  /** Whether anything happened since this step first touched the page. */
  hasChangedSince(step: Step): boolean {
    return this.last?.step === step && this.events > this.last.events;
  }

  /** Turns what the latest trees show into `messages` effects. */
  collectMessages(): void {
    this.messages.collect(this.hasSubmitted || this.writes().length > 0);
  }

  /** The messages and toasts that answered the last step, if that was this agent's. */
  answersTo(agent: Agent): { origin: string; text: string }[] {
    this.collectMessages();
    return this.last?.agentId === agent.id ? this.messages.latest : [];
  }

  private rateTimers({ hasDisabled, changedAt }: ActivityReport): void {
    for (const work of this.last ? this.work.unfinished(this.last.agentId) : []) {
      const { kind, delay = 0, since } = work.inPage ?? {};
      if (kind !== "timer" || work.since < this.lastStepAt) continue;
      const hidesToast = this.toastTimes.some((at) => Math.abs(at - (since ?? 0)) < WITH_TOAST_MS);
      work.isMinor = hidesToast || (delay > SHORT_TIMER_MS && !!changedAt && !hasDisabled);
    }
  }
}
