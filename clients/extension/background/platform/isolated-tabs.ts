// Tabs whose page is cut off from the workers that its site's other tabs share.

import type { Session } from "./paused-write.ts";

export interface Isolation {
  /** The writes of its service workers and shared workers are not this tab's. */
  origin: string;
  /** For a dedicated worker that has not run yet. Gives whether it may. */
  prepareWorker(session: Session): Promise<boolean>;
}

export const isolatedTabs = new Map<number, Isolation>();
