// A page that polls makes requests all the time, which say nothing about a step.

import { BoundedMap } from "../lib/bounded-map.ts";

const MAX_ADDRESSES = 100;
const POLL_THRESHOLD = 2;
// The time or a random number, put there to get past a cache.
const CACHE_BUSTER = /(?<=[?&=])(\d{10,}|0\.\d+)(?=&|$)/g;

export class PollDetector {
  /** Counts the requests that were taken for polls. */
  count = 0;
  private readonly unasked = new BoundedMap<string, number>(MAX_ADDRESSES);

  /** Gives whether it is a poll. Only GET requests that no step can have caused make it one. */
  record(method: string, url: string, mayBeCaused: boolean): boolean {
    if (method !== "GET") return false;
    const address = url.replace(CACHE_BUSTER, "");
    const times = this.unasked.get(address) ?? 0;
    if (times >= POLL_THRESHOLD) this.count++;
    if (!mayBeCaused) this.unasked.set(address, times + 1);
    return times >= POLL_THRESHOLD;
  }
}
