// Which agent is working in which tab.

import type { Work } from "../protocol/commands.ts";
import { createButton, createRow, drawList } from "./dom.ts";
import { replaceInvisible } from "./invisible-characters.ts";
import { showTab } from "./show-tab.ts";
import { agentName } from "./wording.ts";

let latest: Work[] = [];

export async function drawWorkList(working: Work[]): Promise<void> {
  latest = working;
  const tabs = await chrome.tabs.query({});
  const items = latest.flatMap(({ agent, tabId }) => {
    const tab = tabs.find(({ id }) => id === tabId);
    return tab ? [{ agent, tabId, place: placeOf(tab) }] : [];
  });
  drawList("working", items, ({ agent, tabId, place }) => {
    const show = createButton("Show tab", `Show tab ${place}`, () => showTab(tabId));
    return createRow(`${agentName(agent)} is working`, place, show);
  });
}

/** The host comes first, since a page chooses its own title. */
function placeOf({ url = "", title = "" }: chrome.tabs.Tab): string {
  const host = URL.canParse(url) ? new URL(url).host : "";
  return [host, replaceInvisible(title)].filter(Boolean).join(" · ");
}
