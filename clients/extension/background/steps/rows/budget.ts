// The limits of one `read` with `all`, and the reasons for which its rows may not be all.

import type { Step } from "../../../protocol/generated.ts";
import type { Traffic } from "../../tab/traffic.ts";

export const MAX_PAGES = 100;
const MAX_ROWS = 200_000;
// Well under the limit of a file, also in a script of three bytes to the character.
const MAX_CHARACTERS = 15_000_000;
const DEFAULT_TIMEOUT_MS = 600_000;
// A feed may never end, so its rows come back within one call.
const ENDLESS_TIMEOUT_MS = 40_000;

export class Budget {
  /** Each is a clause. Without any, every row was seen. */
  readonly doubts = new Set<string>();
  isSpent = false;
  /** The list grows as it is scrolled, and does not say how far. */
  mayBeEndless = false;
  private readonly began = Date.now();
  private characters = 0;

  constructor(
    private readonly step: Step,
    private readonly traffic: Traffic,
  ) {}

  get timeoutMs(): number {
    return this.step.timeoutMs ?? (this.mayBeEndless ? ENDLESS_TIMEOUT_MS : DEFAULT_TIMEOUT_MS);
  }

  get isHalfGone(): boolean {
    return Date.now() - this.began > this.timeoutMs / 2;
  }

  count(rows: { cells: string[] }[]): void {
    for (const { cells } of rows)
      this.characters += cells.reduce((sum, text) => sum + text.length + 1, 0);
  }

  /** Whether to go on, with this many rows in hand. */
  allows(rows: number): boolean {
    if (this.isSpent) return false;
    if (rows >= MAX_ROWS) this.stop(`stopped at the limit of ${MAX_ROWS} rows`);
    else if (this.characters >= MAX_CHARACTERS)
      this.stop(`stopped at the limit of ${MAX_CHARACTERS} characters`);
    else if (Date.now() - this.began > this.timeoutMs)
      this.stop(`stopped after ${this.timeoutMs / 1000} s, which timeoutMs raises`);
    return !this.isSpent;
  }

  /** Call where no more rows came: they may have been asked for in vain. */
  noteFailedRequests(since: number): void {
    const hasFailed = this.traffic.requestsSince(since).some(({ outcome = 0, isPoll }) => {
      const isError =
        typeof outcome === "number" ? outcome >= 400 : !/ABORTED|BLOCKED_BY_CLIENT/.test(outcome);
      return isError && !isPoll;
    });
    if (hasFailed) this.doubts.add("a request of the page failed");
  }

  stop(reason: string): void {
    this.isSpent = true;
    this.doubts.add(reason);
  }
}
