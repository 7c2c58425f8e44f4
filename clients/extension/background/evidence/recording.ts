// One agent's turn at a tab's evidence. The browser may tell of a request before it tells of the
// click that made it, so each event waits a moment before it is written to the agent's log.

import type { Agent } from "../../protocol/generated.ts";
import type { Log, StopCause } from "./log.ts";

/** How much later than its first consequence we may hear of the person's input. */
export const SKEW_MS = 300;
const MOST_WAITING = 500;

/** A navigation that is under way, or the id of a frame whose input is not yet heard. */
type Doubt = "navigation" | number;

export class Recording {
  /** The agent has done more than look, so another agent's look does not take its place. */
  hasActed = false;
  private waiting: { at: number; write: () => void }[] = [];
  private writtenUntil = 0;
  /** Since when each open doubt has stood. */
  private readonly doubts = new Map<Doubt, number>();
  private stoppedAt = Number.POSITIVE_INFINITY;

  constructor(
    public agent: Agent,
    readonly log: Log,
  ) {
    if (log.gap) log.gap.to ??= Date.now();
  }

  get isOn(): boolean {
    return this.stoppedAt === Number.POSITIVE_INFINITY;
  }

  /** Some events wait for no more than their moment to pass. */
  get isWriting(): boolean {
    return this.waiting.some(({ at }) => at < this.heldFrom);
  }

  /** `at` is when the worker heard of the event. */
  add(at: number, write: () => void): void {
    if (at >= this.stoppedAt) return;
    if (!this.isOn || at < this.writtenUntil) write();
    else if (this.waiting.length < MOST_WAITING) this.waiting.push({ at, write });
    else this.log.dropped++;
    this.flush(Date.now() - SKEW_MS);
  }

  /** Writes what came before this moment, unless it is held back. */
  flush(until = Date.now() + 1): void {
    this.writtenUntil = Math.max(this.writtenUntil, Math.min(until, this.heldFrom));
    const due = this.waiting.filter(({ at }) => at < this.writtenUntil);
    if (!due.length) return;
    this.waiting = this.waiting.filter(({ at }) => at >= this.writtenUntil);
    for (const { write } of due) write();
  }

  /** Nothing from now on is written until it is known whose doing it is. */
  holdBack(doubt: Doubt): void {
    if (!this.doubts.has(doubt)) this.doubts.set(doubt, Date.now() - SKEW_MS);
  }

  clear(doubt: Doubt): void {
    this.doubts.delete(doubt);
  }

  /** For a step that acts, whose events must not wait for a navigation that may never end. */
  dropHeldBack(): void {
    const from = this.doubts.get("navigation") ?? Number.POSITIVE_INFINITY;
    this.waiting = this.waiting.filter(({ at }) => at < from);
    this.doubts.clear();
  }

  private get heldFrom(): number {
    return Math.min(...this.doubts.values());
  }

  stop(cause: StopCause): void {
    if (!this.isOn) return;
    const mayBeThePersons = cause === "input" || cause === "navigation";
    this.flush(mayBeThePersons ? Date.now() - SKEW_MS : undefined);
    this.waiting = [];
    this.stoppedAt = this.writtenUntil;
    this.log.gap = { from: Date.now(), cause };
  }
}
