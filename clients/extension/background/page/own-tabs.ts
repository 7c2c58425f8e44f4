// The tabs that an agent opened. They live in one tab group, named for it. A tab that the person
// drags out of the group is theirs from then on.

import type { NamedAgent } from "../../protocol/commands.ts";
import { Stored } from "../stored.ts";

interface Holding {
  agent: NamedAgent;
  groupId?: number;
  /** Each tab's group, which a pop-up window's tab lacks. */
  tabs: Record<number, number>;
}

const NO_GROUP = -1;
const LONGEST_NAME = 30;

// Tab ids mean nothing after the browser restarts, so restored tabs are the person's.
const holdings = new Stored<Holding[]>("ownTabs", [], chrome.storage.session);

export async function isOwnTab({ id }: NamedAgent, tab: chrome.tabs.Tab): Promise<boolean> {
  const holding = (await holdings.read()).find(({ agent }) => agent.id === id);
  return !!holding && holds(holding, tab);
}

export async function listOwnTabs(): Promise<{ agent: NamedAgent; tabIds: number[] }[]> {
  const [all, open] = await Promise.all([holdings.read(), chrome.tabs.query({})]);
  return all
    .map((holding) => ({ agent: holding.agent, tabIds: heldOf(holding, open) }))
    .filter(({ tabIds }) => tabIds.length > 0);
}

/** Where the agent's next tab belongs, so that its group never jumps between windows. */
export async function windowOfGroup(agent: NamedAgent): Promise<number | undefined> {
  return (await groupOf(agent, await holdings.read()))?.windowId;
}

export async function adoptTab({ id, name }: NamedAgent, tabId: number): Promise<void> {
  const agent = { id, name };
  await holdings.update(async (all) => {
    const groupId = await joinGroup(agent, tabId, (await groupOf(agent, all))?.id);
    const open = await chrome.tabs.query({});
    const earlier = all.find((holding) => holding.agent.id === id);
    const holding = {
      agent,
      groupId: groupId === NO_GROUP ? earlier?.groupId : groupId,
      tabs: { ...earlier?.tabs, [tabId]: groupId },
    };
    return [...all.filter((other) => other !== earlier), holding].flatMap((each) =>
      withoutClosed(each, open),
    );
  });
}

/** Chromium gives a tab a new id when it unloads it. */
export async function followReplacedTab(newId: number, oldId: number): Promise<void> {
  await holdings.update((all) =>
    all.map(({ tabs: { [oldId]: groupId, ...tabs }, ...holding }) => ({
      ...holding,
      tabs: groupId === undefined ? tabs : { ...tabs, [newId]: groupId },
    })),
  );
}

/** Call before closing tabs: Chromium keeps a group that is closed whole as a saved group. */
export async function leaveGroup(tabId: number): Promise<void> {
  // It fails for a tab that has closed, or that is being dragged.
  await Promise.allSettled([chrome.tabs.ungroup?.(tabId)]);
}

function holds({ tabs }: Holding, { id = -1, groupId = NO_GROUP }: chrome.tabs.Tab): boolean {
  return tabs[id] === groupId;
}

function heldOf(holding: Holding, open: chrome.tabs.Tab[]): number[] {
  return open.flatMap((tab) => (holds(holding, tab) ? (tab.id as number) : []));
}

function withoutClosed(holding: Holding, open: chrome.tabs.Tab[]): Holding[] {
  const tabs = Object.entries(holding.tabs).filter(([id]) => open.some((tab) => tab.id === +id));
  return tabs.length ? [{ ...holding, tabs: Object.fromEntries(tabs) }] : [];
}

/** Its group or, after a restart of the browser, the restored group of that name. */
async function groupOf(
  agent: NamedAgent,
  all: Holding[],
): Promise<chrome.tabGroups.TabGroup | undefined> {
  const groups = (await chrome.tabGroups?.query({})) ?? [];
  const holderOf = (id: number) => all.find(({ groupId }) => groupId === id)?.agent.id;
  return (
    groups.find(({ id }) => holderOf(id) === agent.id) ??
    groups.find(({ id, title }) => !holderOf(id) && title === titleFor(agent))
  );
}

async function joinGroup(agent: NamedAgent, tabId: number, known?: number): Promise<number> {
  if (!chrome.tabGroups) return NO_GROUP;
  try {
    const { windowId } = await chrome.tabs.get(tabId);
    // A page's pop-up window stays one.
    if ((await chrome.windows.get(windowId)).type !== "normal") return NO_GROUP;
    if (known !== undefined) return await chrome.tabs.group({ tabIds: tabId, groupId: known });
    const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
    await chrome.tabGroups.update(groupId, { title: titleFor(agent), color: "blue" });
    return groupId;
  } catch {
    // The tab has closed, the person is dragging a tab, or the group is in a private window.
    return NO_GROUP;
  }
}

function titleFor({ id, name }: NamedAgent): string {
  return `${(name || id).slice(0, LONGEST_NAME)} · BrowserBridge`;
}
