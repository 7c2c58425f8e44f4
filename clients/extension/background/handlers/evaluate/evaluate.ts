// This folder answers `evaluate`, which runs an agent's script in a page. It gets the person's
// consent, wraps the script so that it ends on time, and runs it in the page's own world. The page
// can forge the reply, so that is checked and cut to the budget here.

import { BridgeError, toErrorBody } from "../../../protocol/errors.ts";
import { type Evaluate, LIMITS } from "../../../protocol/generated.ts";
import { isObject } from "../../../protocol/json.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { beginReceipt, endReceipt } from "../../engine/receipt/recorder.ts";
import { parseJson } from "../../evidence/bodies.ts";
import { beginEvidence } from "../../evidence/index.ts";
import { ignoreBrowserError } from "../../lib/errors.ts";
import { withTimeout } from "../../lib/time.ts";
import { type Caller, disclosedUrl } from "../../permissions/access.ts";
import { platform } from "../../platform/index.ts";
import type { Outcome } from "../../runs/outcome.ts";
import { runToOutcome } from "../../runs/runs.ts";
import { assertTabIsClear } from "../../runs/step-tab.ts";
import { tabNumberOf } from "../../state/tab-numbers.ts";
import type { Frame } from "../../tab/frame.ts";
import { injectDialogShim } from "../../tab/shims/dialog-shim.ts";
import { chooseTab } from "../../tab/tabs.ts";
import { clipToTokens, resultCost } from "../../view/tokens.ts";
import { enterForScript, originChanged } from "./consent.ts";
import { fitValue } from "./fit-value.ts";
import { withScriptGuarded } from "./navigation-guard.ts";
import { GRACE_MS, runScript } from "./run-script.ts";
import { asFunction } from "./script-source.ts";

const CHARACTERS_PER_TOKEN = 8;
const MAX_REPLY_LENGTH = 4 * LIMITS.MIB;
const ERROR_OVERHEAD_TOKENS = 35;

export async function evaluate(request: Evaluate, caller: Caller): Promise<Outcome> {
  if (!request.expression.trim())
    throw new BridgeError("invalid_tool_input", "expression is empty. Give some JavaScript.");
  const script = asFunction(request.expression);
  const maxTokens = request.maxTokens ?? LIMITS.DEFAULT_TOKENS;
  return runToOutcome(request, caller, async (batch) => {
    beginReceipt(batch, request.expression);
    try {
      if (request.tabId === undefined) await assertTabIsClear(batch.agent);
      await batch.moveTo(await chooseTab(batch.agent, request));
      const top = await enterForScript(batch, request.expression);
      const url = await disclosedUrl(batch.agent, (await batch.tab.info()).url);
      const reply = await withScriptGuarded(batch, () =>
        runWithTimeout(batch, top, script, maxTokens * CHARACTERS_PER_TOKEN),
      );
      const undone = await batch.tab.viewport.takeNotice(batch.agent);
      const header = {
        tabId: tabNumberOf(top.tabId),
        url: clipToTokens(url, maxTokens / 8),
        ...(undone && { effects: { viewport: [undone] } }),
        untrusted: true,
      };
      const data = dataOf(parseReply(reply), header, maxTokens);
      endReceipt(batch, "ok");
      return { ok: true, data };
    } catch (error) {
      endReceipt(batch, toErrorBody(error).code);
      throw error;
    } finally {
      batch.leaveTab();
    }
  });
}

async function runWithTimeout(
  batch: Batch,
  top: Frame,
  script: string,
  maxLength: number,
): Promise<unknown> {
  const { tab, signal, timeoutMs } = batch;
  const hasDebugger = await tab.debugger.attach();
  await beginEvidence(tab, batch.agent);
  // A dialog that the script opens is dismissed, and reported by the next `observe`.
  tab.dialogs.answer = {};
  try {
    if (!hasDebugger) await injectDialogShim(tab, top);
    batch.markSent();
    const late = Symbol();
    const interrupted = new Promise((resolve) => signal.addEventListener("abort", resolve));
    // The browser refuses if the page navigates or closes, which leaves no reply.
    const running = runScript(tab, top, script, { characters: maxLength, ms: timeoutMs }).catch(
      ignoreBrowserError,
    );
    const reply = await withTimeout(
      timeoutMs + GRACE_MS,
      Promise.race([running, interrupted]),
      () => late,
    );
    if (reply !== late && !signal.aborted) return reply;
    throw new BridgeError(
      signal.aborted ? (signal.reason as BridgeError).code : "outcome_unknown",
      `The script ${signal.aborted ? "was called off" : `did not finish within ${timeoutMs} ms`}, and may still be running. Observe before you try again.`,
    );
  } finally {
    tab.dialogs.endStep();
  }
}

function parseReply(reply: unknown): Record<string, unknown> {
  const parsed = typeof reply === "string" && reply.length <= MAX_REPLY_LENGTH && parseJson(reply);
  if (isObject(parsed)) return parsed;
  throw new BridgeError(
    "outcome_unknown",
    "The script may have run, but gave no answer: the page navigated, closed or interfered. Observe before you try again.",
  );
}

function dataOf(reply: Record<string, unknown>, header: object, maxTokens: number) {
  if (reply.refused) throw reply.refused === "origin" ? originChanged() : evalForbidden();
  if (reply.overran) {
    const message =
      "The script ran out of time, and was ended midway. Observe before you try again.";
    throw new BridgeError("outcome_unknown", message);
  }
  if (!("value" in reply)) {
    const text = reply.unparsed ? `Nothing ran. ${reply.unparsed}` : `It threw: ${reply.thrown}`;
    const message = clipToTokens(text.toWellFormed(), maxTokens - ERROR_OVERHEAD_TOKENS);
    throw new BridgeError("script_error", message, { untrusted: true });
  }
  const data = (value: unknown, isCut: boolean) => ({
    ...header,
    value,
    ...((isCut || !!reply.isCut) && { truncated: true }),
  });
  const { value, isCut } = fitValue(
    reply.value,
    maxTokens * CHARACTERS_PER_TOKEN,
    (start, isCut) => resultCost(data(start, isCut)) <= maxTokens,
  );
  return data(value, isCut);
}

function evalForbidden(): BridgeError {
  const remedy =
    platform.kind === "firefox"
      ? "The person can turn on user scripts for BrowserBridge in about:addons, under Permissions."
      : "Use observe and act.";
  return new BridgeError(
    "unsupported_action",
    `This page's Content Security Policy forbids eval, so the script did not run. ${remedy}`,
  );
}
