// The person decides before an agent leaves, reloads or closes a page that holds their unsent
// input, or a tab of theirs in which the agent may not act.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import { ROUTE_EVENTS } from "../../protocol/page-events.ts";
import type { LeaveKind } from "../../protocol/prompts.ts";
import { may, originOf } from "../permissions/access.ts";
import { mayPrompt } from "../permissions/prompts.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { type Frame, ignoreFrameGone } from "../tab/frame.ts";
import { isOwnTab } from "../tab/own-tabs.ts";
import { routeShim } from "../tab/shims/route-shim.ts";
import { NO_INPUT, type UnsentInput, unsentInputOf } from "../tab/unsent-input.ts";
import type { Batch } from "./batch/batch.ts";
import { ApprovalVoided, askAboutPage } from "./consent/ask-user.ts";
import { locate, withRetry } from "./locate.ts";
import { beginObserving, settle } from "./settle.ts";
import { hasTarget } from "./targets/targets.ts";

/** For a step whose purpose is to take the page away. `go` may run a second time. */
export async function leavePage(
  batch: Batch,
  way: LeaveKind,
  go: () => Promise<void>,
  { isAgentsPage = false } = {},
): Promise<void> {
  const { tab, agent } = batch;
  const info = await tab.info();
  const origin = originOf(info.url);
  const mayLeave =
    !origin || isAgentsPage || (await may(agent, "act", origin)) || (await isOwnTab(agent, info));
  const unsent = await unsentInputOf(tab, agent);
  if (!unsent.hasInput && mayLeave) {
    if (!unsent.isUsed) return go();
    // The page may know of work that no field shows. If it asks to stay, it asks the person.
    const { stays } = tab.dialogs;
    tab.dialogs.mayLeave = false;
    try {
      return await go();
    } catch (error) {
      if (tab.dialogs.stays === stays) throw error;
      batch.stepSent = false;
    }
  }
  await askToLeave(batch, way, { ...unsent, hasInput: unsent.hasInput || mayLeave });
  return go();
}

/** For a step in the page, which may take it away by a link, a form or a script. */
export async function withLeaveGuard(
  batch: Batch,
  step: Step,
  top: Frame,
  run: () => Promise<void>,
): Promise<void> {
  const { tab } = batch;
  const unsent = await cachedUnsentInput(batch, top);
  if (unsent.isUsed) tab.dialogs.mayLeave = false;
  if (!unsent.hasInput) return run();
  const guarded = [...new Set([top, ...unsent.holders])];
  const isInFrame = !unsent.holders.includes(top) || unsent.holders.length > 1;
  if (await followsLink(batch, step, guarded, isInFrame)) {
    await askToLeave(batch, "leave", unsent);
    return run();
  }
  await Promise.all(guarded.map((frame) => frame.injectShim(routeShim, ROUTE_EVENTS)));
  await Promise.all(guarded.map((at) => at.call("guardUnsentInput", at === top && isInFrame)));
  let isHeld = false;
  tab.onDepartureHeld = () => (isHeld = true);
  try {
    await run();
  } finally {
    tab.onDepartureHeld = undefined;
    for (const frame of guarded) frame.notify("stopGuardingSoon");
  }
  if (!isHeld) return;
  const baseline = await beginObserving(tab);
  const outcome = "The step ran, and only the change of page was stopped. Do not repeat it.";
  await askToLeave(batch, "leave", unsent, outcome);
  batch.noEffect.delete(batch.index);
  await settle(batch, baseline, "change");
}

/** Most pages have never had any input, or none of the person's since the last step. */
async function cachedUnsentInput(batch: Batch, top: Frame): Promise<UnsentInput> {
  const { lastAt } = batch.tab.userInput;
  const known = top.emptyCheck;
  if (known?.lastAt === lastAt) return { ...NO_INPUT, isUsed: known.isUsed };
  const unsent = (await top.call("hasBeenActive"))
    ? await unsentInputOf(batch.tab, batch.agent)
    : NO_INPUT;
  if (!unsent.hasInput) top.emptyCheck = { lastAt, isUsed: unsent.isUsed };
  return unsent;
}

/** An app that follows a link by script replaces its content with no navigation to hold. */
async function followsLink(
  batch: Batch,
  step: Step,
  guarded: Frame[],
  isInFrame: boolean,
): Promise<boolean> {
  if (!/^(click|double_click)$/.test(step.action) && step.key !== "Enter") return false;
  // With a key held, a link leaves this page where it is.
  if (step.modifiers?.length) return false;
  const { frame, id } = hasTarget(step)
    ? await withRetry(batch, step, () => locate(batch, step, "control", "read"))
    : { frame: guarded[0] as Frame, id: null };
  const target = await frame.call("linkTarget", id);
  if (target === "self") return guarded.includes(frame);
  return target === "top" || (target === "frame" && isInFrame);
}

async function askToLeave(
  batch: Batch,
  way: LeaveKind,
  { hasInput, holders }: UnsentInput,
  outcome = "This step did not run. Use open_tab instead.",
): Promise<void> {
  const { tab, agent } = batch;
  const { url, title = "" } = await tab.info();
  const reason = hasInput
    ? `Tab ${tabNumberOf(tab.id)} may hold the person's unsent input`
    : `Tab ${tabNumberOf(tab.id)} is the person's, on a site where you may not act`;
  const refusal = (why: string) => `${reason}, and ${why}. ${outcome}`;
  if (!(await mayPrompt()))
    throw new BridgeError("permission_denied", refusal("nobody can be asked"));
  // A dialog that opens meanwhile is the person's.
  const { answer } = tab.dialogs;
  tab.dialogs.answer = undefined;
  const origin = originOf(url) ?? "";
  try {
    await askAboutPage(batch, { kind: "leave", agent, origin, way, title, hasInput }, tab.id);
  } catch (error) {
    if (error instanceof ApprovalVoided || (error as BridgeError).code !== "approval_denied")
      throw error;
    throw new BridgeError("approval_denied", refusal("they did not agree to lose the page"));
  }
  Object.assign(tab.dialogs, { answer, mayLeave: true });
  const frames = new Set([...holders, ...tab.openFrames()]);
  await Promise.all([...frames].map((frame) => frame.call("allowLeaving").catch(ignoreFrameGone)));
}
