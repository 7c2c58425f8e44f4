// While a tab's navigations count as an agent's doing, so do its writes.

import type { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import type { Sentence } from "../../../protocol/prompts.ts";
import { listen } from "../../lib/listen.ts";
import { originOf } from "../../permissions/access.ts";
import { isGuarded, levelFor } from "../../permissions/grants.ts";
import { isolatedTabs } from "../../platform/isolated-tabs.ts";
import type { HeldWrite } from "../../platform/write-hold.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Batch } from "../batch/batch.ts";
import { Entries } from "./context.ts";
import { Passes } from "./passes.ts";

export const GUARDED_MS = 60_000;
// For this long after a step, a worker that the person's tabs share counts as the agent's.
export const SHARED_WORKER_MS = 5000;

/** The step or script that counts as the cause of a request. */
export interface StepCause {
  batch: Batch;
  tab: Tab;
  /** Undefined for a script. */
  step?: Step;
  isRunning: boolean;
  endedAt?: number;
  /** What the step fails with. */
  error?: BridgeError;
  /** After one denial, a page cannot have the person asked again and again. */
  isWriteDenied?: boolean;
  /** A write of the step was allowed and has left, so the step must not be repeated. */
  hasSent?: boolean;
  /** The person has allowed all that the step sends for this site, as at `confirm`. */
  confirmedSite?: string;
  describe(): Sentence[];
}

/** `onlooker`: the person has clicked or scrolled in the tab, but has used none of its controls. */
export type EndReason = "user" | "onlooker" | "expired" | "released";

/** The guard of a tab's navigations, as this layer knows it. */
export interface Lifetime {
  tab: Tab;
  cause: StepCause;
  /** Its reason is an `EndReason`. */
  ended: AbortSignal;
  released: AbortSignal;
  prolong(): void;
}

export class WriteGuard {
  cause: StepCause;
  topOrigin: string | undefined;
  /** The origins in the tab whose writes are held. */
  guardedOrigins: string[] = [];
  /** The person's own tabs of those origins. */
  siblingTabIds: number[] = [];
  shutsSockets = false;
  /** When the person began to use the tab. */
  takenOverAt: number | undefined;
  /** They have only looked so far. The step's late writes are still held, but nothing is blocked. */
  hasOnlooker = false;
  readonly passes = new Passes();
  readonly entries = new Entries();

  constructor(readonly lifetime: Lifetime) {
    this.cause = lifetime.cause;
  }

  get tab(): Tab {
    return this.lifetime.tab;
  }

  /** Otherwise it is only watched, as in case that it leads to a guarded site. */
  get isStrict(): boolean {
    return this.guardedOrigins.length > 0 && !this.hasOnlooker;
  }

  /** Until the step's minute is over. */
  get leftMs(): number {
    return (this.cause.endedAt ?? Date.now()) + GUARDED_MS - Date.now();
  }

  /** The tab's navigations are the person's from now on, so this has to watch for its own end. */
  keepForOnlooker(onEnd: (reason: EndReason) => void): void {
    const over = new AbortController();
    const { signal } = over;
    const timer = setTimeout(() => end("expired"), this.leftMs);
    const end = (reason: EndReason) => {
      over.abort();
      clearTimeout(timer);
      onEnd(reason);
    };
    [this.hasOnlooker, this.shutsSockets] = [true, false];
    this.lifetime.released.addEventListener("abort", () => end("released"), { signal });
    this.tab.userInput.onInput((kind) => kind !== "look" && end("user"), signal);
    listen(signal, chrome.webNavigation.onCommitted, ({ tabId, frameId }) => {
      if (tabId === this.tab.id && frameId === 0) end("user");
    });
  }

  /** The site for whose sake the write is held, if any. */
  async siteOf({ batch }: StepCause, { initiator, url }: HeldWrite): Promise<string | undefined> {
    const origins = [this.topOrigin, initiator, url].map(originOf);
    const [guarded] = await guardedAmong(batch, origins);
    // Its grant may have been lowered, or have ended, since the step.
    const earlier = this.guardedOrigins.find((origin) => origins.includes(origin));
    const isOpen = !earlier || (await levelFor(batch.agent, earlier)) === "act";
    return guarded ?? (isOpen ? undefined : earlier);
  }

  /** Those whose service workers and shared workers count as the agent's now. */
  get workerOrigins(): string[] {
    if (this.hasOnlooker) return [];
    const { isRunning, endedAt = 0 } = this.cause;
    const isRecent = isRunning || Date.now() - endedAt < SHARED_WORKER_MS;
    if (!isRecent && this.siblingTabIds.length > 0) return [];
    return this.guardedOrigins.filter((at) => at !== isolatedTabs.get(this.tab.id)?.origin);
  }
}

/** Of these addresses, the origins whose writes the batch may not send unasked. */
export async function guardedAmong(
  { agent, dryRun }: Batch,
  urls: (string | undefined)[],
): Promise<string[]> {
  const guarded = [];
  for (const origin of new Set(urls.map(originOf)))
    if (origin && (dryRun || (await isGuarded(agent, origin)))) guarded.push(origin);
  return guarded;
}

export async function holdsWrites(batch: Batch, url: string | undefined): Promise<boolean> {
  return (await guardedAmong(batch, [url])).length > 0;
}
