// Start-up, the person's commands and changes of pairing take turns, so that a Start cannot
// overtake a later Disconnect.

import { oneAtATime } from "./one-at-a-time.ts";

const enqueue = oneAtATime();

export function inTurn(work: () => Promise<unknown>): void {
  enqueue(work).catch(console.error);
}
