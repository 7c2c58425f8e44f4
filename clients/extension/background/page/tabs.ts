// Which tab a request means.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { isOpenToAgents } from "./access.ts";
import { resolveRef } from "./refs.ts";
import { Tab } from "./tab.ts";

const tabs = new Map<number, Tab>();
// Mirrors session storage, which outlives the worker.
const lastUsed = new Map<string, number | null>();

export function tabById(tabId: number): Tab {
  if (!chrome.tabs.onRemoved.hasListener(forget)) chrome.tabs.onRemoved.addListener(forget);
  const tab = tabs.get(tabId) ?? new Tab(tabId);
  tabs.set(tabId, tab);
  return tab;
}

function forget(tabId: number): void {
  void tabs.get(tabId)?.release();
  tabs.delete(tabId);
}

export async function releaseTabs(): Promise<void> {
  await Promise.all([...tabs.values()].map((tab) => tab.release()));
}

export function isWithPerson(tabId: number | undefined): boolean {
  return tabs.get(tabId ?? -1)?.isWithPerson ?? false;
}

export async function activeTab(): Promise<chrome.tabs.Tab | undefined> {
  const [focused] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  // Our own prompt is a window too, but not where the person is browsing.
  const isPrompt = focused?.url?.startsWith(chrome.runtime.getURL("prompt"));
  if (focused && !isPrompt && (await isOpenToAgents(focused))) return focused;
  const others = await chrome.tabs.query({ active: true, windowType: "normal" });
  others.sort((one, other) => (other.lastAccessed ?? 0) - (one.lastAccessed ?? 0));
  for (const tab of others) if (await isOpenToAgents(tab)) return tab;
  return undefined;
}

export async function activeTabId(): Promise<number | undefined> {
  return (await activeTab())?.id;
}

/** The tab that `tabId` names, else the person's active one. */
export async function namedOrActiveTab(tabId: number | undefined): Promise<Tab> {
  const id = tabId ?? (await activeTabId());
  if (id === undefined)
    throw new BridgeError(
      "no_active_tab",
      "The browser has no open tab. Open one with an open_tab step.",
    );
  if (!tabs.has(id)) await new Tab(id).info();
  return tabById(id);
}

/** A ref decides, then `tabId`, then the tab that the agent last used, then the active one. */
export async function chooseTab(
  agent: Agent,
  { tabId, ref }: { tabId?: number; ref?: string },
): Promise<Tab> {
  if (ref) {
    const place = await resolveRef(ref);
    if (tabId !== undefined && tabId !== place.tabId) {
      throw new BridgeError(
        "invalid_tool_input",
        `${ref} is in another tab than ${tabId}. Leave out tabId.`,
      );
    }
    return namedOrActiveTab(place.tabId).catch(() => {
      throw new BridgeError(
        "stale_ref",
        `The tab of ${ref} is closed. Pick another from list_tabs.`,
      );
    });
  }
  if (tabId !== undefined) return namedOrActiveTab(tabId);
  // Work that was meant for a tab which has closed must not land in the person's active one.
  return namedOrActiveTab(await lastTabOf(agent));
}

export async function lastTabOf(agent: Agent): Promise<number | undefined> {
  const key = `tab:${agent.id}`;
  if (!lastUsed.has(key)) {
    const stored = await chrome.storage.session.get<Record<string, number | null>>(key);
    if (!lastUsed.has(key)) lastUsed.set(key, stored[key] ?? null);
  }
  return lastUsed.get(key) ?? undefined;
}

export function rememberTab(agent: Agent, tabId: number | null): void {
  const key = `tab:${agent.id}`;
  if (lastUsed.get(key) === tabId) return;
  lastUsed.set(key, tabId);
  void chrome.storage.session.set({ [key]: tabId });
}
