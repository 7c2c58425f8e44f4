// Shows in the tab strip where an agent runs steps. Its own group changes its title and colour, and
// a tab of the person's gets a group for that time. A page can see neither. No step waits for this.

import type { NamedAgent } from "../../protocol/commands.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { withGroupOwners } from "./own-tabs.ts";
import { idleLook, isWorkingTitle, listGroups, NO_GROUP, workingLook } from "./tab-groups.ts";

// By then a short batch is over, and a new tab has joined its agent's group.
const DELAY_MS = 500;
// An agent thinks between its calls, and the tabs should not shift at each pause.
const LINGER_MS = 20_000;

interface Work {
  agent: NamedAgent;
  /** The tab gets a group only once, so that the person can take it out again. */
  isNew: boolean;
  /** The tab as the work began. One that has left a group since was taken out by the person. */
  tabBefore: Promise<chrome.tabs.Tab | undefined>;
  lingerTimer?: ReturnType<typeof setTimeout>;
}

const workByTab = new Map<number, Work>();
ownedByConnection({ clear: clearWorkMarks });

/** For the batch that has locked the tab. Call the result when it leaves. */
export function markTab(agent: NamedAgent, tabId: number): () => void {
  const earlier = workByTab.get(tabId);
  clearTimeout(earlier?.lingerTimer);
  const work =
    earlier?.agent.id === agent.id
      ? earlier
      : { agent, isNew: true, tabBefore: chrome.tabs.get(tabId).catch(ignoreBrowserError) };
  workByTab.set(tabId, work);
  if (work !== earlier) setTimeout(redraw, DELAY_MS);
  return () => {
    work.lingerTimer = setTimeout(() => {
      if (workByTab.get(tabId) === work) void unmarkTab(tabId);
    }, LINGER_MS);
  };
}

/** Also call it before closing a tab, or the browser may keep its mark as a saved group. */
export async function unmarkTab(tabId: number): Promise<void> {
  const work = workByTab.get(tabId);
  workByTab.delete(tabId);
  if (work && !work.isNew) await redraw();
}

/** A mark is known by its title, so a new worker also finds those that the last one left. */
export async function clearWorkMarks(): Promise<void> {
  workByTab.clear();
  await redraw();
}

async function redraw(): Promise<void> {
  if (!chrome.tabGroups) return;
  await withGroupOwners(async (ownerOf) => {
    const [tabs, groups] = await Promise.all([chrome.tabs.query({}), listGroups()]);
    for (const group of groups) {
      const members = tabs.filter(({ groupId }) => groupId === group.id);
      await redrawGroup(group, members, members.map(ownerOf).find(Boolean)).catch(
        ignoreBrowserError,
      );
    }
    for (const tab of tabs) {
      const work = workIn(tab);
      if (!work?.isNew) continue;
      work.isNew = false;
      const wasLoose = (await work.tabBefore)?.groupId === NO_GROUP;
      if (wasLoose && !ownerOf(tab)) await groupAlone(tab, work.agent).catch(ignoreBrowserError);
    }
  });
}

async function redrawGroup(
  { id, title }: chrome.tabGroups.TabGroup,
  members: chrome.tabs.Tab[],
  owner: NamedAgent | undefined,
): Promise<void> {
  // Any other title is the person's choice.
  if (!isWorkingTitle(title) && !(owner && title === idleLook(owner).title)) return;
  const worker = members.map(workIn).find(Boolean)?.agent;
  const look = worker ? workingLook(worker) : owner && idleLook(owner);
  if (!look) await chrome.tabs.ungroup(members.map((tab) => tab.id) as [number]);
  else if (look.title !== title) await chrome.tabGroups.update(id, look);
}

async function groupAlone(tab: chrome.tabs.Tab, agent: NamedAgent): Promise<void> {
  const { id = chrome.tabs.TAB_ID_NONE, windowId, groupId, pinned, incognito } = tab;
  // A group would unpin the tab or take it from the person's own, and gets no title in private.
  if (groupId !== NO_GROUP || pinned || incognito) return;
  if ((await chrome.windows.get(windowId)).type !== "normal") return;
  const made = await chrome.tabs.group({ tabIds: id, createProperties: { windowId } });
  await chrome.tabGroups.update(made, workingLook(agent));
}

function workIn({ id = chrome.tabs.TAB_ID_NONE }: chrome.tabs.Tab): Work | undefined {
  return workByTab.get(id);
}
