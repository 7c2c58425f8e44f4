// What agents are doing, and have done, for the person to see.

import type { NamedAgent, Work } from "../../protocol/commands.ts";
import type { Agent } from "../../protocol/generated.ts";
import type { LogEntry } from "../../protocol/receipt.ts";
import { activityLog } from "./activity-log.ts";
import { drawTabBadge, updateBadge } from "./badge.ts";
import { requestStateOf } from "./request-state.ts";

// Most requests are over before a person could look.
const LINGER_MS = 4000;
const MAX_SHOWN = 100;
const MAX_TEXT_LENGTH = 300;

interface OngoingWork extends Work {
  requests: number;
  lingerTimer?: ReturnType<typeof setTimeout>;
}

const ongoing = new Map<string, OngoingWork>();

/** It goes to disk, so it takes no typed values, no page content, and no site of a private window. */
export function logRequest(entry: Omit<LogEntry, "time"> & { time?: number }): void {
  const { agent, origin, action, outcome, time = Date.now() } = entry;
  activityLog.append({
    ...entry,
    time,
    agent: clipAgent(agent),
    origin: requestStateOf(agent).isPrivate ? undefined : origin && clip(origin),
    action: clip(action),
    outcome: clip(outcome),
  });
}

/** Shows that the agent works in the tab. Call the result when it is done. */
export function markWorking(agent: Agent, tabId: number): () => void {
  const key = `${tabId} ${agent.id}`;
  const work = ongoing.get(key) ?? { agent: clipAgent(agent), tabId, requests: 0 };
  clearTimeout(work.lingerTimer);
  work.requests++;
  if (!ongoing.has(key)) {
    ongoing.set(key, work);
    updateWorkBadge();
  }
  let isDone = false;
  return () => {
    if (isDone) return;
    isDone = true;
    if (--work.requests > 0) return;
    work.lingerTimer = setTimeout(() => {
      ongoing.delete(key);
      updateWorkBadge();
    }, LINGER_MS);
  };
}

function updateWorkBadge(): void {
  const working = [...ongoing.values()].map(({ agent, tabId }) => ({ agent, tabId }));
  void updateBadge({ working: working.slice(-MAX_SHOWN) });
  // The listener is removed when idle, or every page that the person loads would wake the worker.
  if (working.length > 0) chrome.tabs.onUpdated.addListener(drawTabBadge);
  else chrome.tabs.onUpdated.removeListener(drawTabBadge);
}

export function clipAgent({ id, name }: NamedAgent): NamedAgent {
  return { id: clip(id), name: name && clip(name) };
}

function clip(text: string): string {
  return text.slice(0, MAX_TEXT_LENGTH);
}
