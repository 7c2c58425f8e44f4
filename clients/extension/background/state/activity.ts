// What agents are doing, and have done, for the person to see.

import type { LogEntry, NamedAgent, Work } from "../../protocol/commands.ts";
import type { Agent } from "../../protocol/generated.ts";
import { appendToLog } from "./activity-log.ts";
import { drawTabBadge, updateBadge } from "./badge.ts";

// Most requests are over before a person could look.
const LINGER_MS = 4000;
const MOST_SHOWN = 100;
const LONGEST_TEXT = 300;

interface OngoingWork extends Work {
  requests: number;
  linger?: ReturnType<typeof setTimeout>;
}

const ongoing = new Map<string, OngoingWork>();

/** Takes no typed values and no page content. */
export function logRequest({ agent, origin, action, outcome }: Omit<LogEntry, "time">): void {
  appendToLog({
    time: Date.now(),
    agent: named(agent),
    origin: origin && clip(origin),
    action: clip(action),
    outcome: clip(outcome),
  });
}

/** Shows that the agent works in the tab. Call the result when it is done. */
export function markWorking(agent: Agent, tabId: number): () => void {
  const key = `${tabId} ${agent.id}`;
  const work = ongoing.get(key) ?? { agent: named(agent), tabId, requests: 0 };
  clearTimeout(work.linger);
  work.requests++;
  if (!ongoing.has(key)) {
    ongoing.set(key, work);
    showWork();
  }
  let isDone = false;
  return () => {
    if (isDone) return;
    isDone = true;
    if (--work.requests > 0) return;
    work.linger = setTimeout(() => {
      ongoing.delete(key);
      showWork();
    }, LINGER_MS);
  };
}

function showWork(): void {
  const working = [...ongoing.values()].map(({ agent, tabId }) => ({ agent, tabId }));
  void updateBadge({ working: working.slice(-MOST_SHOWN) });
  // Only meanwhile, or every page that the person loads would wake the worker.
  if (working.length > 0) chrome.tabs.onUpdated.addListener(drawTabBadge);
  else chrome.tabs.onUpdated.removeListener(drawTabBadge);
}

function named({ id, name }: NamedAgent): NamedAgent {
  return { id: clip(id), name: name && clip(name) };
}

function clip(text: string): string {
  return text.slice(0, LONGEST_TEXT);
}
