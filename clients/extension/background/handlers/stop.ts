// What happens when the person presses Stop or Resume. The link to the relay stays up, so that
// agents learn why they are refused.

import { clearConnectionState } from "../lib/connection-state.ts";
import { withTimeout } from "../lib/time.ts";
import { withdrawQuestions } from "../permissions/prompts.ts";
import { stopRuns } from "../runs/runs.ts";
import { setStopped } from "../state/stopped.ts";
import { releaseTabs } from "../tab/tabs.ts";

// A hung tab must not hold up the person's next command.
const RELEASE_MS = 3000;

let stopping: Promise<unknown> = Promise.resolve();

export function releaseInTime(): Promise<void> {
  return withTimeout(RELEASE_MS, releaseEverything(), () => {});
}

export async function stopAgents(): Promise<void> {
  const saved = setStopped(true);
  // This comes first, so that a run whose question is withdrawn already knows that it was stopped.
  const released = releaseInTime();
  withdrawQuestions();
  stopping = Promise.all([released, saved]);
  await stopping;
}

export async function resumeAgents(): Promise<void> {
  const lastStop = stopping;
  // The clean-up after Stop would otherwise hit new work. A Stop that failed must not block Resume.
  await lastStop.catch(console.error);
  if (stopping !== lastStop) return;
  await setStopped(false);
}

/** On Stop: end the runs, let go of every tab, and forget all that came from pages. */
async function releaseEverything(): Promise<void> {
  await stopRuns();
  await Promise.all([releaseTabs(), clearConnectionState()]);
}
