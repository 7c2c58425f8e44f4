// While the person has taken over a tab, nothing is read there or in any tab opened meanwhile,
// which may be a login's pop-up or the mailbox with the code.

import type { Agent } from "../../protocol/generated.ts";
import { listen } from "../lib/listen.ts";
import { may, originOf } from "../permissions/access.ts";
import { ignorePageError } from "./frame.ts";
import type { Tab } from "./tab.ts";
import { tabById } from "./tabs.ts";

export async function handOver(first: Tab, agent: Agent, until: AbortSignal): Promise<void> {
  const theirs = new Map<number | undefined, Tab>();
  const hand = (tab: Tab) => {
    tab.isHandedOver = true;
    theirs.set(tab.id, tab);
  };
  // The content script reads nothing unasked, but notes which fields are secret before they are
  // shown or sent. Without it, a password typed now could be read afterwards.
  const guardSecrets = async ({
    tabId,
    frameId,
    url,
  }: {
    tabId: number;
    frameId: number;
    url: string;
  }) => {
    if (theirs.has(tabId) && (await may(agent, "read", originOf(url)))) {
      await theirs.get(tabId)?.frame(frameId).catch(ignorePageError);
    }
  };
  until.addEventListener("abort", () => {
    for (const tab of theirs.values()) {
      tab.isHandedOver = false;
      tab.keepAlive();
    }
  });
  listen(until, chrome.tabs.onCreated, ({ id }) => {
    if (id !== undefined) hand(tabById(id));
  });
  listen(until, chrome.webNavigation.onDOMContentLoaded, guardSecrets);
  hand(first);
  await first.release();
  const frames = (await chrome.webNavigation.getAllFrames({ tabId: first.id })) ?? [];
  await Promise.all(frames.map((frame) => guardSecrets({ ...frame, tabId: first.id })));
}
