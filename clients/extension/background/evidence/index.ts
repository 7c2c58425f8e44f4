// What was seen in the tabs that agents work in.

import type { Agent, Evidence, Step } from "../../protocol/generated.ts";
import type { Tab } from "../page/tab.ts";

/** Starts the watch if there is none. Gives only what this agent may read, redacted. */
export async function evidenceOf(_tab: Tab, _agent: Agent): Promise<Evidence> {
  return {};
}

export async function forgetEvidence(): Promise<void> {}

/** Before each step. */
export async function beginEvidence(_tab: Tab, _agent: Agent): Promise<void> {}

/** After each step. `outcome` is `ok`, `no_effect` or an error code. */
export function noteStep(_tab: Tab, _agent: Agent, _step: Step, _outcome: string): void {}
