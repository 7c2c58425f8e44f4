// An app draws its first view long after its document has loaded. It waits on timers, sockets and
// workers that began before we could watch them, so only what it shows tells that it is not done.

import type { Batch } from "../engine/batch/batch.ts";
import { awaitLoad } from "../engine/settle.ts";
import { sleep } from "../lib/time.ts";
import { ignorePageError } from "../tab/frame.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";

const TIMEOUT_MS = 10_000;
const POLL_MS = 100;
// A page that stays like this may be meant to be empty, or to have a spinner.
const STALLED_MS = 2000;
// Its parts come one by one, and it need not stand still, as a dashboard does not.
const QUIET_MS = 400;
const AFTER_START_MS = 3000;

export async function awaitAppStart(batch: Batch): Promise<void> {
  const { tab } = batch;
  const { traffic, dialogs } = tab;
  const began = Date.now();
  let startingAt = 0;
  while (Date.now() - began < TIMEOUT_MS && !batch.isInterrupted && !dialogs.isOpen) {
    // An app may move to another address as it starts.
    if (traffic.loading) await awaitLoad(batch);
    const top = await retryAcrossNavigation(() => tab.enter(batch, "read")).catch(ignorePageError);
    const state = await top?.call("startState").catch(ignorePageError);
    if (top && !top.isOpen) continue;
    if (!state) return;
    const now = Date.now();
    traffic.steppedAt = now;
    if (state.isStarting) startingAt = now;
    const activeAt = traffic.inFlightSince(began)
      ? now
      : Math.max(began, state.mutatedAt, traffic.lastEndedAt, traffic.socketOpenedAt);
    const isOver = now - activeAt > (state.isStarting ? STALLED_MS : QUIET_MS);
    if (isOver || now - startingAt > AFTER_START_MS) return;
    await sleep(POLL_MS);
    tab.activity.claimRequests();
  }
}
