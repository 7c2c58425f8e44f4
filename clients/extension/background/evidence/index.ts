// What was seen in the tabs that agents work in.

import type { Agent, Evidence } from "../../protocol/generated.ts";
import type { Tab } from "../page/tab.ts";

/** Starts the watch if there is none. Gives only what this agent may read, redacted. */
export async function evidenceOf(_tab: Tab, _agent: Agent): Promise<Evidence> {
  return {};
}

export async function forgetEvidence(): Promise<void> {}
