// The watch on one tab. It records for one agent at a time, from that agent's step until the person
// uses the tab, another agent acts there, or the tab is released. After that it only notes how the
// agent's own requests end.

import type { Agent, SeenConsole } from "../../protocol/generated.ts";
import { withTimeout } from "../lib/time.ts";
import { may, originOf } from "../permissions/access.ts";
import { cutAtWord } from "../privacy/redact.ts";
import type { Effect } from "../tab/effects.ts";
import { maskedIn } from "../tab/masked-values.ts";
import type { Tab } from "../tab/tab.ts";
import { hearHooks, hookConsole } from "./console-hook.ts";
import { watchDebugger } from "./debugger-events.ts";
import {
  append,
  appendMessage,
  type Lists,
  type Log,
  type Logs,
  newLog,
  type Of,
  type StopCause,
} from "./log.ts";
import type { Activity, Kind, Recorder } from "./recorder.ts";
import { Recording, SKEW_MS } from "./recording.ts";
import { Requests } from "./requests.ts";
import { Secrets } from "./secrets.ts";
import { shelve } from "./session-store.ts";
import { watchPerson } from "./user-takeover.ts";
import { watchNavigations, watchWebRequests } from "./web-requests.ts";

const LONGEST_TEXT = 1200;
const SAVE_AFTER_MS = 500;
const MOST_AGENTS = 5;
const BETWEEN_SEARCHES_MS = 1000;
// A busy page must not hold up a step or an answer.
const PATIENCE_MS = 1000;

export class TabRecorder implements Recorder {
  readonly secrets = new Secrets();
  readonly requests: Requests;
  /** Of the top document. */
  origin = "";
  stepBeganAt: number | undefined;
  /** The latest, which may have stopped. */
  recording: Recording | undefined;

  private doing: Activity;
  private readonly life = new AbortController();
  private listening: AbortController | undefined;
  private held: AbortController | undefined;
  private hooked: Promise<void> | undefined;
  private readonly unfinished = new Set<Promise<unknown>>();
  private saveTimer: ReturnType<typeof setTimeout> | undefined;
  private searchedAt = 0;

  constructor(
    readonly tab: Tab,
    readonly logs: Logs,
  ) {
    this.requests = new Requests(this);
    tab.observer = this;
  }

  get isOn(): boolean {
    return !!this.recording?.isOn && !this.tab.isHandedOver;
  }

  get isHeld(): boolean {
    return this.held !== undefined;
  }

  get activity(): Activity {
    return this.tab.lock.isHeld ? this.doing : undefined;
  }

  logOf({ id }: Agent): Log {
    const log = this.logs.get(id) ?? newLog(Date.now());
    log.usedAt = Date.now();
    this.logs.delete(id);
    this.logs.set(id, log);
    const [oldest] = [...this.logs].filter(([, other]) => other !== this.recording?.log);
    if (oldest && this.logs.size > MOST_AGENTS) this.logs.delete(oldest[0]);
    return log;
  }

  async beginStep(agent: Agent, activity: Activity): Promise<void> {
    this.doing = activity;
    const { recording } = this;
    // What another agent's action is still setting off does not pass to one that only looks.
    if (!activity && recording?.isOn && recording.hasActed && recording.agent.id !== agent.id)
      this.logOf(agent).gap = { from: Date.now(), cause: "agent" };
    else await this.record(agent, !!activity);
    this.stepBeganAt = Date.now();
  }

  endStep(): void {
    this.doing = this.stepBeganAt = undefined;
    this.flush();
    this.changed();
  }

  /** A question records too, but takes the tab from neither the person nor another agent. */
  async beginQuestion(agent: Agent): Promise<void> {
    const gaps = [...this.logs.values()].flatMap(({ gap }) => gap ?? []);
    const last = gaps.sort((one, other) => one.from - other.from).at(-1);
    const isThePersons = !!last && !last.to && /^(input|navigation)$/.test(last.cause);
    const isFree = this.isOn ? this.recording?.agent.id === agent.id : !isThePersons;
    if (isFree) return this.record(agent, false);
    const log = this.logOf(agent);
    const cause = last && !this.isOn ? last.cause : "agent";
    if (!log.gap || log.gap.to) log.gap = { from: Date.now(), cause };
  }

  private async record(agent: Agent, acts: boolean): Promise<void> {
    const log = this.logOf(agent);
    if (this.recording?.log !== log) this.recording?.stop("agent");
    const recording = this.recording?.isOn ? this.recording : new Recording(agent, log);
    this.recording = Object.assign(recording, { agent, hasActed: recording.hasActed || acts });
    if (acts) recording.dropHeldBack();
    this.changed();
    if (!this.listening) {
      this.listening = new AbortController();
      watchWebRequests(this, this.requests, this.listening.signal);
    }
    if (!this.held) {
      this.held = new AbortController();
      const { signal } = this.held;
      watchNavigations(this, signal);
      watchPerson(this, signal);
      hearHooks(this, signal);
      const [info] = await Promise.all([
        this.tab.info(),
        watchDebugger(this, this.requests, signal),
      ]);
      this.origin = originOf(info.url) ?? "";
    }
    await this.hookConsole();
  }

  stop(cause: StopCause): void {
    if (!this.recording?.isOn) return;
    this.recording.stop(cause);
    this.held?.abort();
    this.held = this.hooked = undefined;
    void this.save();
  }

  /** The person's input is not heard in a released tab, so the recording ends. */
  release(): void {
    this.stop(this.tab.isHandedOver ? "input" : "idle");
  }

  flush(): void {
    this.recording?.flush();
  }

  end(): void {
    this.life.abort();
    this.release();
    this.listening?.abort();
    clearTimeout(this.saveTimer);
    if (this.tab.observer === this) this.tab.observer = undefined;
  }

  enterDocument(): void {
    this.hooked = undefined;
    this.searchedAt = 0;
    void this.hookConsole();
  }

  /** Resolves to whether it may stay: nothing is kept of a page that the agent may not read. */
  add<K extends Kind>(kind: K, event: Lists[K][0]): Promise<boolean> {
    return this.write(event.origin, (log) => append(log, kind, event));
  }

  addMessage({ text, file = "", ...rest }: Omit<Of<SeenConsole>, "at">): void {
    if (!this.isOn) return;
    const message = {
      ...rest,
      at: Date.now(),
      text: cutAtWord(text, LONGEST_TEXT),
      file: cutAtWord(file.replace(/[?#].*/s, ""), LONGEST_TEXT),
    };
    this.awaitBeforeLeaving(async () => {
      if (await this.write(message.origin, (log) => appendMessage(log, message)))
        this.learnSecretsSoon();
    });
  }

  /** `tell` gets the agent that caused the effect, if one did. */
  onEffect(effect: Effect, tell: (agentId: string) => void): void {
    const at = Date.now();
    const { recording, tab } = this;
    const { actor } = tab.effects;
    if (effect.kind === "failedRequests") {
      const sender = this.requests.senderOf(effect.method, effect.url);
      sender?.recording.add(sender.at, () => tell(sender.recording.agent.id));
    } else if (effect.kind === "downloads") {
      // A download is put down to a step by its time alone, which the person's may share.
      const isInDoubt = tab.lock.isHeld || recording?.log.gap?.cause === "navigation";
      if (!recording || (!recording.isOn && isInDoubt)) return;
      append(recording.log, "downloads", { at, id: effect.id });
      tell(recording.agent.id);
    } else if (effect.kind === "dialogs") {
      // Only a dialog that a step has answered is told.
      const { type: kind, answer, url } = effect;
      const message = cutAtWord(effect.message, LONGEST_TEXT);
      if (actor) tell(actor.id);
      if (!actor || actor.id === recording?.agent.id)
        void this.add("dialogs", {
          at,
          kind,
          message,
          answer,
          origin: originOf(url) ?? this.origin,
        });
    } else if (this.isOn) {
      recording?.add(at, () => tell(recording.agent.id));
      if (effect.kind === "toasts")
        void this.add("toasts", { at, text: effect.text, origin: originOf(effect.url) ?? "" });
    }
  }

  async redactor(): Promise<(text: string) => string> {
    await this.learnSecrets(true);
    return (text) => this.secrets.redactText(text);
  }

  /** A page that echoes a secret may be gone by the time that somebody asks. */
  learnSecretsSoon(): void {
    if (Date.now() - this.searchedAt < BETWEEN_SEARCHES_MS || !this.tab.openFrames().length) return;
    this.searchedAt = Date.now();
    void this.learnSecrets(true);
  }

  async learnSecrets(everywhere: boolean): Promise<void> {
    const asked = this.tab.openFrames().map(async (frame) => {
      const { secret, kept } = await frame.call("privateValues", everywhere);
      this.secrets.addMasked(maskedIn(frame).map(({ value }) => value));
      for (const value of secret) this.secrets.addField(value);
      for (const [name, value] of kept) this.secrets.addKept(name, value);
    });
    await withTimeout<unknown>(PATIENCE_MS, Promise.allSettled(asked), () => {});
  }

  awaitBeforeLeaving(work: () => Promise<unknown>): void {
    const running = work().catch(console.error);
    this.unfinished.add(running);
    void running.then(() => this.unfinished.delete(running));
  }

  /** Completes the record, and what is known to be secret. */
  async catchUp(): Promise<void> {
    for (const frame of this.tab.openFrames()) frame.call("watchToasts").catch(() => {});
    await withTimeout<unknown>(PATIENCE_MS, Promise.all(this.unfinished), () => {});
    // The page answers in order, so by now we have heard of any input before this moment.
    await this.learnSecrets(true);
    this.flush();
  }

  changed(): void {
    if (this.life.signal.aborted) return;
    this.saveTimer ??= setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  save(): Promise<void> {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    if (this.life.signal.aborted) return Promise.resolve();
    this.recording?.flush(Date.now() - SKEW_MS);
    if (this.recording?.isWriting) this.changed();
    if (!this.isHeld && !this.requests.unfinished().length) {
      this.listening?.abort();
      this.listening = undefined;
    }
    return shelve(this.tab.id, this.logs, this.secrets);
  }

  async isReadable(origin: string | undefined): Promise<boolean> {
    return !!this.recording && may(this.recording.agent, "read", origin);
  }

  private async write(origin: string, write: (log: Log) => void): Promise<boolean> {
    const [at, recording] = [Date.now(), this.recording];
    if (!recording || !this.isOn || !(await this.isReadable(origin))) return false;
    recording.add(at, () => write(recording.log));
    this.changed();
    return true;
  }

  private async hookConsole(): Promise<void> {
    if (this.hooked || !this.isHeld || this.tab.debugger.isAttached) return;
    const { origin } = this;
    if (!(await this.isReadable(origin))) return;
    this.hooked ??= hookConsole(this.tab.id, origin);
    await withTimeout(PATIENCE_MS, this.hooked, () => {});
  }
}
