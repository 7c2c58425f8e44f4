// Start-up, the person's commands and changes of pairing run one at a time, so that a Start
// cannot overtake a later Disconnect.

import { serialQueue } from "../lib/serial-queue.ts";

const enqueue = serialQueue();

export function enqueueCommand(work: () => Promise<unknown>): void {
  enqueue(work).catch(console.error);
}
