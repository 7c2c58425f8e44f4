// Runs a batch: step by step, each under its grant, up to the first failure.

import { BridgeError, toErrorBody } from "../../protocol/errors.ts";
import type { ErrorBody, PerformAction, Step } from "../../protocol/generated.ts";
import { levelOf } from "../../protocol/step-rules.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { FocusGuard } from "../engine/batch/focus-guard.ts";
import { assertStepStaysOnSite } from "../engine/consent/crossings.ts";
import { drawCell } from "../engine/draw-cell.ts";
import { verifyValues } from "../engine/field-values.ts";
import {
  beginStepRecord,
  commitStepRecord,
  recordMessages,
  type Said,
} from "../engine/history/recorder.ts";
import { parseKey } from "../engine/input/keys.ts";
import { withKeptValues } from "../engine/kept-values.ts";
import { withLeaveGuard } from "../engine/leave-guard.ts";
import { serveTabRequests } from "../engine/navigation/background-tabs.ts";
import { guardTab } from "../engine/navigation/guards.ts";
import { withVisits } from "../engine/navigation/visits.ts";
import { unlessAbsent, wasSkipped } from "../engine/optional.ts";
import { beginReceipt, endReceipt } from "../engine/receipt/recorder.ts";
import { awaitPendingWork, baselineOf } from "../engine/settle.ts";
import { assertNoMask } from "../engine/targets/mask-guard.ts";
import { offerUndo } from "../engine/undo-offers.ts";
import { holdsWrites } from "../engine/writes/guard.ts";
import { blockAfterDryRun } from "../engine/writes/guards.ts";
import { beginEvidence, recordStep } from "../evidence/index.ts";
import { assertGranted, may, originOf } from "../permissions/access.ts";
import { setCurrentTab } from "../state/conversations.ts";
import { requestStateOf } from "../state/request-state.ts";
import { STEP_ACTIONS } from "../steps/index.ts";
import { assertFitsSandbox } from "../steps/sandbox.ts";
import { assertCanEmulate } from "../steps/viewport.ts";
import type { Frame } from "../tab/frame.ts";
import { assertPageAsSeen, isPageAsSeen } from "../tab/seen-page.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { type Outcome, outcomeOf, withSecretsHidden } from "./outcome.ts";
import { describeLater } from "./preview.ts";
import { enterTabOfStep, isViewportOfNewTab } from "./step-tab.ts";
import { withApproval } from "./with-approval.ts";

// A timer that outlasted a dry run would write for real under the agent's next step.
const DRY_RUN_WAIT_MS = 20_000;
// There, a later write is held all the same.
const SANDBOX_WAIT_MS = 2500;

/** What the schema cannot check, before any step runs. */
export function validateSteps(steps: Step[]): void {
  for (const [index, step] of steps.entries()) {
    try {
      if (step.key !== undefined) parseKey(step.key);
      if (step.action === "viewport") assertCanEmulate(step);
      assertNoMask(step);
    } catch (error) {
      const { code, message } = error as BridgeError;
      throw new BridgeError(code, `Step ${index}: ${message}`, { step: index });
    }
  }
}

export async function runSteps(batch: Batch, request: PerformAction): Promise<Outcome> {
  let error: ErrorBody | undefined;
  if (request.dryRun) batch.dryRun = { writes: [], omitted: 0, isOver: false };
  batch.sandbox = request.sandbox;
  try {
    for (const index of batch.steps.keys()) {
      batch.index = index;
      batch.stepSent = false;
      if (await isViewportOfNewTab(batch, request.tabId)) {
        batch.viewportOfNewTab = batch.step;
        await beginStepRecord(batch);
        await commitStepRecord(batch);
        continue;
      }
      await enterTabOfStep(batch, request.tabId);
      batch.assertRunning();
      if (batch.step.action !== "open_tab") assertFitsSandbox(batch);
      await runRecorded(batch, batch.step);
    }
    const waitMs = batch.sandbox ? SANDBOX_WAIT_MS : batch.dryRun && DRY_RUN_WAIT_MS;
    if (waitMs && batch.currentTab) await awaitPendingWork(batch, waitMs);
  } catch (thrown) {
    const cause = batch.userPriority.explain(toErrorBody(thrown));
    error = { step: batch.index, ...classifyInterruption(batch, cause) };
  }
  try {
    await batch.userPriority.end();
    // Here too, since the idempotency store and `get_run` keep it.
    const outcome = withSecretsHidden(await outcomeOf(batch, error, request));
    if (batch.dryRun && !batch.sandbox) await blockAfterDryRun(batch);
    if (outcome.ok) recordMessages(batch, outcome.data?.effects as Said | undefined);
    return outcome;
  } finally {
    for (const { viewport } of request.resetsViewport ? batch.visited : [])
      if (viewport.isSetBy(batch.agent)) await viewport.reset(batch.agent);
    batch.leaveTab();
  }
}

async function runRecorded(batch: Batch, step: Step): Promise<void> {
  const record = (outcome: string, message?: string) =>
    batch.currentTab && recordStep(batch.currentTab, batch.agent, step, outcome, message);
  await beginStepRecord(batch);
  beginReceipt(batch);
  try {
    await withApproval(batch, (rest) => withVisits(batch, () => runStep(batch, rest)));
  } catch (error) {
    const { code, message } = toErrorBody(error);
    record(code, message);
    endReceipt(batch, classifyInterruption(batch, { code, message }).code);
    throw error;
  }
  const outcome = batch.noEffect.has(batch.index) ? "no_effect" : "ok";
  if (!wasSkipped(batch)) record(outcome);
  endReceipt(batch, wasSkipped(batch) ? "skipped" : outcome);
  offerUndo(batch);
  await commitStepRecord(batch);
}

/** `timeout` promises that nothing changed, and a caller may repeat the whole call on it. */
function classifyInterruption(batch: Batch, error: ErrorBody): ErrorBody {
  // A write that was not sent has told what came of it.
  if (error.request) return error;
  if (batch.stepSent && /^(timeout|internal_error|aborted|stopped_by_user)$/.test(error.code)) {
    const isAskedFor = error.code === "aborted" || error.code === "stopped_by_user";
    const message = "This step was cut short after it had begun. Observe before you try again.";
    return { code: isAskedFor ? error.code : "outcome_unknown", message };
  }
  if (batch.ran && error.code === "timeout") {
    const message =
      "The page or the browser stopped answering, so this step did not run. The steps before it ran.";
    return { code: "aborted", message };
  }
  return error;
}

async function runStep(batch: Batch, step: Step): Promise<void> {
  const { run, onTab } = STEP_ACTIONS[step.action];
  requestStateOf(batch.agent).cannotHold = undefined;
  describeLater(batch, step);
  await assertStepStaysOnSite(batch, step);
  if (step.action === "open_tab") return run(batch, step).finally(() => endStep(batch));
  const { tab, agent } = batch;
  serveTabRequests(tab);
  const need = levelOf(step);
  const actsInPage = need === "act" && !onTab;
  // A step that leaves a hung, frozen or crashed page must not wait for it.
  if (onTab && need === "act") await tab.health.check(agent);
  if (tab.dialogs.isOpen && step.dialog) {
    await assertGranted(agent, "act", originOf((await tab.info()).url) ?? "this page");
    if (await holdsWrites(batch, (await tab.info()).url)) await guardTab(batch);
    batch.markSent();
    await tab.dialogs.close(step);
  }
  if (!/^(close_tab|focus_tab|handoff)$/.test(step.action)) tab.dialogs.assertNoneOpen();
  let mayAct = need === "act";
  let top: Frame | undefined;
  if (!onTab) {
    // Before the person is asked about a step on the wrong page.
    if (need === "act") await (step.ref ? isPageAsSeen : assertPageAsSeen)(batch, tab);
    top = await retryAcrossNavigation(() => tab.enter(batch, need));
    batch.showWork();
    mayAct = await may(agent, "act", top.origin);
    if (mayAct) await tab.debugger.attach();
  } else if (!mayAct) {
    mayAct = await may(agent, "act", originOf((await tab.info()).url));
  }
  await batch.userPriority.beforeStep();
  // Before a target is looked for in the other agent's layout.
  if (actsInPage) await tab.viewport.yieldTo(agent);
  if (top) await tab.viewport.zoomOut(top);
  await beginEvidence(tab, agent, step);
  const scrolls = step.action === "scroll" || (step.action === "read" && step.all);
  if (actsInPage || (scrolls && mayAct && (await holdsWrites(batch, top?.origin))))
    await guardTab(batch);
  // With a right to read only, a dialog is not the agent's to answer.
  if (mayAct) tab.dialogs.answer = step;
  const bringsForward = step.action === "focus_tab" || step.action === "handoff";
  if (bringsForward) tab.traffic.onTabOpened = undefined;
  const guard = need === "act" && !bringsForward ? await FocusGuard.begin(tab) : undefined;
  batch.focusGuard = guard;
  if (guard) {
    tab.traffic.onTabOpened = (tabId) => guard.returnFrom(tab, tabId);
    tab.dialogs.onAskedToStay = () => guard.returnFrom(tab, tab.id);
  }
  if (actsInPage) tab.dialogs.interceptFilePicker(true);
  // A step on the tab may take the page away without a request that deferred calls could go with.
  if (onTab) for (const frame of tab.openFrames()) frame.flush();
  try {
    const go = () => withKeptValues(batch, () => run(batch, step));
    // A `read` that turns pages guards each of its clicks.
    const mayLeave = need === "act" && !step.next;
    const guarded = () => (top && mayLeave ? withLeaveGuard(batch, step, top, go) : go());
    // `fill` does these for each of its fields.
    if (!step.fields) await drawCell(batch, step);
    await (step.fields ? guarded() : unlessAbsent(batch, step, guarded));
    if (wasSkipped(batch)) await verifyEarlierValues(batch);
    if (batch.currentTab) setCurrentTab(agent, tab.id);
  } finally {
    endStep(batch);
    await guard?.returning;
  }
}

/** The step before may have left the last check of its value to this one. */
async function verifyEarlierValues(batch: Batch): Promise<void> {
  if (batch.expectations.length) await verifyValues(batch, baselineOf(batch.tab));
}

function endStep({ currentTab: tab }: Batch): void {
  tab?.dialogs.endStep();
  tab?.dialogs.interceptFilePicker(false);
  for (const frame of tab?.openFrames() ?? []) void frame.defer("endStep");
}
