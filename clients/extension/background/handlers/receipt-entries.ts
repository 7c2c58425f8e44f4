// Joins the log with the details of its steps, and decides which steps can be taken back.

import type { LogEntry } from "../../protocol/receipt.ts";
import {
  PERSONS_UNDO_ACTION,
  type Receipt,
  type ReceiptQuery,
  type ReceiptStep,
  wasKeptBack,
} from "../../protocol/receipt.ts";

const SENDS_NOTHING = /^(fill|check|select|type|undo|scroll|hover|highlight|viewport|focus_tab)$/;

/** `log` has the newest first, and `steps` the oldest. */
export function selectEntries(
  log: LogEntry[],
  steps: ReceiptStep[],
  { limit, keepFrom = Infinity, agentId }: ReceiptQuery,
): Omit<Receipt, "questions"> {
  const detailed = new Map(steps.map((step) => [step.id, step]));
  const logged = new Set(log.map(({ id }) => id));
  const all = [
    ...steps.filter(({ id }) => !logged.has(id)).reverse(),
    ...log.map((line) => detailed.get(line.id ?? "") ?? line),
  ].sort((one, other) => other.time - one.time);
  const agents = new Map(all.toReversed().map(({ agent }) => [agent.id, agent]));
  const chosen = all.filter(({ agent }) => agentId === undefined || agent.id === agentId);
  const entries = chosen.filter(({ time }, index) => index < limit || time >= keepFrom);
  return { entries, total: chosen.length, agents: [...agents.values()] };
}

/**
 * Whether the step's values may have left the page, by its own writes or by a later step. A click
 * counts even without a write, since it may have sent them over a WebSocket.
 */
export function mayHaveBeenSent(step: ReceiptStep, steps: ReceiptStep[]): boolean {
  return steps.some(
    ({ tabId, time, action, events }) =>
      tabId === step.tabId &&
      time >= step.time &&
      (!(SENDS_NOTHING.test(action) || action === PERSONS_UNDO_ACTION) ||
        events.some((event) => event.kind === "write" && !wasKeptBack(event))),
  );
}
