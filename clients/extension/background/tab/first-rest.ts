// An app may show its frame at once, and ask for its data only when it has hydrated. What judges a
// whole page has to wait for that.

import { sleep } from "../lib/time.ts";
import type { Caller } from "../permissions/access.ts";
import { type Frame, ignorePageError } from "./frame.ts";
import type { Tab } from "./tab.ts";

export const FIRST_REST_MS = 4000;
const YOUNG_MS = 15_000;
const LOOK_EVERY_MS = 100;
// Counted, since a page that is blocked lets time pass too.
const QUIET_LOOKS = 5;

const awaited = new WeakSet<Frame>();

/** Waits once for each new document. Gives false if it is still fetching at the deadline. */
export async function awaitFirstRest(tab: Tab, caller: Caller): Promise<boolean> {
  const deadline = Date.now() + FIRST_REST_MS;
  const top = await tab.enter(caller, "read").catch(ignorePageError);
  if (!top || awaited.has(top)) return true;
  awaited.add(top);
  let [quietLooks, lookedAt] = [0, Date.now()];
  for (;;) {
    const page = await top.call("idleState").catch(ignorePageError);
    if (!page || Date.now() - page.beganAt > YOUNG_MS) return true;
    const requests = tab.traffic.requestsSince(page.beganAt).filter(({ isPoll }) => !isPoll);
    const hasFetched = requests.some(({ endedAt = lookedAt }) => endedAt >= lookedAt);
    quietLooks = page.isIdle && !hasFetched ? quietLooks + 1 : 0;
    lookedAt = Date.now();
    if (quietLooks > QUIET_LOOKS) return true;
    if (lookedAt > deadline) return requests.every(({ endedAt }) => endedAt);
    await sleep(LOOK_EVERY_MS);
  }
}
