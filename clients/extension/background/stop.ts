// The person's Stop. The link stays up, so that agents hear why they are refused.

import { showSituation } from "./badge.ts";
import { withdrawQuestions } from "./prompts.ts";
import { releaseEverything } from "./requests.ts";
import { Stored } from "./stored.ts";
import { within } from "./time.ts";

// A hung tab must not hold up the person's next command.
const RELEASE_MS = 3000;

const stored = new Stored("stopped", false);

/** Ahead of the storage, so that Stop holds at once, also if the disk is slow or full. */
let stoppedNow: boolean | undefined;
let stopping: Promise<unknown> = Promise.resolve();

export async function isStopped(): Promise<boolean> {
  const stoppedBefore = stoppedNow ?? (await stored.read());
  return stoppedNow ?? stoppedBefore;
}

export function releaseInTime(): Promise<void> {
  return within(RELEASE_MS, releaseEverything(), () => {});
}

export async function stopAgents(): Promise<void> {
  stoppedNow = true;
  // First, so that a run whose question is withdrawn already knows that it was stopped.
  const released = releaseInTime();
  withdrawQuestions();
  stopping = Promise.all([released, stored.update(() => true), showSituation({ stopped: true })]);
  await stopping;
}

export async function resumeAgents(): Promise<void> {
  // The clean-up after Stop would otherwise hit new work.
  const lastStop = stopping;
  await lastStop.catch(() => {});
  if (stopping !== lastStop) return;
  stoppedNow = false;
  await Promise.all([stored.update(() => false), showSituation({ stopped: false })]);
}

/** For a new worker. */
export async function showIfStopped(): Promise<void> {
  await showSituation({ stopped: await isStopped() });
}
