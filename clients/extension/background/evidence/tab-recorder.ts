// The recorder of one tab. It records for one agent at a time, from that agent's step until the
// person uses the tab, another agent acts there, or the tab is released. After that it only records
// how the agent's own requests end.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent, SeenConsole, SeenRequest } from "../../protocol/generated.ts";
import { ignoring } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";
import { may, originOf } from "../permissions/access.ts";
import { cutAtWord } from "../privacy/redact.ts";
import type { Effect } from "../tab/effects.ts";
import type { Tab } from "../tab/tab.ts";
import { appendAsset } from "./assets.ts";
import { installConsoleHook, recordHookedConsole } from "./console-hook.ts";
import { recordDebuggerEvents } from "./debugger-events.ts";
import { KnownSecrets } from "./known-secrets.ts";
import {
  append,
  appendMessage,
  type EventLists,
  type Log,
  type LogsByAgent,
  newLog,
  type StopCause,
  type WithOrigin,
} from "./log.ts";
import type { EventKind, Recorder, StepKind } from "./recorder.ts";
import { INPUT_LAG_MS, Recording } from "./recording.ts";
import { RequestTracker } from "./request-tracker.ts";
import { saveLogs } from "./session-store.ts";
import { SourceMaps } from "./source-maps.ts";
import { stopOnUserTakeover } from "./user-takeover.ts";
import { recordNavigations, recordWebRequests } from "./web-requests.ts";

const MAX_TEXT_LENGTH = 1200;
const SAVE_DELAY_MS = 500;
const MAX_AGENTS = 5;
const SECRET_SEARCH_INTERVAL_MS = 1000;
// A busy page must not hold up a step or an answer.
const PAGE_TIMEOUT_MS = 1000;

export class TabRecorder implements Recorder {
  readonly secrets = new KnownSecrets();
  readonly sourceMaps = new SourceMaps();
  readonly requests: RequestTracker;
  /** Of the top document. */
  origin = "";
  stepBeganAt: number | undefined;
  /** As in `SeenAction`, for the step that runs. */
  leftPageAt: number | undefined;
  /** The latest, which may have stopped. */
  recording: Recording | undefined;

  private stepKind: StepKind;
  private readonly lifetime = new AbortController();
  private requestListeners: AbortController | undefined;
  private pageListeners: AbortController | undefined;
  private consoleHook: Promise<void> | undefined;
  private readonly pendingWork = new Set<Promise<unknown>>();
  private saveTimer: ReturnType<typeof setTimeout> | undefined;
  private searchedAt = 0;
  private answeredAt = 0;

  constructor(
    readonly tab: Tab,
    readonly logs: LogsByAgent,
  ) {
    this.requests = new RequestTracker(this);
    tab.observer = this;
  }

  get isRecording(): boolean {
    return !!this.recording?.isActive && !this.tab.isHandedOver;
  }

  get hasPageListeners(): boolean {
    return this.pageListeners !== undefined;
  }

  get runningStep(): StepKind {
    return this.tab.lock.isHeld ? this.stepKind : undefined;
  }

  logOf({ id }: Agent): Log {
    const log = this.logs.get(id) ?? newLog(Date.now());
    log.usedAt = Date.now();
    this.logs.delete(id);
    this.logs.set(id, log);
    const [oldest] = [...this.logs].filter(([, other]) => other !== this.recording?.log);
    if (oldest && this.logs.size > MAX_AGENTS) this.logs.delete(oldest[0]);
    return log;
  }

  async beginStep(agent: Agent, kind: StepKind): Promise<void> {
    this.stepKind = kind;
    const { recording } = this;
    // An agent that only reads does not take over the effects of another agent's action.
    if (!kind && recording?.isActive && recording.hasActed && recording.agent.id !== agent.id)
      this.logOf(agent).gap = { from: Date.now(), cause: "agent" };
    else await this.startRecording(agent, !!kind);
    this.stepBeganAt = Date.now();
    this.leftPageAt = undefined;
  }

  endStep(): void {
    this.stepKind = this.stepBeganAt = undefined;
    this.flush();
    this.scheduleSave();
  }

  /** A read starts a recording too, but takes the tab from neither the person nor another agent. */
  async beginRead(agent: Agent): Promise<void> {
    const gaps = [...this.logs.values()].flatMap(({ gap }) => gap ?? []);
    const last = gaps.sort((one, other) => one.from - other.from).at(-1);
    const isTakenByUser = !!last && !last.to && /^(input|navigation)$/.test(last.cause);
    const isFree = this.isRecording ? this.recording?.agent.id === agent.id : !isTakenByUser;
    if (isFree) return this.startRecording(agent, false);
    const log = this.logOf(agent);
    const cause = last && !this.isRecording ? last.cause : "agent";
    if (!log.gap || log.gap.to) log.gap = { from: Date.now(), cause };
  }

  private async startRecording(agent: Agent, acts: boolean): Promise<void> {
    const log = this.logOf(agent);
    if (this.recording?.log !== log) this.recording?.stop("agent");
    const recording = this.recording?.isActive ? this.recording : new Recording(agent, log);
    this.recording = Object.assign(recording, { agent, hasActed: recording.hasActed || acts });
    if (acts) recording.dropHeldEvents();
    this.scheduleSave();
    if (!this.requestListeners) {
      this.requestListeners = new AbortController();
      recordWebRequests(this, this.requests, this.requestListeners.signal);
    }
    if (!this.pageListeners) {
      this.pageListeners = new AbortController();
      const { signal } = this.pageListeners;
      recordNavigations(this, signal);
      stopOnUserTakeover(this, signal);
      recordHookedConsole(this, signal);
      const [info] = await Promise.all([
        this.tab.info(),
        recordDebuggerEvents(this, this.requests, signal),
      ]);
      this.origin = originOf(info.url) ?? "";
    }
    await this.hookConsole();
  }

  stop(cause: StopCause): void {
    if (!this.recording?.isActive) return;
    this.recording.stop(cause);
    this.pageListeners?.abort();
    this.pageListeners = this.consoleHook = undefined;
    void this.save();
  }

  /** Nothing detects the person's input in a released tab, so the recording ends. */
  release(): void {
    this.stop(this.tab.isHandedOver ? "input" : "idle");
  }

  flush(): void {
    this.recording?.flush();
  }

  end(): void {
    this.lifetime.abort();
    this.release();
    this.requestListeners?.abort();
    clearTimeout(this.saveTimer);
    if (this.tab.observer === this) this.tab.observer = undefined;
  }

  onDocumentResponse(at: number): void {
    this.answeredAt = Math.floor(at);
  }

  onNewDocument(): void {
    // This is reported after the page's first requests, which cannot precede its response.
    if (this.stepBeganAt) this.leftPageAt ??= Math.max(this.stepBeganAt, this.answeredAt);
    this.consoleHook = undefined;
    this.searchedAt = 0;
    this.sourceMaps.forget();
    void this.hookConsole();
  }

  /** Resolves to whether it may stay: nothing is kept of a page that the agent may not read. */
  add<K extends EventKind>(kind: K, event: EventLists[K][0]): Promise<boolean> {
    return this.write(event.origin, (log) => append(log, kind, event));
  }

  addAsset(request: WithOrigin<SeenRequest>): void {
    void this.write(request.origin, (log) => appendAsset(log, request));
  }

  addMessage({ text, file = "", ...rest }: Omit<WithOrigin<SeenConsole>, "at">): void {
    if (!this.isRecording) return;
    const message = {
      ...rest,
      at: Date.now(),
      text: cutAtWord(text, MAX_TEXT_LENGTH),
      file: cutAtWord(file.replace(/[?#].*/s, ""), MAX_TEXT_LENGTH),
    };
    this.trackWork(async () => {
      if (await this.write(message.origin, (log) => appendMessage(log, message)))
        this.collectSecretsThrottled();
    });
  }

  /** Calls `attribute` with the agent that caused the effect, if one did. */
  onEffect(effect: Effect, attribute: (agentId: string) => void): void {
    const at = Date.now();
    const { recording, tab } = this;
    const { actor } = tab.effects;
    if (effect.kind === "failedRequests") {
      const sender = this.requests.senderOf(effect.method, effect.url);
      sender?.recording.add(sender.at, () => attribute(sender.recording.agent.id));
    } else if (effect.kind === "downloads") {
      // A download is attributed to a step by its time alone, so it could be the person's.
      const mayBeUser = tab.lock.isHeld || recording?.log.gap?.cause === "navigation";
      if (!recording || (!recording.isActive && mayBeUser)) return;
      append(recording.log, "downloads", { at, id: effect.id });
      attribute(recording.agent.id);
    } else if (effect.kind === "dialogs") {
      // Only a dialog that a step has answered is reported.
      const { type: kind, answer, url } = effect;
      const message = cutAtWord(effect.message, MAX_TEXT_LENGTH);
      if (actor) attribute(actor.id);
      const origin = originOf(url) ?? this.origin;
      if (!actor || actor.id === recording?.agent.id)
        void this.add("dialogs", { at, kind, message, answer, origin });
    } else if (this.isRecording) {
      recording?.add(at, () => attribute(recording.agent.id));
      if (effect.kind === "toasts" || effect.kind === "messages") {
        const { kind, text, url } = effect;
        this.trackWork(() => this.add(kind, { at, text, origin: originOf(url) ?? "" }));
      }
    }
  }

  async redactor(): Promise<(text: string) => string> {
    await this.collectSecrets(true);
    return (text) => this.secrets.redactText(text);
  }

  /** A page that echoes a secret may be gone by the time that somebody asks. */
  collectSecretsThrottled(): void {
    if (Date.now() - this.searchedAt < SECRET_SEARCH_INTERVAL_MS || !this.tab.openFrames().length)
      return;
    this.searchedAt = Date.now();
    void this.collectSecrets(true);
  }

  async collectSecrets(everywhere: boolean): Promise<void> {
    const asked = this.tab.openFrames().map(async (frame) => {
      const { secret, kept } = await (everywhere
        ? frame.call("privateValues", true)
        : frame.defer("privateValues", false));
      this.secrets.addMasked(frame.masked.map(({ value }) => value));
      for (const value of secret) this.secrets.addField(value);
      for (const [name, value] of kept) this.secrets.addStored(name, value);
    });
    // A document that is gone, busy or behind a dialog has no secrets to add.
    const answers = Promise.all(asked.map((answer) => answer.catch(ignoring(BridgeError))));
    await withTimeout<unknown>(PAGE_TIMEOUT_MS, answers, () => {});
  }

  trackWork(work: () => Promise<unknown>): void {
    const running = work().catch(console.error);
    this.pendingWork.add(running);
    void running.then(() => this.pendingWork.delete(running));
  }

  /** Completes the record, and what is known to be secret. */
  async catchUp(): Promise<void> {
    for (const frame of this.tab.openFrames()) frame.notify("watchToasts");
    await withTimeout<unknown>(PAGE_TIMEOUT_MS, Promise.all(this.pendingWork), () => {});
    // The page answers in order, so after this any earlier input has been reported.
    await this.collectSecrets(true);
    this.flush();
  }

  scheduleSave(): void {
    if (this.lifetime.signal.aborted) return;
    this.saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS);
  }

  save(): Promise<void> {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    if (this.lifetime.signal.aborted) return Promise.resolve();
    this.recording?.flush(Date.now() - INPUT_LAG_MS);
    if (this.recording?.hasEventsToFlush) this.scheduleSave();
    if (!this.hasPageListeners && !this.requests.unfinished().length) {
      this.requestListeners?.abort();
      this.requestListeners = undefined;
    }
    return saveLogs(this.tab.id, this.logs, this.secrets);
  }

  async isReadable(origin: string | undefined): Promise<boolean> {
    return !!this.recording && may(this.recording.agent, "read", origin);
  }

  private async write(origin: string, write: (log: Log) => void): Promise<boolean> {
    const [at, recording] = [Date.now(), this.recording];
    if (!recording || !this.isRecording || !(await this.isReadable(origin))) return false;
    recording.add(at, () => write(recording.log));
    this.scheduleSave();
    return true;
  }

  private async hookConsole(): Promise<void> {
    if (this.consoleHook || !this.hasPageListeners || this.tab.debugger.isAttached) return;
    const { origin } = this;
    if (!(await this.isReadable(origin))) return;
    this.consoleHook ??= installConsoleHook(this.tab.id, origin);
    await withTimeout(PAGE_TIMEOUT_MS, this.consoleHook, () => {});
  }
}
