// The popup's button that closes an agent's tabs.

import { ignoring } from "../lib/errors.ts";
import { removeTab } from "./browser-tabs.ts";
import { listOwnTabs } from "./own-tabs.ts";
import { leaveGroup } from "./tab-groups.ts";
import { tabById } from "./tabs.ts";
import { unsentInputOf } from "./unsent-input.ts";

/** A tab in which the person has unsent input stays open, and is theirs from then on. */
export async function closeOwnTabs(agentId: string): Promise<void> {
  const own = (await listOwnTabs()).find(({ agent }) => agent.id === agentId);
  if (!own) return;
  const close = async (tabId: number) => {
    const tab = tabById(tabId);
    const { hasInput } = await unsentInputOf(tab, own.agent);
    await leaveGroup(tabId);
    // Without the debugger, the browser itself asks the person if the page wants to stay.
    await tab.release();
    if (!hasInput) void removeTab(tabId);
  };
  // A tab may close by itself meanwhile.
  await Promise.all(own.tabIds.map((tabId) => close(tabId).catch(ignoring("tab_not_found"))));
}
