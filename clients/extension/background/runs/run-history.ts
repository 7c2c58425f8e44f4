// What `get_run` tells of a run, and the outcomes of those that have ended.

import type { Agent, BridgeRequest, Step } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { clip } from "../privacy/clip.ts";
import type { Outcome } from "./outcome.ts";

export interface RunSummary {
  runId: string;
  state: "running" | "approval_pending" | "done" | "failed";
  /** Of its error, if it failed. */
  code?: string;
  startedAt: string;
  tabId?: number;
  step: number;
  steps: number;
  actions: string;
}

export interface EndedRun {
  agentId: string;
  summary: RunSummary;
  outcome: Outcome;
}

const NAMED_STEPS = 6;
const LISTED_BRIEF_RUNS = 10;

// Apart, so that a stream of brief runs cannot push out a result that somebody waits for.
const long = ownedByConnection(new BoundedMap<string, EndedRun>(100));
// Their answer was sent, but may have been lost.
const brief = ownedByConnection(new BoundedMap<string, EndedRun>(300));

/** An id may come from a caller, so it counts only together with its agent. */
export function runKey(agent: Agent, runId: string): string {
  return JSON.stringify([agent.id, runId]);
}

export function rememberRun(
  agent: Agent,
  summary: RunSummary,
  outcome: Outcome,
  isLong: boolean,
): void {
  const key = runKey(agent, summary.runId);
  (isLong ? brief : long).delete(key);
  (isLong ? long : brief).set(key, { agentId: agent.id, summary, outcome });
}

export function endedRun(agent: Agent, runId: string): EndedRun | undefined {
  const key = runKey(agent, runId);
  return long.get(key) ?? brief.get(key);
}

export function endedRunsOf(agent: Agent): RunSummary[] {
  const own = (runs: Map<string, EndedRun>) =>
    [...runs.values()].filter(({ agentId }) => agentId === agent.id).map(({ summary }) => summary);
  return [...own(long), ...own(brief).slice(-LISTED_BRIEF_RUNS)].sort((one, other) =>
    one.startedAt.localeCompare(other.startedAt),
  );
}

/** Enough to tell runs apart: actions and targets, and never a value or an address. */
export function actionsOf(request: BridgeRequest): string {
  if (request.type !== "perform_action") return request.type;
  const more = request.steps.length > NAMED_STEPS ? ["…"] : [];
  return [...request.steps.slice(0, NAMED_STEPS).map(nameOf), ...more].join(", ");
}

function nameOf({ action, ref, label, text, name }: Step): string {
  const target = ref ?? label ?? text ?? name;
  return target ? `${action} ${clip(target, 30)}` : action;
}
