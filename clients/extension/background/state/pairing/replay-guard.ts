// Accepts each sealed request only once, even across restarts of the worker.
//
// The id of a request with an effect is saved to disk. For reads, one number is saved instead: a
// watermark a little past the latest read's expiry. A new worker refuses every read that expires by
// then, so a burst of reads needs few writes. A read whose id was announced ahead needs no write,
// because only the worker that got the announcement accepts it.

import { BridgeError } from "../../../protocol/errors.ts";
import { type Envelope, LIMITS } from "../../../protocol/generated.ts";

interface ReplayState {
  /** The latest expiry that was forgotten. A clock that is set back cannot revive those ids. */
  floor: number;
  /** Any read that expires by then may have been answered. */
  readsUpTo: number;
  expiries: Map<string, number>;
}

interface ReplayStore {
  add(id: string, expires: number): Promise<void>;
  saveReadWatermark(upTo: number): Promise<void>;
  /** Forgets the ids that expire by then, and keeps that time in their place. */
  raiseFloor(expires: number): Promise<void>;
}

export const WATERMARK_LEAD_MS = 1000;
export const MAX_SEEN_IDS = 100_000;
const SKEW_MS = LIMITS.CLOCK_SKEW_SECONDS * 1000;
const PRUNE_INTERVAL_MS = 5000;

export class ReplayGuard {
  private prunedAt = 0;
  private floor: number;
  private readonly expiries: Map<string, number>;
  private readonly earlierReadsUpTo: number;
  private watermark = { upTo: 0, failed: false, written: Promise.resolve() };

  constructor(
    stored: ReplayState,
    private readonly store: ReplayStore,
  ) {
    this.floor = stored.floor;
    this.expiries = stored.expiries;
    this.earlierReadsUpTo = stored.readsUpTo;
  }

  /** Throws at once, so that of two copies only one passes. Resolves once it is on disk. */
  admit({ id, expires }: Pick<Envelope, "id" | "expires">, hasEffect: boolean): Promise<void> {
    this.assertFresh(id, expires);
    if (!hasEffect && expires <= this.earlierReadsUpTo) {
      throw authError("The request is from before the extension restarted. Send it again.");
    }
    if (this.expiries.size >= MAX_SEEN_IDS) {
      throw authError(`This browser remembers ${MAX_SEEN_IDS} requests, its limit. Wait a minute.`);
    }
    this.expiries.set(id, expires);
    return hasEffect ? this.store.add(id, expires) : this.raiseWatermark(expires);
  }

  admitAnnounced({ id, expires }: Pick<Envelope, "id" | "expires">, wasAnnounced: boolean) {
    if (!wasAnnounced) throw authError("This browser does not await that request. Send it again.");
    this.assertFresh(id, expires);
    return Promise.resolve();
  }

  private assertFresh(id: string, expires: number): void {
    const now = Date.now();
    if (Math.abs(now - this.prunedAt) >= PRUNE_INTERVAL_MS) this.prune(now);
    if (this.expiries.has(id)) throw authError("This browser has had that request before.");
    if (expires < now || expires > now + 2 * SKEW_MS) {
      throw authError(
        `The request came late, or the clocks of the MCP server and the browser differ by over ${LIMITS.CLOCK_SKEW_SECONDS} s.`,
      );
    }
    if (expires <= this.floor) {
      throw authError(
        "The request is older than others that have expired. If a clock was set back, pair again.",
      );
    }
  }

  private raiseWatermark(expires: number): Promise<void> {
    if (expires > this.watermark.upTo || this.watermark.failed) {
      // Never lower than before, also after a write that failed.
      const upTo = Math.max(this.watermark.upTo, expires + WATERMARK_LEAD_MS);
      const written = this.store.saveReadWatermark(upTo).catch((error) => {
        watermark.failed = true;
        throw error;
      });
      const watermark = { upTo, failed: false, written };
      this.watermark = watermark;
    }
    return this.watermark.written;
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

function authError(message: string): BridgeError {
  return new BridgeError("auth_failed", message);
}
