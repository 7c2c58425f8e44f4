// Lets each envelope in once, also across restarts.
//
// The id of a request with an effect goes to disk. For reads, one number does: an expiry a little
// past the latest one's. A new worker refuses every read up to that, so a burst needs few writes.
// A read that only the worker to which it was announced will take needs none.

import { BridgeError } from "../../../protocol/errors.ts";
import { type Envelope, LIMITS } from "../../../protocol/generated.ts";

export interface ReplayState {
  /** The latest expiry that was forgotten. A clock that is set back cannot revive those ids. */
  floor: number;
  /** Any read that expires by then may have been answered. */
  readsUpTo: number;
  expiries: Map<string, number>;
}

export interface ReplayStore {
  add(id: string, expires: number): Promise<void>;
  coverReads(upTo: number): Promise<void>;
  /** Forgets the ids that expire by then, and keeps that time in their place. */
  raiseFloor(expires: number): Promise<void>;
}

export const READ_COVER_MS = 1000;
export const MAX_SEEN_IDS = 100_000;
const SKEW_MS = LIMITS.CLOCK_SKEW_SECONDS * 1000;
const PRUNE_EVERY_MS = 5000;

export class ReplayGuard {
  private prunedAt = 0;
  private floor: number;
  private readonly expiries: Map<string, number>;
  private readonly earlierReadsUpTo: number;
  private cover = { upTo: 0, failed: false, written: Promise.resolve() };

  constructor(
    stored: ReplayState,
    private readonly store: ReplayStore,
  ) {
    this.floor = stored.floor;
    this.expiries = stored.expiries;
    this.earlierReadsUpTo = stored.readsUpTo;
  }

  /** Throws at once, so that of two copies only one passes. Resolves when the disk knows. */
  admit({ id, expires }: Pick<Envelope, "id" | "expires">, hasEffect: boolean): Promise<void> {
    this.demandFresh(id, expires);
    if (!hasEffect && expires <= this.earlierReadsUpTo) {
      throw refused("The request is from before the extension restarted. Send it again.");
    }
    if (this.expiries.size >= MAX_SEEN_IDS) {
      throw refused(`This browser remembers ${MAX_SEEN_IDS} requests, its limit. Wait a minute.`);
    }
    this.expiries.set(id, expires);
    return hasEffect ? this.store.add(id, expires) : this.coverRead(expires);
  }

  admitAnnounced({ id, expires }: Pick<Envelope, "id" | "expires">, wasAnnounced: boolean) {
    if (!wasAnnounced) throw refused("This browser does not await that request. Send it again.");
    this.demandFresh(id, expires);
    return Promise.resolve();
  }

  private demandFresh(id: string, expires: number): void {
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
  }

  private coverRead(expires: number): Promise<void> {
    if (expires > this.cover.upTo || this.cover.failed) {
      // Never lower than before, also after a write that failed.
      const upTo = Math.max(this.cover.upTo, expires + READ_COVER_MS);
      const cover = { upTo, failed: false, written: this.store.coverReads(upTo) };
      cover.written.catch(() => (cover.failed = true));
      this.cover = cover;
    }
    return this.cover.written;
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
