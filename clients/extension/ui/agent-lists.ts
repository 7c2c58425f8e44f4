// Which agent is working in which tab, and which agents have tabs of their own.

import type { Overview, Work } from "../protocol/commands.ts";
import { createButton, createRow, drawList, focusHeading } from "./dom.ts";
import { replaceInvisible } from "./invisible-characters.ts";
import { showTab } from "./show-tab.ts";
import { agentName, pluralize, SHORT_NAME } from "./wording.ts";
import { send } from "./worker.ts";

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
    return createRow(`${agentName(agent, SHORT_NAME)} is working`, place, show);
  });
}

/** The host comes first, since a page chooses its own title. */
function placeOf({ url = "", title = "" }: chrome.tabs.Tab): string {
  return [URL.parse(url)?.host, replaceInvisible(title)].filter(Boolean).join(" · ");
}

export function drawOwnTabList({ ownTabs }: Overview): void {
  drawList("own-tabs", ownTabs, ({ agent, tabIds }) => {
    const name = agentName(agent, SHORT_NAME);
    const close = createButton("Close its tabs", `Close its tabs: ${name}`, async () => {
      await send({ command: "closeOwnTabs", agentId: agent.id });
      focusHeading("headline");
    });
    return createRow(name, `${pluralize(tabIds.length, "tab")} of its own`, close);
  });
}
