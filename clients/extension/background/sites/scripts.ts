// An agent's script is guarded as a step is.

import type { Batch } from "../act/batch.ts";
import { beginWatch, settle } from "../act/settle.ts";
import { guardTab } from "./guards.ts";
import { withVisits } from "./visits.ts";

export function withScriptGuarded<T>(batch: Batch, run: () => Promise<T>): Promise<T> {
  return withVisits(batch, async () => {
    await guardTab(batch);
    const since = await beginWatch(batch.tab);
    try {
      const reply = await run();
      // This returns at once, unless the script has begun to leave the page.
      await settle(batch, since, "nothing");
      return reply;
    } finally {
      for (const frame of batch.tab.openFrames()) frame.tell("endStep");
    }
  });
}
