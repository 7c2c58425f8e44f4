// The agents that have tabs of their own, each with a button that closes them.

import type { Overview } from "../protocol/commands.ts";
import { createButton, createRow, drawList, focusHeading } from "./dom.ts";
import { agentName, pluralize } from "./wording.ts";
import { send } from "./worker.ts";

export function drawOwnTabList({ ownTabs }: Overview): void {
  drawList("own-tabs", ownTabs, ({ agent, tabIds }) => {
    const name = agentName(agent);
    const close = createButton("Close its tabs", `Close its tabs: ${name}`, async () => {
      await send({ command: "closeOwnTabs", agentId: agent.id });
      focusHeading("headline");
    });
    return createRow(name, `${pluralize(tabIds.length, "tab")} of its own`, close);
  });
}
