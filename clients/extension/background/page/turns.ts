// One batch at a time in a tab, in order of arrival.

import { BridgeError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/generated.ts";
import { within } from "../time.ts";

export class Turns {
  private last: Promise<unknown> = Promise.resolve();
  private holders = 0;

  get isTaken(): boolean {
    return this.holders > 0;
  }

  /** Gives the function that ends the turn. */
  async take(patienceMs: number, signal = new AbortController().signal): Promise<() => void> {
    if (this.holders >= LIMITS.REQUESTS_PER_BROWSER) busy();
    const earlier = this.last;
    const turn = Promise.withResolvers<void>();
    this.holders++;
    this.last = Promise.all([earlier, turn.promise.then(() => this.holders--)]).then(() => {});
    try {
      signal.throwIfAborted();
      const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
      await within(patienceMs, Promise.race([earlier, aborted]), busy);
      signal.throwIfAborted();
    } catch (error) {
      turn.resolve();
      throw error;
    }
    return turn.resolve;
  }
}

function busy(): never {
  throw new BridgeError(
    "browser_busy",
    "Other work is still running in this tab. Try again, or use another tab.",
  );
}
