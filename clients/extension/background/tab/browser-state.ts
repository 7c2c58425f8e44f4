// Names the state of the browser that is behind a failure.

import type { Agent, ErrorBody } from "../../protocol/generated.ts";
import { ignoring } from "../lib/errors.ts";
import { may, originOf } from "../permissions/access.ts";
import type { Tab } from "./tab.ts";
import type { BrowserState } from "./tab-health.ts";
import { findTab, tabById } from "./tabs.ts";

export type { BrowserState };

/** Call it after the grant's check. It does not wait long for a page that hangs. */
export function browserStateOf(tab: Tab): Promise<BrowserState | undefined> {
  return tab.health.state();
}

/** A page that is down shows only as a call that gets no answer. */
export async function withBrowserState(
  error: ErrorBody,
  agent: Agent,
  tabId: unknown,
): Promise<ErrorBody> {
  const isUnanswered = /^(timeout|aborted|outcome_unknown)$/.test(error.code);
  if (!isUnanswered || typeof tabId !== "number") return error;
  if (!(await may(agent, "read", originOf((await findTab(tabId))?.url)))) return error;
  const tab = tabById(tabId);
  const state = !tab.isHandedOver && (await browserStateOf(tab).catch(ignoring("tab_not_found")));
  if (!state) return error;
  // The other codes also say how far the batch got.
  const progress = error.code === "timeout" ? [] : [error.message];
  return { ...error, message: [...progress, state.cause, state.remedy].join(" ") };
}
