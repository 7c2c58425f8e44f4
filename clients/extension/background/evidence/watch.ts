// The watch on one tab. While an agent holds the tab it sees all that the browser shows. Once the
// tab is released it notes only the addresses and statuses of requests, and in a handoff nothing.

import type { Agent, SeenConsole } from "../../protocol/generated.ts";
import { may, originOf } from "../page/access.ts";
import type { Effect } from "../page/effects.ts";
import type { Tab } from "../page/tab.ts";
import { Recent } from "../recent.ts";
import { within } from "../time.ts";
import { hearHooks, hookConsole } from "./console-hook.ts";
import { watchDebugger } from "./debugger-events.ts";
import { append, appendMessage, type Lists, type Log, type Of } from "./log.ts";
import { cutAtWord } from "./redact.ts";
import { Requests } from "./requests.ts";
import { Secrets } from "./secrets.ts";
import { shelve } from "./shelf.ts";
import { watchNavigations, watchWebRequests } from "./web-requests.ts";

const LONGEST_TEXT = 1200;
const SAVE_AFTER_MS = 500;
const SAVE_IDLE_AFTER_MS = 10_000;
const BETWEEN_SEARCHES_MS = 1000;
// A busy page must not hold up a step or an answer.
const PATIENCE_MS = 1000;

export class Watch {
  readonly secrets = new Secrets();
  readonly requests: Requests;
  /** Of the top document. */
  origin = "";
  stepBeganAt: number | undefined;

  private readonly agents = new Recent<string, Agent>(10);
  private readonly life = new AbortController();
  private held: AbortController | undefined;
  private hooked: Promise<void> | undefined;
  private readonly unfinished = new Set<Promise<unknown>>();
  private saveTimer: ReturnType<typeof setTimeout> | undefined;
  private searchedAt = 0;

  constructor(
    readonly tab: Tab,
    readonly log: Log,
  ) {
    this.requests = new Requests(this);
    watchWebRequests(this, this.life.signal);
    watchNavigations(this, this.life.signal);
    tab.witness = this;
  }

  get isOn(): boolean {
    return !this.tab.isWithPerson && !this.life.signal.aborted;
  }

  get isHeld(): boolean {
    return this.held !== undefined;
  }

  /** For each step and each question of an agent. */
  async hold(agent: Agent): Promise<void> {
    this.agents.set(agent.id, agent);
    this.log.usedAt = Date.now();
    this.changed();
    if (!this.held) {
      this.held = new AbortController();
      const { signal } = this.held;
      if (this.log.gap) this.log.gap.to ??= Date.now();
      hearHooks(this, signal);
      const [info] = await Promise.all([this.tab.info(), watchDebugger(this, signal)]);
      this.origin = originOf(info.url) ?? "";
    }
    await this.hookConsole();
  }

  release(): void {
    if (!this.held) return;
    this.held.abort();
    this.held = this.hooked = undefined;
    const lost = this.tab.isWithPerson ? "everything" : "console, toasts and bodies";
    this.log.gap = { from: Date.now(), lost };
    this.changed();
  }

  end(): void {
    this.life.abort();
    this.held?.abort();
    clearTimeout(this.saveTimer);
    if (this.tab.witness === this) this.tab.witness = undefined;
  }

  enterDocument(): void {
    this.hooked = undefined;
    this.searchedAt = 0;
    void this.hookConsole();
  }

  /** Resolves to whether it stays: nothing is kept of a page that no agent here may read. */
  async add<Kind extends Exclude<keyof Lists, "downloads" | "actions">>(
    kind: Kind,
    event: Lists[Kind][0],
  ): Promise<boolean> {
    if (!this.isOn || !(await this.isReadable(event.origin))) return false;
    append(this.log, kind, event);
    this.changed();
    return true;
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
      if (!(await this.isReadable(message.origin))) return;
      appendMessage(this.log, message);
      this.learnSecretsSoon();
      this.changed();
    });
  }

  hear(effect: Effect): void {
    const at = Date.now();
    if (effect.kind === "downloads") append(this.log, "downloads", { at, id: effect.id });
    if (effect.kind === "toasts")
      void this.add("toasts", { at, text: effect.text, origin: originOf(effect.url) ?? "" });
    if (effect.kind === "dialogs") {
      const { type: kind, answer, url } = effect;
      const message = cutAtWord(effect.message, LONGEST_TEXT);
      void this.add("dialogs", { at, kind, message, answer, origin: originOf(url) ?? this.origin });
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
      for (const value of secret) this.secrets.addField(value);
      for (const [name, value] of kept) this.secrets.addKept(name, value);
    });
    await within<unknown>(PATIENCE_MS, Promise.allSettled(asked), () => {});
  }

  awaitBeforeLeaving(work: () => Promise<unknown>): void {
    const running = work().catch(console.error);
    this.unfinished.add(running);
    void running.then(() => this.unfinished.delete(running));
  }

  /** Completes the record, and what is known to be secret. */
  async catchUp(): Promise<void> {
    for (const frame of this.tab.openFrames()) frame.call("watchToasts").catch(() => {});
    await within<unknown>(PATIENCE_MS, Promise.all(this.unfinished), () => {});
    await this.learnSecrets(true);
  }

  changed(): void {
    if (this.life.signal.aborted) return;
    this.saveTimer ??= setTimeout(
      () => this.save(),
      this.isHeld ? SAVE_AFTER_MS : SAVE_IDLE_AFTER_MS,
    );
  }

  save(): Promise<void> {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    return this.life.signal.aborted
      ? Promise.resolve()
      : shelve(this.tab.id, this.log, this.secrets);
  }

  private async isReadable(origin: string): Promise<boolean> {
    for (const agent of this.agents.values()) if (await may(agent, "read", origin)) return true;
    return false;
  }

  private async hookConsole(): Promise<void> {
    if (this.hooked || !this.isHeld || this.tab.debugger.isAttached) return;
    const { origin } = this;
    if (!(await this.isReadable(origin))) return;
    this.hooked ??= hookConsole(this.tab.id, origin);
    await within(PATIENCE_MS, this.hooked, () => {});
  }
}
