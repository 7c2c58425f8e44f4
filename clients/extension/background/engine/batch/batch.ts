// A batch is the list of steps of one call. `Batch` owns what those steps share: the lock on their
// tab, the person's approval, and what goes into the result. Stop and `abort_run` end it through
// `interrupt`.

import type { Field } from "../../../content/fields/index.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Agent, Sandbox, Step } from "../../../protocol/generated.ts";
import type { Sentence } from "../../../protocol/prompts.ts";
import { downloadTracker } from "../../files/download-tracker.ts";
import type { Caller } from "../../permissions/access.ts";
import { markWorking } from "../../state/activity.ts";
import { recordActedIn } from "../../state/conversations.ts";
import { type Freshness, type Snapshot, takeSnapshot } from "../../tab/snapshot.ts";
import type { Tab } from "../../tab/tab.ts";
import { markTab } from "../../tab/work-marks.ts";
import { lastSeenLines, rememberSeenLines, seenLinesOf } from "../../view/delta.ts";
import { linesOf } from "../../view/lines.ts";
import type { TextMatch } from "../targets/compare-text.ts";
import type { Fingerprint } from "../targets/fingerprint.ts";
import type { Target } from "../targets/targets.ts";
import type { FocusGuard } from "./focus-guard.ts";
import { StallDetector } from "./stall-detector.ts";
import { UserPriority } from "./user-priority.ts";

const TARGET_TIMEOUT_SHARE = 0.6;
const TAB_LOCK_TIMEOUT_MS = 45_000;

export class Batch implements Caller {
  readonly agent: Agent;
  readonly timeoutMs: number;

  index = 0;
  private substep: Step | undefined;
  /** Something may have reached a page: in this step, and in any step so far. */
  stepSent = false;
  ran = false;
  lastSentIndex: number | undefined;
  /** For the receipt. */
  onSent: (() => void) | undefined;
  /** Set for each step that may change a page. */
  focusGuard: FocusGuard | undefined;
  /** The first step, if it is a `viewport` for the tab that the second opens. */
  viewportOfNewTab: Step | undefined;
  /** The last `viewport` step, until the result says what came of it. */
  unreportedViewport: { tab: Tab; step: Step } | undefined;
  approval: Approval | undefined;
  isAsking = false;
  onAnswered: (() => Promise<void>) | undefined;
  /** Set for a dry run: the writes that were kept from leaving. */
  dryRun: { writes: string[]; omitted: number; isOver: boolean } | undefined;
  /** Set if it runs in a sandbox, or opens one. */
  sandbox: Sandbox | undefined;
  /** The elements that the present step has acted on, by locator, and the step in plain words. */
  targets = new Map<string, Fingerprint>();
  describeStep: () => Sentence[] = () => [[{ text: "Run a script" }]];
  readonly userPriority: UserPriority = new UserPriority(this);
  readonly stalls = new StallDetector();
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

  /** Undefined before the batch has locked a tab, and after it has left or closed it. */
  currentTab: Tab | undefined;
  private unlockTab: (() => void) | undefined;
  private endWork: (() => void) | undefined;
  private endMark: (() => void) | undefined;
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
    return this.substep ?? (this.steps[this.index] as Step);
  }

  /** Runs a part of the present step, such as a click, under the guards of a step of its own. */
  async withSubstep<T>(step: Step, run: () => Promise<T>): Promise<T> {
    this.substep = step;
    try {
      return await run();
    } finally {
      this.substep = undefined;
    }
  }

  get tab(): Tab {
    if (!this.currentTab)
      throw new BridgeError(
        "tab_not_found",
        "An earlier step closed the tab. Open another with open_tab.",
      );
    return this.currentTab;
  }

  /** How long a step waits for its target to appear and be reachable. */
  get targetTimeoutMs(): number {
    return this.step.timeoutMs ?? this.timeoutMs * TARGET_TIMEOUT_SHARE;
  }

  /** A batch holds one tab at a time, so two batches cannot wait for each other. */
  async moveTo(tab: Tab): Promise<void> {
    if (tab === this.currentTab) return;
    await this.userPriority.end();
    this.leaveTab();
    this.unlockTab = await tab.lock.acquire(TAB_LOCK_TIMEOUT_MS, this);
    this.currentTab = tab;
    this.visited.add(tab);
    this.endWork = markWorking(this.agent, tab.id);
    this.watchTab();
  }

  watchTab(): void {
    const { tab } = this;
    tab.keepAlive(this.timeoutMs);
    tab.effects.actor = this.agent;
    tab.traffic.watch();
    downloadTracker.watch();
  }

  leaveTab(): void {
    this.currentTab?.keepAlive();
    for (const frame of this.currentTab?.openFrames() ?? []) frame.flush();
    // Others may have looked at the page before these steps were over.
    if (this.ran && this.currentTab?.pageChanges.actedLast(this.agent))
      this.currentTab.pageChanges.markActed(this.agent);
    this.unlockTab?.();
    this.endWork?.();
    this.endMark?.();
    this.endMark = undefined;
    this.currentTab = this.unlockTab = undefined;
  }

  /** Marks the tab in the tab strip. Not before the agent is let in. */
  showWork(): void {
    if (this.currentTab) this.endMark ??= markTab(this.agent, this.currentTab.id);
  }

  /** Call just before anything that can change the page. */
  markSent(): void {
    this.showWork();
    this.assertRunning();
    this.tab.activity.onSent(this.agent, this.step);
    this.tab.pageChanges.markActed(this.agent);
    if (!/^(scroll|read)$/.test(this.step?.action)) {
      recordActedIn(this.agent, this.tab.id);
      void this.tab.viewport.yieldTo(this.agent);
    }
    this.stepSent = this.ran = true;
    this.lastSentIndex = this.index;
    this.tab.traffic.steppedAt = Date.now();
    this.onSent?.();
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
    const vacated = this.ran ? undefined : this.currentTab;
    if (vacated) await this.userPriority.end();
    else this.userPriority.pause();
    if (vacated) this.leaveTab();
    this.isAsking = true;
    try {
      return await question();
    } finally {
      this.isAsking = false;
      // The answer is fresh, even if the computer slept before it.
      this.stalls.reset();
      if (vacated && !this.isInterrupted) await this.moveTo(vacated);
      if (!this.isInterrupted) await this.onAnswered?.();
    }
  }

  get isInterrupted(): boolean {
    return this.interrupter.signal.aborted;
  }

  assertRunning(): void {
    this.interrupter.signal.throwIfAborted();
    this.userPriority.throwIfInterrupted();
    if (this.stalls.stalledFor(this.timeoutMs))
      throw new BridgeError("timeout", "The browser was held up past the deadline. Try again.");
  }

  /** Also makes sure that there are earlier lines for the result's delta to start from. */
  async snapshot(freshness: Freshness = "values"): Promise<Snapshot> {
    const snapshot = await takeSnapshot(this.tab, this, freshness);
    const { root } = snapshot;
    this.userPriority.join(snapshot.frames);
    if (!this.ran && !lastSeenLines(this.agent, this.tab.id))
      rememberSeenLines(this.agent, root, linesOf(root));
    return snapshot;
  }

  /** What the page shows now, for a step that has to compare before and after. */
  async seenLines(): Promise<Map<string, string>> {
    const { root } = await this.snapshot();
    return seenLinesOf(root, linesOf(root)).bodies;
  }
}

export interface Expectation {
  step: number;
  target: Target;
  check(field: Field): TextMatch;
}

/** The steps that the person was shown, and has approved. */
export interface Approval {
  firstStep: number;
  documentKey: string | undefined;
  /** By step index, then by locator. */
  fingerprints: Map<number, Map<string, Fingerprint | undefined>>;
}
