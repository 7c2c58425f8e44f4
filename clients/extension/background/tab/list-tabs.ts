// The `list_tabs` request. It counts the tabs that the agent may not read, and names the others.

import { type Agent, LIMITS } from "../../protocol/generated.ts";
import { withoutInvisible } from "../../protocol/hidden-text.ts";
import { disclosedUrl, isOpenToAgents, may, originOf } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { titleWithoutAddress } from "../privacy/urls.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { countTokens } from "../view/tokens.ts";
import { hasCrashed, withWritersAddress } from "./browser-tabs.ts";
import { activeTab, isHandedOver, watchTabs } from "./tabs.ts";

const MAX_URL_LENGTH = 200;
const MAX_TITLE_LENGTH = 100;

export async function listTabs(agent: Agent) {
  watchTabs();
  const [all, active] = await Promise.all([chrome.tabs.query({}), activeTab()]);
  const tabs = [];
  let [hidden, omitted, tokensLeft] = [0, 0, LIMITS.RESULT_TOKENS - 100];
  for (const tab of await Promise.all(all.map(withWritersAddress))) {
    if (!(await isOpenToAgents(tab))) continue;
    if (isHandedOver(tab.id) || !(await may(agent, "read", originOf(tab.url)))) {
      hidden++;
      continue;
    }
    const title = titleWithoutAddress(withoutInvisible(tab.title ?? ""), tab.url ?? "");
    const entry = {
      tabId: tabNumberOf(tab.id),
      url: clip(await disclosedUrl(agent, tab.url), MAX_URL_LENGTH),
      title: clip(title, MAX_TITLE_LENGTH),
      active: tab.id === active?.id,
      ...((await isSleeping(tab)) && { sleeping: true }),
    };
    tokensLeft -= countTokens(JSON.stringify(entry)) + 1;
    if (tokensLeft > 0) tabs.push(entry);
    else omitted++;
  }
  return { tabs, hidden, ...(omitted > 0 && { omitted }) };
}

async function isSleeping(tab: chrome.tabs.Tab): Promise<boolean> {
  return tab.discarded || tab.frozen || (tab.status === "unloaded" && !(await hasCrashed(tab)));
}
