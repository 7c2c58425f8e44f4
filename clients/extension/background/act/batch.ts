// What the steps of one call share.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent, Step } from "../../protocol/generated.ts";
import { noteWorking } from "../activity.ts";
import { watchDownloads } from "../files/claims.ts";
import type { Caller } from "../page/access.ts";
import { noteActedIn } from "../page/conversations.ts";
import { type Freshness, type Snapshot, takeSnapshot } from "../page/snapshot.ts";
import type { Tab } from "../page/tab.ts";
import { type Look, lastLook, lookOf, rememberLook } from "../view/delta.ts";
import { linesOf } from "../view/lines.ts";
import type { FocusGuard } from "./focus-guard.ts";
import { StallWatch } from "./stalls.ts";
import type { Expectation } from "./values.ts";
import { Yielding } from "./yielding.ts";

const BRIEF_SHARE = 0.6;
const LONGEST_QUEUEING_MS = 45_000;

export class Batch implements Caller {
  readonly agent: Agent;
  readonly timeoutMs: number;

  index = 0;
  /** Something may have reached a page: in this step, and in any step so far. */
  stepSent = false;
  ran = false;
  lastSentIndex: number | undefined;
  /** Set for each step that may change a page. */
  focusGuard: FocusGuard | undefined;
  isAsking = false;
  readonly yielding = new Yielding(this);
  readonly stalls = new StallWatch();
  private readonly interrupter = new AbortController();

  // For the result.
  readonly reads: string[][] = [];
  readonly noEffect = new Set<number>();
  /** Controls whose name only partly matched what a step called them. */
  readonly matched = new Set<string>();
  readonly asGiven = new Set<string>();
  scrolled = false;
  synthetic = false;
  closedTabId: number | undefined;
  /** Values that were kept at first, and that the page may still take back. */
  expectations: Expectation[] = [];

  private current: Tab | undefined;
  private endTurn: (() => void) | undefined;
  private endWork: (() => void) | undefined;
  readonly visited = new Set<Tab>();

  constructor(
    caller: Caller,
    readonly steps: Step[],
    readonly runId: string,
  ) {
    this.agent = caller.agent;
    this.timeoutMs = caller.timeoutMs;
  }

  get step(): Step {
    return this.steps[this.index] as Step;
  }

  get hasTab(): boolean {
    return this.current !== undefined;
  }

  get tab(): Tab {
    if (!this.current)
      throw new BridgeError(
        "tab_not_found",
        "An earlier step closed the tab. Open another with open_tab.",
      );
    return this.current;
  }

  /** How long a step waits for its target to appear and be reachable. */
  get patienceMs(): number {
    return this.step.timeoutMs ?? this.timeoutMs * BRIEF_SHARE;
  }

  get before(): Look | undefined {
    return lastLook(this.agent, this.tab.id);
  }

  /** A batch holds one tab at a time, so two batches cannot wait for each other. */
  async moveTo(tab: Tab): Promise<void> {
    if (tab === this.current) return;
    await this.yielding.end();
    this.leaveTab();
    this.endTurn = await tab.turns.take(LONGEST_QUEUEING_MS, this);
    this.current = tab;
    this.visited.add(tab);
    this.endWork = noteWorking(this.agent, tab.id);
    this.watchTab();
  }

  watchTab(): void {
    const { tab } = this;
    tab.keep(this.timeoutMs);
    tab.effects.actor = this.agent;
    tab.traffic.watch();
    watchDownloads();
  }

  leaveTab(): void {
    this.current?.keep();
    // Others may have looked at the page before these steps were over.
    if (this.ran && this.current?.watch.actedLast(this.agent))
      this.current.watch.noteActed(this.agent);
    this.endTurn?.();
    this.endWork?.();
    this.current = this.endTurn = undefined;
  }

  /** Call just before anything that can change the page. */
  send(): void {
    this.demandRunning();
    this.tab.watch.noteActed(this.agent);
    if (this.step?.action !== "scroll") noteActedIn(this.agent, this.tab.id);
    this.stepSent = this.ran = true;
    this.lastSentIndex = this.index;
    this.tab.traffic.steppedAt = Date.now();
  }

  /** Ends the batch at its next safe point. The first reason counts. */
  interrupt(reason: BridgeError): void {
    this.interrupter.abort(reason);
  }

  get signal(): AbortSignal {
    return this.interrupter.signal;
  }

  /** Waits for the person. A batch that has done nothing yet leaves its tab to others meanwhile. */
  async whileAsking<T>(question: () => Promise<T>): Promise<T> {
    const lent = this.ran ? undefined : this.current;
    if (lent) await this.yielding.end();
    else this.yielding.pause();
    if (lent) this.leaveTab();
    this.isAsking = true;
    try {
      return await question();
    } finally {
      this.isAsking = false;
      // The answer is fresh, even if the computer slept before it.
      this.stalls.reset();
      if (lent && !this.isInterrupted) await this.moveTo(lent);
    }
  }

  get isInterrupted(): boolean {
    return this.interrupter.signal.aborted;
  }

  demandRunning(): void {
    this.interrupter.signal.throwIfAborted();
    this.yielding.throwIfInterrupted();
    if (this.stalls.stalledFor(this.timeoutMs))
      throw new BridgeError("timeout", "The browser was held up past the deadline. Try again.");
  }

  /** Also makes sure that there is an earlier look for the result's delta to start from. */
  async snapshot(freshness: Freshness = "values"): Promise<Snapshot> {
    const snapshot = await takeSnapshot(this.tab, this, freshness);
    const { root } = snapshot;
    this.yielding.join(snapshot.frames);
    if (!this.ran && !this.before) {
      rememberLook(this.agent, root, linesOf(root));
    }
    return snapshot;
  }

  /** What the page shows now, for a step that has to compare before and after. */
  async look(): Promise<Look> {
    const { root } = await this.snapshot();
    return lookOf(root, linesOf(root));
  }
}
