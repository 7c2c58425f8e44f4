// Whether the person can be asked, and the wait for their answer.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Agent } from "../../../protocol/generated.ts";
import type { Question } from "../../../protocol/prompts.ts";
import { listen } from "../../lib/listen.ts";
import { NotGrantedError } from "../../permissions/access.ts";
import { levelFor } from "../../permissions/grants.ts";
import { isWithinCeiling } from "../../permissions/one-time-grants.ts";
import { mayPrompt, promptUser } from "../../permissions/prompts.ts";
import type { Batch } from "../batch/batch.ts";
import { recordRefusedCrossings } from "../receipt/crossings.ts";

/** A refusal is final where the person has decided, or where no answer of theirs could lift it. */
export async function canAskAbout(agent: Agent, error: unknown): Promise<boolean> {
  if (!(error instanceof NotGrantedError) || !(await mayPrompt())) return false;
  const level = await levelFor(agent, error.origin);
  const isOpen = level === undefined || level === "confirm";
  return isOpen && isWithinCeiling(agent, error.need, error.origin);
}

/** Throws unless the person allows it. `voided` aborts with the reason to give instead. */
export async function askUser(
  batch: Batch,
  question: Question,
  voided?: AbortSignal,
): Promise<File[]> {
  if (!(await mayPrompt())) {
    throw new BridgeError(
      "permission_denied",
      "This browser runs unattended, so nobody can be asked.",
    );
  }
  batch.assertRunning();
  const signal = voided ? AbortSignal.any([batch.signal, voided]) : batch.signal;
  const decision = await batch.whileAsking(() => promptUser(question, signal));
  signal.throwIfAborted();
  if (decision.answer === "allowed") return decision.files ?? [];
  if (decision.answer === "withdrawn")
    throw new BridgeError("stopped_by_user", "The person stopped BrowserBridge.");
  if ("crossings" in question) await recordRefusedCrossings(batch.agent, question.crossings);
  throw new BridgeError(
    "approval_denied",
    decision.answer === "expired"
      ? "The person did not answer within 10 minutes, so the request expired."
      : "The person declined, or has since closed this to you. Do not ask again unless they tell you to.",
  );
}

export class ApprovalVoided extends BridgeError {}

export function approvalVoided(): BridgeError {
  return new ApprovalVoided(
    "approval_denied",
    "The page or a target changed before the steps could run, so the approval is void. Observe, then ask again.",
  );
}

export function voidOnNavigation(tabId: number, until: AbortSignal): AbortSignal {
  const voiding = new AbortController();
  listen(until, chrome.webNavigation.onCommitted, (navigation) => {
    if (navigation.tabId === tabId && navigation.frameId === 0) voiding.abort(approvalVoided());
  });
  listen(until, chrome.tabs.onRemoved, (closedId) => {
    if (closedId === tabId) voiding.abort(approvalVoided());
  });
  return voiding.signal;
}

/** For a question about the page in a tab, which is void once that tab navigates or closes. */
export async function askAboutPage(
  batch: Batch,
  question: Question,
  tabId?: number,
): Promise<void> {
  const asking = new AbortController();
  const voided = tabId === undefined ? undefined : voidOnNavigation(tabId, asking.signal);
  await askUser(batch, question, voided).finally(() => asking.abort());
}
