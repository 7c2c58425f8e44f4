// From evidence to a diagnosis within its budget.

import type { Diagnose, Diagnosed, Evidence } from "../../../protocol/generated.ts";
import { LOADS } from "../../evidence/log.ts";
import { clipToTokens, resultCost } from "../../view/tokens.ts";
import type { PageState } from "./page-state.ts";
import { lastScene, stepsOf } from "./scope.ts";
import { TOPICS } from "./topics.ts";

export interface Sight {
  tabId: number;
  url: string;
  now: number;
  evidence: Evidence;
  page: PageState;
  /** The recording stopped, so that no fault in the evidence does not mean none in the page. */
  isCutShort?: boolean;
}

const MOST_TOKENS = 600;
const REPRODUCE = "Reproduce the failure with act, then diagnose again.";
const CARRY_ON = 'Carry on. To see what the page shows: observe {"mode":"delta"}';

export function report(
  sight: Sight,
  asked: Pick<Diagnose, "topic" | "query" | "maxTokens">,
): Diagnosed {
  const { tabId, url, now, page, isCutShort } = sight;
  const { topic = "why_failed", query, maxTokens = MOST_TOKENS } = asked;
  const evidence = query ? narrowed(sight.evidence, query) : sight.evidence;
  const { finding, lines } = TOPICS[topic](lastScene(evidence, page, url, now), !!query);
  const { requests = [], console = [], toasts = [], limits = [] } = evidence;
  const steps = stepsOf(evidence);
  const hasActed =
    !query && steps.some(({ action }) => !/^(read|wait|expect|scroll|focus_tab)$/.test(action));
  const hasEvents =
    requests.some(({ incidental }) => query || !incidental) || console.length + toasts.length > 0;
  const isObserved = topic === "blocking" ? !page.unread : hasActed || hasEvents;
  const isHealthy = isObserved && (topic === "blocking" || !isCutShort);

  const notes = [...limits];
  if (!finding && page.unread) notes.unshift("The page itself cannot be read.");
  const sawLoad =
    steps.some(({ action }) => LOADS.test(action)) || sight.evidence.navigations?.length;
  if (!finding && isObserved && !sawLoad && topic !== "blocking")
    notes.unshift("The page loaded before the watch began.");
  if (!finding && !isObserved && (query || !isCutShort))
    notes.unshift(
      query
        ? "Nothing that was seen matches the query."
        : "Nothing has happened since the watch began.",
    );

  const budget = Math.min(maxTokens, MOST_TOKENS);
  const verdict = finding
    ? `${finding.kind}: ${finding.line}`
    : isHealthy
      ? "healthy"
      : "not_observed";
  const head = {
    tabId,
    url: clipToTokens(url, budget / 10),
    verdict: clipToTokens(verdict, budget / 5),
    next: clipToTokens(
      inTab(finding?.next ?? (isHealthy ? CARRY_ON : REPRODUCE), tabId),
      budget / 6,
    ),
  };
  const shown = finding || isObserved ? lines : [];
  const data = fitted(
    head,
    shown.map((line) => clipToTokens(line, budget / 5)),
    notes,
    budget,
  );
  return { ...data, cause: finding?.cause, tokens: resultCost(data) };
}

/** The caller may work in other tabs too. */
function inTab(next: string, tabId: number): string {
  return next.replaceAll('act {"steps"', `act {"tabId":${tabId},"steps"`);
}

/** What was not seen is said even if evidence has to go for it. */
function fitted(
  head: Omit<Diagnosed, "evidence">,
  lines: string[],
  notes: string[],
  budget: number,
): Diagnosed {
  const { next, ...start } = head;
  const withFirst = (count: number, told = notes) => {
    const cut =
      count < lines.length ? [`${lines.length - count} more lines: narrow with query.`] : [];
    return { ...start, evidence: [...lines.slice(0, count), ...cut, ...told], next };
  };
  let count = 0;
  while (count < lines.length && resultCost(withFirst(count + 1)) <= budget) count++;
  let told = notes;
  while (told.length && resultCost(withFirst(count, told)) > budget) told = told.slice(0, -1);
  return withFirst(count, told);
}

/** The events that hold every word of the query. Steps stay, to tell what followed which. */
function narrowed(evidence: Evidence, query: string): Evidence {
  const words = query.toLowerCase().split(/\s+/);
  const matching = <Event extends object>(events: Event[] = []) =>
    events.filter((event) => {
      const said = Object.entries(event).filter(
        ([key, value]) => key === "status" || typeof value === "string",
      );
      const text = said
        .map(([, value]) => value)
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
  return {
    ...evidence,
    requests: matching(evidence.requests),
    console: matching(evidence.console),
    toasts: matching(evidence.toasts),
    dialogs: matching(evidence.dialogs),
    downloads: matching(evidence.downloads),
    navigations: matching(evidence.navigations),
  };
}
