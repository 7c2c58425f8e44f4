// Whether the person has pressed Stop.

import { Stored } from "../platform/stored.ts";
import { updateBadge } from "./badge.ts";

const stored = new Stored("stopped", false);

/** Ahead of the storage, so that Stop holds at once, also if the disk is slow or full. */
let stoppedNow: boolean | undefined;

export async function isStopped(): Promise<boolean> {
  const stoppedBefore = stoppedNow ?? (await stored.read());
  return stoppedNow ?? stoppedBefore;
}

/** Takes effect before it returns. The promise is for the storage and the badge. */
export async function setStopped(stopped: boolean): Promise<void> {
  stoppedNow = stopped;
  await Promise.all([stored.update(() => stopped), updateBadge({ stopped })]);
}

/** For a new worker. */
export async function showIfStopped(): Promise<void> {
  await updateBadge({ stopped: await isStopped() });
}
