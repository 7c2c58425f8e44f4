// The person's commands on the receipt. No request from the relay leads here.

import type { ErrorCode, PerformAction } from "../../protocol/generated.ts";
import type { Receipt, ReceiptQuery, ReceiptStep } from "../../protocol/receipt.ts";
import { recordAsPersonsUndo } from "../engine/receipt/recorder.ts";
import { shownUrl } from "../engine/receipt/shown-text.ts";
import { chooseChange } from "../engine/undo.ts";
import { undoOffers } from "../engine/undo-offers.ts";
import { randomHex } from "../lib/random-id.ts";
import { originOf } from "../permissions/access.ts";
import { allowOnce } from "../permissions/one-time-grants.ts";
import { waitingQuestions } from "../permissions/prompts.ts";
import { runSteps } from "../runs/run-steps.ts";
import { runToOutcome } from "../runs/runs.ts";
import { clipAgent } from "../state/activity.ts";
import { activityLog } from "../state/activity-log.ts";
import { receiptStore } from "../state/receipt-store.ts";
import { isStopped } from "../state/stopped.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { getTab } from "../tab/browser-tabs.ts";
import { acceptPage } from "../tab/seen-page.ts";
import { tabById } from "../tab/tabs.ts";
import { mayHaveBeenSent, selectEntries } from "./receipt-entries.ts";

const UNDO_TIMEOUT_MS = 8000;
// No agent can name this id, so none can ask for what an undo saw.
const PERSON = { id: `person-${randomHex(16)}`, name: "Your undo" };

const UNDO_FAILURES: Partial<Record<ErrorCode, string>> = {
  unsupported_action: "A field has changed since, or has left the page, so it was left alone.",
  permission_denied: "BrowserBridge may no longer act on this site, so nothing was changed.",
  interrupted_by_user: "You were typing or clicking in the page. Try again.",
  value_not_kept: "The page did not take the old value back.",
};

export async function readReceipt(query: ReceiptQuery): Promise<Receipt> {
  const [log, steps] = await Promise.all([activityLog.read(), receiptStore.read()]);
  const { entries, ...rest } = selectEntries(log, steps, query);
  const undoable = await undoableIds(steps);
  return {
    ...rest,
    entries: entries.map((entry) => (undoable.has(entry.id) ? { ...entry, mayUndo: true } : entry)),
    questions: waitingQuestions().map(({ kind, agent, origin }) => ({
      kind,
      agent: clipAgent(agent),
      origin,
    })),
  };
}

export async function clearReceipt(): Promise<void> {
  undoOffers.clear();
  await Promise.all([activityLog.clear(), receiptStore.clear()]);
}

async function undoableIds(steps: ReceiptStep[]): Promise<Set<string | undefined>> {
  const ids = new Set<string>();
  // The newest first, since a field goes back one value at a time.
  const laterFields = new Set<string>();
  for (const [id, { entry, change, left }] of [...undoOffers].reverse()) {
    if (change.isUndone || !steps.includes(entry) || mayHaveBeenSent(entry, steps)) {
      undoOffers.delete(id);
      continue;
    }
    const isLatest = ![...left.keys()].some((key) => laterFields.has(key));
    for (const key of left.keys()) laterFields.add(key);
    const url = (await getTab(entry.tabId))?.url;
    if (isLatest && url && shownUrl(url) === entry.page?.url) ids.add(id);
  }
  return ids;
}

/** It runs as an `undo` step does, with the person's click in place of a grant. */
export async function undoForPerson(id: string): Promise<void> {
  const isOffered = (await undoableIds(await receiptStore.read())).has(id);
  const offer = undoOffers.get(id);
  if (!isOffered || !offer) throw new Error("This step can no longer be undone.");
  const { entry } = offer;
  const agent = { ...PERSON };
  for (const origin of [entry.origin, originOf(entry.page?.url)])
    if (origin) await allowOnce(agent, "act", origin);
  // The last undo in this tab may have been on another page.
  acceptPage(agent, tabById(entry.tabId));
  const request: PerformAction = {
    type: "perform_action",
    tabId: tabNumberOf(entry.tabId),
    steps: [{ action: "undo" }],
  };
  const { error } = await runToOutcome(request, { agent, timeoutMs: UNDO_TIMEOUT_MS }, (batch) => {
    chooseChange(batch, offer);
    recordAsPersonsUndo(batch, entry.agent);
    return runSteps(batch, request);
  }).catch((thrown: { code?: ErrorCode }) => ({ error: thrown }));
  if (await isStopped()) await tabById(entry.tabId).release();
  if (!error) return;
  throw new Error(
    UNDO_FAILURES[error.code as ErrorCode] ?? "The undo did not finish. Look at the page.",
  );
}
