// While the person has taken over a tab, nothing is read there or in any tab opened meanwhile,
// which may be a login's pop-up or the mailbox with the code.

import type { Agent } from "../../protocol/generated.ts";
import { listen } from "../lib/listen.ts";
import { may, originOf } from "../permissions/access.ts";
import { ignorePageError } from "./frame.ts";
import { listFrames } from "./list-frames.ts";
import type { Tab } from "./tab.ts";
import { tabById } from "./tabs.ts";

export async function handOver(first: Tab, agent: Agent, until: AbortSignal): Promise<void> {
  const handedOver = new Map<number | undefined, Tab>();
  const add = (tab: Tab) => {
    tab.isHandedOver = true;
    handedOver.set(tab.id, tab);
  };
  // The content script reads nothing unasked, but notes which fields are secret before they are
  // shown or sent. Without it, a password typed now could be read afterwards.
  const guardSecrets = async (tabId: number, frameId: number, url: string) => {
    if (handedOver.has(tabId) && (await may(agent, "read", originOf(url)))) {
      await handedOver.get(tabId)?.frame(frameId).catch(ignorePageError);
    }
  };
  until.addEventListener("abort", () => {
    for (const tab of handedOver.values()) {
      tab.isHandedOver = false;
      tab.keepAlive();
    }
  });
  listen(until, chrome.tabs.onCreated, ({ id }) => {
    if (id !== undefined) add(tabById(id));
  });
  listen(until, chrome.webNavigation.onDOMContentLoaded, ({ tabId, frameId, url }) =>
    guardSecrets(tabId, frameId, url),
  );
  add(first);
  await first.release("person");
  const frames = await listFrames(first.id);
  await Promise.all(frames.map(({ frameId, url }) => guardSecrets(first.id, frameId, url)));
}
