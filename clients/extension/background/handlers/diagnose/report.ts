// From evidence to a diagnosis within its budget.

import type { Diagnose, Diagnosed, Evidence } from "../../../protocol/generated.ts";
import { NAVIGATION_ACTIONS } from "../../evidence/log.ts";
import { clipToTokens, resultCost } from "../../view/tokens.ts";
import type { PageState } from "./page-state.ts";
import { lastActionScope, stepsOf } from "./scope.ts";
import { TOPICS } from "./topics.ts";
import { unsettled } from "./unsettled.ts";

interface ReportInput {
  tabId: number;
  url: string;
  now: number;
  evidence: Evidence;
  page: PageState;
  /** The recording stopped, so that no fault in the evidence does not mean none in the page. */
  hasRecordingStopped?: boolean;
}

const MAX_TOKENS = 600;
const REPRODUCE = "Reproduce the failure with act, then diagnose again.";
const CARRY_ON = 'Carry on. To see what the page shows: observe {"mode":"delta"}';

export function report(
  input: ReportInput,
  asked: Pick<Diagnose, "topic" | "query" | "maxTokens">,
): Diagnosed {
  const { tabId, url, now, page, hasRecordingStopped } = input;
  const { topic = "why_failed", query, maxTokens = MAX_TOKENS } = asked;
  const evidence = query ? filterByQuery(input.evidence, query) : input.evidence;
  const { finding: fault, lines } = TOPICS[topic](
    lastActionScope(evidence, query ? withoutMarks(page) : page, url, now),
    !!query,
  );
  const { requests = [], console = [], toasts = [], messages = [], limits = [] } = evidence;
  const steps = stepsOf(evidence);
  const hasActed =
    !query && steps.some(({ action }) => !/^(read|wait|expect|scroll|focus_tab)$/.test(action));
  const hasEvents =
    requests.some(({ incidental }) => query || !incidental) ||
    console.length + toasts.length + messages.length > 0;
  const isObserved = topic === "blocking" ? !page.unread : hasActed || hasEvents;
  const isHealthy = isObserved && (topic === "blocking" || !hasRecordingStopped);
  // Whatever the topic and the query leave out, the page is not healthy beside it.
  const finding =
    fault ?? (isHealthy ? unsettled(lastActionScope(input.evidence, page, url, now)) : undefined);

  const notes = [...limits];
  if (!finding && page.unread) notes.unshift("The page itself cannot be read.");
  const sawLoad =
    steps.some(({ action }) => NAVIGATION_ACTIONS.test(action)) ||
    input.evidence.navigations?.length;
  if (!finding && isObserved && !sawLoad && topic !== "blocking")
    notes.unshift("The page loaded before the watch began.");
  if (!finding && !isObserved && (query || !hasRecordingStopped))
    notes.unshift(
      query
        ? "Nothing that was seen matches the query."
        : "Nothing has happened since the watch began.",
    );

  const budget = Math.min(maxTokens, MAX_TOKENS);
  const noFault = isHealthy ? "healthy" : "not_observed";
  const verdict = finding ? `${finding.kind}: ${finding.line}` : noFault;
  const next = finding?.next ?? (isHealthy ? CARRY_ON : REPRODUCE);
  const head = {
    tabId,
    url: clipToTokens(url, budget / 10),
    verdict: clipToTokens(verdict, budget / 5),
    next: clipToTokens(inTab(next, tabId), budget / 6),
  };
  const shown = finding || isObserved ? lines.map((line) => clipToTokens(line, budget / 5)) : [];
  const data = fitToBudget(head, shown, notes, budget);
  return { ...data, cause: finding?.cause, tokens: resultCost(data) };
}

/** The caller may work in other tabs too. */
function inTab(next: string, tabId: number): string {
  return next.replaceAll('act {"steps"', `act {"tabId":${tabId},"steps"`);
}

/** What was not seen is said even if evidence has to go for it. */
function fitToBudget(
  head: Omit<Diagnosed, "evidence">,
  lines: string[],
  notes: string[],
  budget: number,
): Diagnosed {
  const { next, ...start } = head;
  const withFirst = (count: number, keptNotes = notes) => {
    const cut =
      count < lines.length ? [`${lines.length - count} more lines: narrow with query.`] : [];
    return { ...start, evidence: [...lines.slice(0, count), ...cut, ...keptNotes], next };
  };
  let count = 0;
  while (count < lines.length && resultCost(withFirst(count + 1)) <= budget) count++;
  let keptNotes = notes;
  while (keptNotes.length && resultCost(withFirst(count, keptNotes)) > budget)
    keptNotes = keptNotes.slice(0, -1);
  return withFirst(count, keptNotes);
}

/** A query is about events, and these are none. */
function withoutMarks({ invalid, alerts, ...rest }: PageState): PageState {
  return rest;
}

/** The events that hold every word of the query. Steps stay, to tell what followed which. */
function filterByQuery(evidence: Evidence, query: string): Evidence {
  const words = query.toLowerCase().split(/\s+/);
  const matching = <Event extends object>(events: Event[] = []) =>
    events.filter((event) => {
      const values = Object.entries(event).flatMap(([key, value]) =>
        key === "status" || typeof value === "string" ? [value] : [],
      );
      const text = values.join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
  return {
    ...evidence,
    requests: matching(evidence.requests),
    console: matching(evidence.console),
    toasts: matching(evidence.toasts),
    messages: matching(evidence.messages),
    pending: evidence.pending?.filter((work) =>
      words.every((word) => work.toLowerCase().includes(word)),
    ),
    dialogs: matching(evidence.dialogs),
    downloads: matching(evidence.downloads),
    navigations: matching(evidence.navigations),
  };
}
