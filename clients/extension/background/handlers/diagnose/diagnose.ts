// This folder answers `diagnose`, which says why something failed. It takes the tab's evidence
// and the page's present state, and narrows them to a scope, such as all since the last action.
// Rules then look for faults in order of likelihood, and the first that is found is the verdict.

import type { Diagnose, Diagnosed } from "../../../protocol/generated.ts";
import {
  awaitRequests,
  evidenceOf,
  hasRecordingStopped,
  readableUrl,
} from "../../evidence/index.ts";
import type { Caller } from "../../permissions/access.ts";
import { tabNumberOf } from "../../state/tab-numbers.ts";
import { chooseTab } from "../../tab/tabs.ts";
import { pageStateOf } from "./page-state.ts";
import { report } from "./report.ts";

// For a request that has only just started, as a share of the deadline.
const REQUEST_WAIT_SHARE = 0.15;

export async function diagnose(request: Diagnose, caller: Caller): Promise<Diagnosed> {
  const { agent } = caller;
  const tab = await chooseTab(agent, { tabId: request.tabId });
  await readableUrl(tab, caller);
  await awaitRequests(tab, caller.timeoutMs * REQUEST_WAIT_SHARE);
  const page = await pageStateOf(tab, caller);
  await readableUrl(tab, caller);
  const evidence = await evidenceOf(tab, agent, !page.browserState);
  // The tab may have gone elsewhere meanwhile.
  const url = await readableUrl(tab, caller);
  const input = { tabId: tabNumberOf(tab.id), url, now: Date.now(), evidence, page };
  return report({ ...input, hasRecordingStopped: hasRecordingStopped(tab, agent) }, request);
}
