// Export and Clear, in the side panel and on the settings page.

import { byId, create } from "./dom.ts";
import { send } from "./worker.ts";

export function offerExportAndClear(): void {
  byId("clear-log").onclick = () => send({ command: "clearLog" }, "log-problem");
  byId("export-log").onclick = exportLog;
}

/** The log has none of the receipt's names and values, which must not outlast their day. */
async function exportLog(): Promise<void> {
  const log = (await send({ command: "readLog" }, "log-problem"))?.log;
  if (!log) return;
  const entries = log.map((entry) => ({ ...entry, time: new Date(entry.time).toISOString() }));
  const file = new Blob([JSON.stringify(entries, null, 2)], { type: "application/json" });
  create("a", { href: URL.createObjectURL(file), download: "browserbridge-activity.json" }).click();
}
