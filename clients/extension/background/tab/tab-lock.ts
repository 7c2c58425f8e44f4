// Lets one batch at a time work in a tab, in order of arrival.

import { BridgeError } from "../../protocol/errors.ts";
import { type Agent, LIMITS } from "../../protocol/generated.ts";
import { withTimeout } from "../lib/time.ts";

/** A batch, or a screenshot, which is no run. */
interface Holder {
  agent: Agent;
  runId?: string;
  signal?: AbortSignal;
}

export class TabLock {
  private last: Promise<unknown> = Promise.resolve();
  private holders = 0;
  private working: Holder | undefined;

  get isHeld(): boolean {
    return this.holders > 0;
  }

  /** The run that has the tab now, if it is this agent's own. */
  runOf(agent: Agent): string | undefined {
    return this.working?.agent.id === agent.id ? this.working.runId : undefined;
  }

  /** Gives the function that releases the lock. */
  async acquire(timeoutMs: number, taker: Holder): Promise<() => void> {
    const { agent, signal = new AbortController().signal } = taker;
    if (this.holders >= LIMITS.REQUESTS_PER_BROWSER) this.refuse(agent);
    const earlier = this.last;
    const turn = Promise.withResolvers<void>();
    this.holders++;
    this.last = Promise.all([earlier, turn.promise.then(() => this.holders--)]).then(() => {});
    try {
      signal.throwIfAborted();
      const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
      await withTimeout(timeoutMs, Promise.race([earlier, aborted]), () => this.refuse(agent));
      signal.throwIfAborted();
    } catch (error) {
      turn.resolve();
      throw error;
    }
    this.working = taker;
    return () => {
      if (this.working === taker) this.working = undefined;
      turn.resolve();
    };
  }

  private refuse(agent: Agent): never {
    const runId = this.runOf(agent);
    throw new BridgeError(
      "browser_busy",
      runId
        ? "Another run of yours is still working in this tab. Wait for it with get_run, or end it with abort_run."
        : "Other work is still running in this tab. Try again, or use another tab.",
      { runId },
    );
  }
}
