// The tabs that agents have worked in, and the choice of the tab that a request means.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { ignoring } from "../lib/errors.ts";
import { isOpenToAgents, may, originOf } from "../permissions/access.ts";
import { currentTabOf, replaceTab, setCurrentTab } from "../state/conversations.ts";
import { requestStateOf } from "../state/request-state.ts";
import { moveTabNumber, tabIdOf } from "../state/tab-numbers.ts";
import { refs } from "../view/refs.ts";
import { getTab } from "./browser-tabs.ts";
import { followReplacedTab, keepTabGroup } from "./own-tabs.ts";
import { Tab } from "./tab.ts";

const tabs = new Map<number, Tab>();

/** Call before an agent learns of any tab. */
export function watchTabs(): void {
  if (chrome.tabs.onRemoved.hasListener(onRemoved)) return;
  chrome.tabs.onRemoved.addListener(onRemoved);
  chrome.tabs.onReplaced?.addListener(onReplaced);
}

export function tabById(tabId: number): Tab {
  watchTabs();
  const tab = tabs.get(tabId) ?? new Tab(tabId);
  tabs.set(tabId, tab);
  return tab;
}

function onRemoved(tabId: number): void {
  tabs.get(tabId)?.onClosed();
  tabs.delete(tabId);
}

/** Chromium gives a tab a new id when it discards it. */
function onReplaced(newId: number, oldId: number): void {
  onRemoved(oldId);
  moveTabNumber(oldId, newId);
  replaceTab(oldId, newId);
  void followReplacedTab(newId, oldId);
}

export async function releaseTabs(): Promise<void> {
  await Promise.all([...tabs.values()].map((tab) => tab.release("stop")));
}

export function isHandedOver(tabId: number | undefined): boolean {
  return tabs.get(tabId ?? -1)?.isHandedOver ?? false;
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

/** The tab that a request's `tabId` names, else the person's active one. */
export async function namedOrActiveTab(number: number | undefined): Promise<Tab> {
  const id = tabIdOf(number);
  if (number !== undefined && id === undefined)
    throw new BridgeError("tab_not_found", `Tab ${number} is closed. Pick another from list_tabs.`);
  return tabOrActive(id);
}

async function tabOrActive(tabId: number | undefined): Promise<Tab> {
  const id = tabId ?? (await activeTab())?.id;
  if (id === undefined)
    throw new BridgeError(
      "no_active_tab",
      "The browser has no open tab. Open one with an open_tab step.",
    );
  if (!tabs.has(id)) await new Tab(id).info();
  return tabById(id);
}

/** Gives nothing for a tab that is closed, or closed to agents. */
export async function findTab(tabId: number): Promise<chrome.tabs.Tab | undefined> {
  const tab = await getTab(tabId);
  return tab && (await isOpenToAgents(tab)) ? tab : undefined;
}

/** A ref decides, then `tabId`, then the caller's current tab, then the active one. */
export async function chooseTab(
  agent: Agent,
  { tabId, ref }: { tabId?: number; ref?: string },
): Promise<Tab> {
  // Work that was meant for a tab which has closed must not land in the person's active one.
  const choose = () =>
    tabId === undefined ? tabOrActive(currentTabOf(agent)) : namedOrActiveTab(tabId);
  const tab = await (ref ? tabOfRef(ref, tabId) : choose());
  requestStateOf(agent).tabId = tab.id;
  await keepTabGroup(agent);
  // Also if the request then fails, so that the error's remedy goes to this tab.
  const isOther = tab.id !== currentTabOf(agent);
  if (isOther && (await may(agent, "read", originOf((await findTab(tab.id))?.url))))
    setCurrentTab(agent, tab.id);
  return tab;
}

async function tabOfRef(ref: string, tabId: number | undefined): Promise<Tab> {
  const place = await refs.resolve(ref);
  const tab = await tabOrActive(place.tabId).catch((error) => {
    ignoring("tab_not_found")(error);
    const message = `The tab of ${ref} is closed or was unloaded. Pick a tab from list_tabs.`;
    throw new BridgeError("stale_ref", message);
  });
  if (tabId !== undefined && tabIdOf(tabId) !== tab.id) {
    throw new BridgeError(
      "invalid_tool_input",
      `${ref} is in another tab than ${tabId}. Leave out tabId.`,
    );
  }
  return tab;
}
