// What each conversation has to do with tabs: its current one, where it acted, and what it saw.
// Callers that cannot be told apart count as one conversation for each agent.

import type { Agent } from "../../protocol/generated.ts";
import { Cached } from "../lib/cached.ts";

interface Conversation {
  agentId: string;
  currentTabId?: number;
  /** The tab that it used last comes last. */
  tabs: TabUse[];
  usedAt: number;
}

interface TabUse {
  tabId: number;
  actedAt?: number;
  /** The document and address that it was last shown there. */
  seenPage?: string;
}

const PREFIX = "conversation:";
const MAX_CONVERSATIONS = 500;
const MAX_TABS = 50;
// Spares most steps a write to storage.
const PRECISION_MS = 5000;

// Mirrors session storage, which outlives the worker.
const conversations = new Map<string, Conversation>();
const loading = new Cached(async () => {
  const stored = await chrome.storage.session.get<Record<string, Conversation>>(null);
  for (const [key, value] of Object.entries(stored))
    if (key.startsWith(PREFIX)) conversations.set(key, value);
});

export function loadConversations(): Promise<void> {
  return loading.get();
}

export function conversationKey({ id, conversation }: Agent): string {
  return PREFIX + JSON.stringify([id, conversation]);
}

export function currentTabOf(agent: Agent): number | undefined {
  const { parentConversation: parent } = agent;
  const own = conversations.get(conversationKey(agent));
  if (own || parent === undefined) return own?.currentTabId;
  return currentTabOf({ id: agent.id, conversation: parent || undefined });
}

export function setCurrentTab(agent: Agent, tabId: number): void {
  if (currentTabOf(agent) !== tabId) update(agent, { currentTabId: tabId });
}

export function tabUseOf(agent: Agent, tabId: number): TabUse | undefined {
  return usesOf(agent).find((use) => use.tabId === tabId);
}

export function recordTabUse(agent: Agent, tabId: number, changes: Omit<TabUse, "tabId">): void {
  const use = { ...tabUseOf(agent, tabId), ...changes, tabId };
  if (JSON.stringify(use) === JSON.stringify(tabUseOf(agent, tabId))) return;
  update(agent, { tabs: [...usesExcept(agent, tabId), use].slice(-MAX_TABS) });
}

export function recordActedIn(agent: Agent, tabId: number): void {
  const { actedAt = 0 } = tabUseOf(agent, tabId) ?? {};
  if (Date.now() - actedAt > PRECISION_MS) recordTabUse(agent, tabId, { actedAt: Date.now() });
}

export function tabsActedIn(agent: Agent, since: number): number[] {
  return actedIn(usesOf(agent), since);
}

/** In any of its conversations. */
export function tabsAgentActedIn(id: string, since: number): number[] {
  const own = [...conversations.values()].filter(({ agentId }) => agentId === id);
  return own.flatMap(({ tabs }) => actedIn(tabs, since));
}

/** For a tab that the caller closed itself. It goes on where it acted before. */
export function dropTab(agent: Agent, tabId: number): void {
  const tabs = usesExcept(agent, tabId);
  update(agent, { tabs, currentTabId: tabs.findLast(({ actedAt }) => actedAt)?.tabId });
}

function actedIn(uses: TabUse[], since: number): number[] {
  return uses.flatMap(({ tabId, actedAt = 0 }) => (actedAt > since ? tabId : []));
}

function usesOf(agent: Agent): TabUse[] {
  return conversations.get(conversationKey(agent))?.tabs ?? [];
}

function usesExcept(agent: Agent, tabId: number): TabUse[] {
  return usesOf(agent).filter((use) => use.tabId !== tabId);
}

function update(agent: Agent, changes: Partial<Conversation>): void {
  const key = conversationKey(agent);
  const earlier = { agentId: agent.id, currentTabId: currentTabOf(agent), tabs: usesOf(agent) };
  const conversation = { ...earlier, ...changes, usedAt: Date.now() };
  conversations.set(key, conversation);
  void chrome.storage.session.set({ [key]: conversation });
  if (conversations.size <= MAX_CONVERSATIONS) return;
  const [oldest] = [...conversations].reduce((a, b) => (b[1].usedAt < a[1].usedAt ? b : a));
  conversations.delete(oldest);
  void chrome.storage.session.remove(oldest);
}

/** Chromium gives a tab a new id when it discards it. */
export function replaceTab(oldId: number, newId: number): void {
  for (const [key, conversation] of conversations) {
    const use = conversation.tabs.find(({ tabId }) => tabId === oldId);
    if (!use && conversation.currentTabId !== oldId) continue;
    if (use) use.tabId = newId;
    if (conversation.currentTabId === oldId) conversation.currentTabId = newId;
    void chrome.storage.session.set({ [key]: conversation });
  }
}
