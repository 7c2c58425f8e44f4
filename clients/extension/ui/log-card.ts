// The settings page's activity log.

import type { ErrorCode } from "../protocol/generated.ts";
import type { LogEntry } from "../protocol/receipt.ts";
import { byId, create, drawList, showText } from "./dom.ts";
import { replaceInvisible } from "./invisible-characters.ts";
import { offerAgents } from "./site-form.ts";
import { agentName, pluralize } from "./wording.ts";
import { send } from "./worker.ts";

const MAX_SHOWN = 100;
const REDRAW_MS = 1000;

const OUTCOMES = new Map<string, string>([
  ["ok", "Done"],
  ["permission_denied", "Not allowed"],
  ["approval_denied", "Not approved"],
  ["approval_pending", "Waiting for you"],
  ["still_running", "Still running"],
  ["outcome_unknown", "Unknown"],
  ["stopped_by_user", "Stopped by you"],
] satisfies [ErrorCode | "ok", string][]);

let isRedrawDue = false;

export function watchLog(): void {
  chrome.storage.onChanged.addListener(({ logWritten }) => {
    if (!logWritten || isRedrawDue) return;
    isRedrawDue = true;
    setTimeout(drawLog, REDRAW_MS);
  });
  void drawLog();
}

byId("clear-log").onclick = async () => {
  if (await send({ command: "clearLog" }, "log-problem")) await drawLog();
};

byId("export-log").onclick = async () => {
  const log = await readLog();
  if (!log) return;
  const entries = log.map((entry) => ({ ...entry, time: new Date(entry.time).toISOString() }));
  const file = new Blob([JSON.stringify(entries, null, 2)], { type: "application/json" });
  create("a", { href: URL.createObjectURL(file), download: "browserbridge-activity.json" }).click();
};

async function readLog(): Promise<LogEntry[] | undefined> {
  return (await send({ command: "readLog" }, "log-problem"))?.log;
}

async function drawLog(): Promise<void> {
  isRedrawDue = false;
  const log = await readLog();
  if (!log) return;
  const rest = log.length > MAX_SHOWN ? ` The newest ${MAX_SHOWN} are shown; export has all.` : "";
  const count = pluralize(log.length, "request");
  showText("log-count", log.length ? `${count}.${rest}` : "No requests.");
  byId("log-table").hidden = log.length === 0;
  drawList("log", log.slice(0, MAX_SHOWN), row);
  offerAgents(log.map(({ agent }) => agent));
}

function row({ time, agent, origin = "", action, outcome }: LogEntry): HTMLElement {
  const cells = [
    new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "medium" }),
    agentName(agent),
    origin,
    action.replaceAll("_", " "),
    OUTCOMES.get(outcome) ?? `Failed: ${outcome.replaceAll("_", " ")}`,
  ];
  return create("tr", {}, ...cells.map((text) => create("td", {}, replaceInvisible(text))));
}
