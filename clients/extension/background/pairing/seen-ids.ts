// Lets each envelope in once.

import { BridgeError } from "../../protocol/errors.ts";
import { type Envelope, LIMITS } from "../../protocol/generated.ts";

export interface SeenStore {
  add(id: string, expires: number, hasEffect: boolean): Promise<void>;
  /** Forgets the ids that expire by then, and keeps that time in their place. */
  raiseFloor(expires: number): Promise<void>;
}

export const MOST_SEEN_IDS = 100_000;
const SKEW_MS = LIMITS.CLOCK_SKEW_SECONDS * 1000;
const PRUNE_EVERY_MS = 5000;

export class SeenIds {
  private prunedAt = 0;

  constructor(
    /** The latest expiry that was forgotten. A clock that is set back cannot revive those ids. */
    private floor: number,
    private readonly expiries: Map<string, number>,
    private readonly store: SeenStore,
  ) {}

  /** Throws at once, so that of two copies only one passes. Resolves when the id is on disk. */
  admit({ id, expires }: Pick<Envelope, "id" | "expires">, hasEffect: boolean): Promise<void> {
    const now = Date.now();
    if (Math.abs(now - this.prunedAt) >= PRUNE_EVERY_MS) this.prune(now);
    if (this.expiries.has(id)) throw refused("This browser has had that request before.");
    if (expires < now || expires > now + 2 * SKEW_MS) {
      throw refused(
        `The request came late, or the clocks of the MCP server and the browser differ by over ${LIMITS.CLOCK_SKEW_SECONDS} s.`,
      );
    }
    if (expires <= this.floor) {
      throw refused(
        "The request is older than others that have expired. If a clock was set back, pair again.",
      );
    }
    if (this.expiries.size >= MOST_SEEN_IDS) {
      throw refused(`This browser remembers ${MOST_SEEN_IDS} requests, its limit. Wait a minute.`);
    }
    this.expiries.set(id, expires);
    return this.store.add(id, expires, hasEffect);
  }

  private prune(now: number): void {
    this.prunedAt = now;
    const earlierFloor = this.floor;
    for (const [id, expires] of this.expiries) {
      if (expires >= now) continue;
      this.expiries.delete(id);
      this.floor = Math.max(this.floor, expires);
    }
    // If this fails, the ids stay on disk, which is as safe.
    if (this.floor > earlierFloor) this.store.raiseFloor(this.floor).catch(console.error);
  }
}

function refused(message: string): BridgeError {
  return new BridgeError("auth_failed", message);
}
