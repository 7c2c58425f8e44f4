// The browser's tab group for an agent. Safari has none.

import { shortName } from "../../protocol/agent-names.ts";
import type { NamedAgent } from "../../protocol/commands.ts";
import { ignoreBrowserError } from "../lib/errors.ts";

export const NO_GROUP = -1;

const MAX_NAME_LENGTH = 30;

export async function listGroups(): Promise<chrome.tabGroups.TabGroup[]> {
  return (await chrome.tabGroups?.query({})) ?? [];
}

export function idleLook(agent: NamedAgent) {
  return { title: `${shortName(agent, MAX_NAME_LENGTH)} · BrowserBridge`, color: "blue" } as const;
}

/** The sign comes first, since the tab strip shows only some 15 letters. */
export function workingLook(agent: NamedAgent) {
  return { title: `► ${shortName(agent, MAX_NAME_LENGTH)} · at work`, color: "purple" } as const;
}

export function isWorkingTitle(title = ""): boolean {
  return /^► .* · at work$/s.test(title);
}

/** Gives the group that the tab is in afterwards: the known one, a new one, or none. */
export async function joinGroup(agent: NamedAgent, tabId: number, known?: number): Promise<number> {
  if (!chrome.tabGroups) return NO_GROUP;
  try {
    const { windowId } = await chrome.tabs.get(tabId);
    // A page's pop-up window stays one.
    if ((await chrome.windows.get(windowId)).type !== "normal") return NO_GROUP;
    if (known !== undefined) return await chrome.tabs.group({ tabIds: tabId, groupId: known });
    const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
    await chrome.tabGroups.update(groupId, idleLook(agent));
    return groupId;
  } catch (error) {
    // The tab has closed, the person is dragging a tab, or the group is in a private window.
    ignoreBrowserError(error);
    return NO_GROUP;
  }
}

/** Call before closing a tab, or the browser may keep its group as a saved group. */
export async function leaveGroup(tabId: number): Promise<void> {
  // It fails for a tab that has closed, or while the person drags one.
  await chrome.tabs.ungroup?.(tabId).catch(ignoreBrowserError);
}
