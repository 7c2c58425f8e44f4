// Evidence for the tests of `diagnose`, and its verdict on that.

import o200k from "gpt-tokenizer/bpeRanks/o200k_base";
import type { PageState } from "../../../../clients/extension/background/handlers/diagnose/page-state.ts";
import { report } from "../../../../clients/extension/background/handlers/diagnose/report.ts";
import { useVocabulary } from "../../../../clients/extension/background/view/tokens.ts";
import type { Evidence, SeenRequest } from "../../../../clients/extension/protocol/generated.ts";

useVocabulary(o200k);

export const SITE = "https://a.example";

export const step = (at: number, action = "click", outcome = "ok") => ({
  at,
  action,
  outcome,
  durationMs: 100,
});

export function call(
  at: number,
  path: string,
  status?: number,
  more: Partial<SeenRequest> = {},
): SeenRequest {
  const request = { at, id: at, method: "GET", url: SITE + path, resource: "fetch" };
  return { ...request, status, durationMs: status && 10, ...more };
}

export function diagnosis(evidence: Evidence, page: PageState = {}, asked = {}) {
  return report({ tabId: 1, url: `${SITE}/`, now: 9000, evidence, page }, asked);
}

export const kind = (evidence: Evidence, page?: PageState) =>
  diagnosis(evidence, page).verdict.split(":")[0];
export const afterClick = (...requests: SeenRequest[]) => kind({ actions: [step(1000)], requests });
