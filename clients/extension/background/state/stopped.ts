// Whether the person has pressed Stop.

import { Stored } from "../platform/stored.ts";
import { updateBadge } from "./badge.ts";

const stored = new Stored("stopped", false);

/** Overrides the stored flag, so that Stop holds at once even if the disk is slow or full. */
let inMemory: boolean | undefined;

export async function isStopped(): Promise<boolean> {
  const stoppedBefore = inMemory ?? (await stored.read());
  return inMemory ?? stoppedBefore;
}

/** Takes effect before it returns. The promise is for the storage and the badge. */
export async function setStopped(stopped: boolean): Promise<void> {
  inMemory = stopped;
  await Promise.all([stored.update(() => stopped), updateBadge({ stopped })]);
}

/** For a new worker. */
export async function showIfStopped(): Promise<void> {
  await updateBadge({ stopped: await isStopped() });
}
