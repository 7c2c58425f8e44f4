// A locator of words is only good for the page that the agent saw. If somebody else has loaded
// another page in the tab, the same words could find another record's button.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { pageUrl } from "../../protocol/same-page.ts";
import { type Caller, disclosedUrl, may, originOf } from "../permissions/access.ts";
import { recordTabUse, tabUseOf } from "../state/conversations.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import type { Snapshot } from "./snapshot.ts";
import { retryAcrossNavigation, type Tab } from "./tab.ts";

/** Call when a result shows the agent this page. */
export function markPageSeen(agent: Agent, tab: Tab, { root, url }: Snapshot): void {
  recordTabUse(agent, tab.id, { seenPage: pageKey(root.document.key, url) });
  tab.pageChanges.markSeen(agent);
}

/** Call when the agent has asked for whatever page the tab shows now. */
export function acceptPage(agent: Agent, tab: Tab): void {
  recordTabUse(agent, tab.id, { seenPage: undefined });
  tab.pageChanges.markSeen(agent);
}

/** False if somebody else has replaced the page that the agent last saw in the tab. */
export async function isPageAsSeen(caller: Caller, tab: Tab): Promise<boolean> {
  const { agent } = caller;
  const seen = tabUseOf(agent, tab.id)?.seenPage;
  if (!seen || tab.pageChanges.isUpToDate(agent)) return true;
  const { url } = await tab.info();
  // The agent is about to be refused, or the person to be shown the page.
  if (!(await may(agent, "read", originOf(url)))) return true;
  const top = await retryAcrossNavigation(() => tab.enter(caller, "read"));
  if (seen !== pageKey(top.key, await disclosedUrl(agent, url))) return false;
  tab.pageChanges.markSeen(agent);
  return true;
}

export async function assertPageAsSeen(caller: Caller, tab: Tab): Promise<void> {
  if (await isPageAsSeen(caller, tab)) return;
  throw new BridgeError(
    "page_changed",
    `Tab ${tabNumberOf(tab.id)} shows another page than you last saw there, so this step did not run. Check that it is the one that you mean before you repeat the step.`,
  );
}

/** The address counts too, since an app can show another record in the same document. */
function pageKey(documentKey: string, url: string): string {
  return `${documentKey} ${pageUrl(url)}`;
}
