// The `diagnose` request.

import { demandNoConsentPage } from "../../protocol/consent-page.ts";
import type { Diagnose, Diagnosed } from "../../protocol/generated.ts";
import { awaitRequests, evidenceOf, redactedUrl } from "../evidence/index.ts";
import { type Caller, demand, originOf } from "../page/access.ts";
import { notAWebPage, type Tab } from "../page/tab.ts";
import { chooseTab, rememberTab } from "../page/tabs.ts";
import { pageStateOf } from "./page-state.ts";
import { report } from "./report.ts";

// For a request that has only just started, as a share of the deadline.
const PATIENCE = 0.15;

export async function diagnose(request: Diagnose, caller: Caller): Promise<Diagnosed> {
  const { agent } = caller;
  const tab = await chooseTab(agent, { tabId: request.tabId });
  await awaitRequests(tab, caller.timeoutMs * PATIENCE);
  const page = await pageStateOf(tab, caller);
  await readableUrl(tab, caller);
  const evidence = await evidenceOf(tab, agent);
  // The tab may have gone elsewhere meanwhile.
  const url = redactedUrl(tab, await readableUrl(tab, caller));
  rememberTab(agent, tab.id);
  return report({ tabId: tab.id, url, now: Date.now(), evidence, page }, request);
}

/** By the tab's address alone, so that it works on an error page too. */
export async function readableUrl(tab: Tab, { agent }: Caller): Promise<string> {
  const { url = "", pendingUrl = "" } = await tab.info();
  const address = originOf(url) ? url : pendingUrl || url;
  demandNoConsentPage(address);
  await demand(agent, "read", originOf(address) ?? notAWebPage(), tab.id);
  return address;
}
