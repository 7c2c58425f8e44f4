// One agent's turn at a tab's evidence. The browser may report a request before the click that made
// it, so each event waits in a buffer for a moment before it is written to the agent's log.

import type { Agent } from "../../protocol/generated.ts";
import { countDropped } from "./drops.ts";
import type { Log, StopCause } from "./log.ts";

/** How long after its first effect the person's input may be reported. */
export const INPUT_LAG_MS = 300;
const MAX_BUFFERED_EVENTS = 500;

/** A navigation that is under way, or the id of a frame that does not report input yet. */
type HoldReason = "navigation" | number;

export class Recording {
  /** The agent has done more than read, so another agent's read does not take its place. */
  hasActed = false;
  private buffer: { at: number; write: () => void }[] = [];
  private writtenUntil = 0;
  /** When each hold began. */
  private readonly holds = new Map<HoldReason, number>();
  private stoppedAt = Number.POSITIVE_INFINITY;

  constructor(
    public agent: Agent,
    readonly log: Log,
  ) {
    if (log.gap) log.gap.to ??= Date.now();
  }

  get isActive(): boolean {
    return this.stoppedAt === Number.POSITIVE_INFINITY;
  }

  /** Some buffered events are not held, and only wait for their delay to pass. */
  get hasEventsToFlush(): boolean {
    return this.buffer.some(({ at }) => at < this.heldFrom);
  }

  /** `at` is when the worker received the event. */
  add(at: number, write: () => void): void {
    if (at >= this.stoppedAt) return;
    if (!this.isActive || at < this.writtenUntil) write();
    else if (this.buffer.length < MAX_BUFFERED_EVENTS) this.buffer.push({ at, write });
    else countDropped(this.log, "any", { at });
    this.flush(Date.now() - INPUT_LAG_MS);
  }

  /** Writes what came before this moment, unless it is held back. */
  flush(until = Date.now() + 1): void {
    this.writtenUntil = Math.max(this.writtenUntil, Math.min(until, this.heldFrom));
    const due = this.buffer.filter(({ at }) => at < this.writtenUntil);
    if (!due.length) return;
    this.buffer = this.buffer.filter(({ at }) => at >= this.writtenUntil);
    for (const { write } of due) write();
  }

  /** Nothing from now on is written until it is known whose doing it is. */
  hold(reason: HoldReason): void {
    if (!this.holds.has(reason)) this.holds.set(reason, Date.now() - INPUT_LAG_MS);
  }

  releaseHold(reason: HoldReason): void {
    this.holds.delete(reason);
  }

  /** For a step that acts, whose events must not wait for a navigation that may never end. */
  dropHeldEvents(): void {
    const from = this.holds.get("navigation") ?? Number.POSITIVE_INFINITY;
    this.buffer = this.buffer.filter(({ at }) => at < from);
    this.holds.clear();
  }

  private get heldFrom(): number {
    return Math.min(...this.holds.values());
  }

  stop(cause: StopCause): void {
    if (!this.isActive) return;
    const mayBeUser = cause === "input" || cause === "navigation";
    this.flush(mayBeUser ? Date.now() - INPUT_LAG_MS : undefined);
    this.buffer = [];
    this.stoppedAt = this.writtenUntil;
    this.log.gap = { from: Date.now(), cause };
  }
}
