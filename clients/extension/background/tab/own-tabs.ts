// The tabs that an agent opened. They live in one tab group, named for it. A tab that the person
// drags out of the group is theirs from then on.
//
// The browser saves a group that is there when its window closes, and no extension can delete a
// saved group. So the group is dissolved while its agent is idle, and made again when it returns.
// See test_an_idle_agent_leaves_no_group_for_the_browser_to_save.

import type { NamedAgent } from "../../protocol/commands.ts";
import { Stored } from "../platform/stored.ts";
import { idleLook, joinGroup, leaveGroup, listGroups, NO_GROUP } from "./tab-groups.ts";

interface OwnTabs {
  agent: NamedAgent;
  /** Each tab, with the group that we left it in. */
  tabs: Record<number, number>;
  workedAt: number;
}

const IDLE_ALARM = "idle tab groups";
const IDLE_MS = 3 * 60_000;
// Spares most steps a write to storage.
const PRECISION_MS = 20_000;

// Tab ids mean nothing after the browser restarts, so restored tabs are the person's.
const stored = new Stored<OwnTabs[]>("ownTabs", [], chrome.storage.session);

export async function isOwnTab(agent: NamedAgent, tab: chrome.tabs.Tab): Promise<boolean> {
  return owns(ownOf(agent, await stored.read()), tab);
}

export async function listOwnTabs(): Promise<{ agent: NamedAgent; tabIds: number[] }[]> {
  const [all, open] = await Promise.all([stored.read(), chrome.tabs.query({})]);
  return all
    .map((own) => ({ agent: own.agent, tabIds: open.filter((tab) => owns(own, tab)).map(idOf) }))
    .filter(({ tabIds }) => tabIds.length > 0);
}

/** Where the agent's next tab belongs, so that no tab has to jump between windows. */
export async function windowOfOwnTabs(agent: NamedAgent): Promise<number | undefined> {
  const own = ownOf(agent, await stored.read());
  const open = await chrome.tabs.query({ windowType: "normal" });
  return open.find((tab) => owns(own, tab) && !tab.incognito)?.windowId;
}

export async function adoptTab(agent: NamedAgent, tabId: number): Promise<void> {
  await stored.update((all) => regrouped(agent, all, tabId));
}

/** Keeps the agent's group, or makes it again. */
export async function keepTabGroup(agent: NamedAgent): Promise<void> {
  const own = ownOf(agent, await stored.read());
  if (own && Date.now() - own.workedAt > PRECISION_MS)
    await stored.update((all) => regrouped(agent, all));
}

/** Runs the task while no tab is adopted and no agent's group is made or dissolved. */
export async function withGroupOwners(
  task: (ownerOf: (tab: chrome.tabs.Tab) => NamedAgent | undefined) => Promise<void>,
): Promise<void> {
  await stored.update(async (all) => {
    await task((tab) => all.find((own) => owns(own, tab))?.agent);
    return all;
  });
}

export async function dissolveIdleGroups({ name }: chrome.alarms.Alarm): Promise<void> {
  if (name !== IDLE_ALARM) return;
  await stored.update(async (all) => {
    const open = await chrome.tabs.query({});
    const isIdle = ({ workedAt }: OwnTabs) => Date.now() - workedAt > IDLE_MS;
    if (all.every(isIdle)) await chrome.alarms.clear(IDLE_ALARM);
    return Promise.all(all.map((own) => (isIdle(own) ? dissolved(own, open) : own)));
  });
}

// Chromium gives a tab a new id when it unloads it. See
// test_the_remedy_for_an_unloaded_tab_goes_to_that_tab.
export async function followReplacedTab(newId: number, oldId: number): Promise<void> {
  await stored.update((all) =>
    all.map(({ tabs: { [oldId]: groupId, ...tabs }, ...own }) => ({
      ...own,
      tabs: groupId === undefined ? tabs : { ...tabs, [newId]: groupId },
    })),
  );
}

async function regrouped(
  { id, name }: NamedAgent,
  all: OwnTabs[],
  newTabId?: number,
): Promise<OwnTabs[]> {
  const agent = { id, name };
  const [earlier, others] = [ownOf(agent, all), all.filter((own) => own.agent.id !== id)];
  const [open, groups] = await Promise.all([chrome.tabs.query({}), listGroups()]);
  const kept = open.filter((tab) => owns(earlier, tab) || tab.id === newTabId);
  // By its title too, for a group that the browser restored.
  let group: { id: number; windowId: number } | undefined =
    groups.find((each) => hasGroup(earlier, each.id)) ??
    groups.find(
      (each) =>
        each.title === idleLook(agent).title && !others.some((own) => hasGroup(own, each.id)),
    );
  const tabs: OwnTabs["tabs"] = {};
  for (const tab of kept) {
    const { windowId, groupId = NO_GROUP } = tab;
    // The person has pinned it, or is looking at it in another window.
    const isElsewhere = tab.active && tab.id !== newTabId && group?.windowId !== windowId;
    const stays = tab.pinned || (group && isElsewhere);
    const joined =
      stays || groupId === group?.id ? groupId : await joinGroup(agent, idOf(tab), group?.id);
    tabs[idOf(tab)] = joined;
    if (joined !== NO_GROUP) group ??= { id: joined, windowId };
  }
  if (group) await chrome.alarms.create(IDLE_ALARM, { periodInMinutes: 0.5 });
  return kept.length ? [...others, { agent, tabs, workedAt: Date.now() }] : others;
}

async function dissolved(own: OwnTabs, open: chrome.tabs.Tab[]): Promise<OwnTabs> {
  const tabIds = open.filter((tab) => owns(own, tab)).map(idOf);
  // Also the tabs that the browser put there, as the person opened them from one of these.
  for (const tab of open) if (hasGroup(own, tab.groupId)) await leaveGroup(idOf(tab));
  return { ...own, tabs: Object.fromEntries(tabIds.map((tabId) => [tabId, NO_GROUP])) };
}

function ownOf({ id }: NamedAgent, all: OwnTabs[]): OwnTabs | undefined {
  return all.find(({ agent }) => agent.id === id);
}

function owns(own: OwnTabs | undefined, tab: chrome.tabs.Tab): boolean {
  return own?.tabs[idOf(tab)] === (tab.groupId ?? NO_GROUP);
}

function hasGroup(own: OwnTabs | undefined, groupId = NO_GROUP): boolean {
  return groupId !== NO_GROUP && Object.values(own?.tabs ?? {}).includes(groupId);
}

function idOf({ id = chrome.tabs.TAB_ID_NONE }: chrome.tabs.Tab): number {
  return id;
}
