// An agent's script is guarded as a step is.

import type { Batch } from "../../engine/batch/batch.ts";
import { serveTabRequests } from "../../engine/navigation/background-tabs.ts";
import { guardTab } from "../../engine/navigation/guards.ts";
import { withVisits } from "../../engine/navigation/visits.ts";
import { beginObserving, settle } from "../../engine/settle.ts";

export function withScriptGuarded<T>(batch: Batch, run: () => Promise<T>): Promise<T> {
  return withVisits(batch, async () => {
    serveTabRequests(batch.tab);
    await guardTab(batch);
    const since = await beginObserving(batch.tab);
    try {
      const reply = await run();
      // This returns at once, unless the script has begun to leave the page.
      await settle(batch, since, "nothing");
      return reply;
    } finally {
      for (const frame of batch.tab.openFrames()) frame.notify("endStep");
    }
  });
}
