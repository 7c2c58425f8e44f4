// A line in the person's activity log for each request and site: never a value, never page content.
// A step that ran has a line of its own, which `engine/receipt/` writes.

import type { Agent, BridgeRequest, ErrorBody } from "../../protocol/generated.ts";
import { SCRIPT_ACTION } from "../../protocol/receipt.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { logRequest } from "../state/activity.ts";
import { requestStateOf } from "../state/request-state.ts";

// A query that waits for a match looks at least once a second, for up to this long.
const QUERY_WINDOW_MS = 40_000;
const queriedAt = new BoundedMap<string, number>(100);

const LOG_LABELS: Record<BridgeRequest["type"], string> = {
  perform_action: "act",
  get_page_context: "read page",
  get_page_content: "read page",
  observe: "read page",
  screenshot: "screenshot",
  diagnose: "diagnose",
  get_facts: "query facts",
  get_api_document: "fetch the API document",
  survey_page: "read page",
  close_sandbox: "close its audit's tab",
  evaluate: SCRIPT_ACTION,
  get_trail: "list its own steps",
  list_tabs: "list tabs",
  get_run: "ask for a result",
  abort_run: "withdraw a request",
  put_file_part: "send a file",
  get_file_part: "fetch a file",
};

export function logOutcome(
  request: BridgeRequest,
  agent: Agent,
  error: ErrorBody | undefined,
): void {
  // Work that goes on is logged when it ends, and a file once rather than part by part.
  const isOngoing = error?.code === "still_running" || error?.code === "approval_pending";
  if (isOngoing || ("offset" in request && request.offset && !error)) return;
  // The cancelled run has its own line.
  if (request.type === "abort_run" && request.cancelled) return;
  // The server polls for the result of such work, which is no request of the agent's.
  if (request.type === "get_run" && request.runId && error?.code !== "run_not_found") return;
  const { loggedOutcome, originsUsed, refusedCrossings: crossings } = requestStateOf(agent);
  if (loggedOutcome && !(error && /^(ok|no_effect)$/.test(loggedOutcome))) return;
  const action = LOG_LABELS[request.type];
  // The sites that the request acted on or tried to, else those that it read.
  const { act, read } = originsUsed;
  const used = act.size ? act : read;
  const refused = request.type === "perform_action" && error?.origin;
  const origins = typeof refused === "string" ? new Set([refused]) : used;
  for (const origin of origins.size ? origins : [undefined]) {
    if (request.type === "get_facts" && !error && isRepeatedQuery(agent, origin)) continue;
    logRequest({ agent, origin, action, outcome: error?.code ?? "ok", crossings });
  }
}

/** The worker decides this, so that no caller can ask to go unlogged. */
function isRepeatedQuery(agent: Agent, origin = ""): boolean {
  const key = `${agent.id} ${origin}`;
  if (Math.abs(Date.now() - (queriedAt.get(key) ?? 0)) < QUERY_WINDOW_MS) return true;
  queriedAt.set(key, Date.now());
  return false;
}
