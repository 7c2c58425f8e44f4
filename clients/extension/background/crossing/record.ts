// Notes what an agent has said in a request and what it was given in the result, site by site.

import { fromBase64 } from "../../protocol/base64.ts";
import type { Agent, BridgeRequest, ErrorBody } from "../../protocol/generated.ts";
import { isObject } from "../../protocol/json.ts";
import { sleep } from "../lib/time.ts";
import { may, originOf } from "../permissions/access.ts";
import { requestStateOf } from "../state/request-state.ts";
import { isStopped } from "../state/stopped.ts";
import type { ShownText } from "./shown-text.ts";
import { withShownText } from "./tripwire.ts";

interface Result {
  error?: ErrorBody;
  data?: Record<string, unknown>;
}

// These give what an earlier result gave, or what the agent did itself.
const REPEATS = /^(get_run|abort_run|get_trail|put_file_part)$/;
const NO_PAGE_TEXT = /^(agent|runId|newRunId|cursor|base64|mimeType|timestamp|tabs|secretOrigin)$/;
const REFS = /\be\d+\b/g;
const MAX_LENGTH = 200_000;

// A run's outcome is also the answer to its request.
const recorded = new WeakSet<Result>();

/** It returns at once, and does its work after the answer has left. */
export function recordResult(request: BridgeRequest, agent: Agent, result: Result): void {
  if (REPEATS.test(request.type) || recorded.has(result)) return;
  recorded.add(result);
  withShownText(agent, async (shown) => {
    await sleep(0);
    if (!(await isStopped())) await record(shown, request, agent, result);
  }).catch(console.error);
}

export function recordSecret(agent: Agent, origin: string, value: string): Promise<void> {
  return withShownText(agent, (shown) => shown.noteSecret(value, origin));
}

async function record(shown: ShownText, request: BridgeRequest, agent: Agent, result: Result) {
  const { data = {}, error } = result;
  shown.noteSaid(textIn(request));
  for (const tab of [data.tabs, error?.tabs].flat().filter(isObject)) {
    const [origin, text] = [originOf(tab.url as string), textIn(tab)];
    if (origin) shown.noteShown(text, [origin], [{ origin, text: () => text }]);
  }
  const { sources, originsUsed, pictured } = requestStateOf(agent);
  const origins = new Set([...sources.values()].map(({ origin }) => origin));
  for (const origin of originsUsed.read) if (await may(agent, "read", origin)) origins.add(origin);
  const page = originOf(data.url as string | undefined);
  for (const origin of origins.size ? [] : page ? [page] : originsUsed.act) origins.add(origin);
  if (!origins.size) return;
  const text = textIn([result, pictured?.(), fileText(request, data)]);
  shown.noteShown(text, [...origins], [...sources.values()]);
}

/** Only the start of a file, and only if it is text. */
function fileText(request: BridgeRequest, { base64 }: Record<string, unknown>): string {
  if (request.type !== "get_file_part" || request.offset || typeof base64 !== "string") return "";
  const text = new TextDecoder().decode(fromBase64(base64));
  return text.includes("\0") ? "" : text;
}

function textIn(value: unknown): string {
  return linesIn(value).join("\n").slice(0, MAX_LENGTH).replace(REFS, "");
}

function linesIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(linesIn);
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) => {
    // In a script's value, the names and the numbers are the page's too.
    if (name === "value" && typeof inner !== "string") return JSON.stringify(inner) ?? [];
    return NO_PAGE_TEXT.test(name) ? [] : linesIn(inner);
  });
}
