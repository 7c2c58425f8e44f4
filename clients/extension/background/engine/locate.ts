// The engine is what steps are made of: finding a target, sending input, and waiting for the page
// to settle. This file finds a step's target and retries while the page gets ready. It also makes
// every check that must pass before input is sent to the target.

import { BridgeError } from "../../protocol/errors.ts";
import type { ErrorCode, Step } from "../../protocol/generated.ts";
import { sleep } from "../lib/time.ts";
import { clip } from "../privacy/clip.ts";
import type { Access } from "../state/request-state.ts";
import { assertPageAsSeen } from "../tab/seen-page.ts";
import type { Preference } from "../view/candidates.ts";
import { describeBriefly } from "../view/describe.ts";
import { Match, matcherFor } from "../view/match.ts";
import { ownTexts, type TreeNode } from "../view/nodes.ts";
import { isRef } from "../view/refs.ts";
import { widerAnchor } from "../view/within.ts";
import type { Batch } from "./batch/batch.ts";
import { assertApproved } from "./consent/approval.ts";
import { assertTextStaysOnSite } from "./consent/crossings.ts";
import { recordTarget } from "./history/recorder.ts";
import { isPageIdle } from "./idle-page.ts";
import { recordElement } from "./receipt/recorder.ts";
import { admitSecret } from "./targets/flow-secrets.ts";
import { assertKeepsSecrets } from "./targets/mask-guard.ts";
import { type Locator, type Target, targetFor, wordingOf } from "./targets/targets.ts";

const CLICKS = /^(click|double_click|right_click)$/;
const MIN_WAIT_MS = 200;
const NOTHING_UNDER_WAY = "Nothing was under way in the page. To wait longer, set timeoutMs.";
const RETRYABLE: ErrorCode[] = [
  "target_not_found",
  "target_obscured",
  "target_disabled",
  "stale_ref",
];

/** The target came from a cached tree, and the page has changed since. Nothing was touched. */
export class TreeOutdated extends BridgeError {
  constructor() {
    super("stale_ref", "The page has changed. Observe again.");
  }
}

/** A target. With `treeVersion`, the page has yet to confirm the tree that it was found in. */
export type Located = Target & { treeVersion?: number };

/** Tries again while the page may still be getting ready, but never once input was sent. */
export async function withRetry<T>(
  batch: Batch,
  locator: Locator,
  attempt: (isFirst: boolean) => Promise<T>,
): Promise<T> {
  const began = Date.now();
  const end = began + batch.targetTimeoutMs;
  const sentBefore = batch.stepSent;
  let wasStale = false;
  for (let pause = 15; ; pause = Math.min(pause * 2, 200)) {
    batch.stepSent = false;
    const matchedBefore = batch.matched.size;
    try {
      return await attempt(pause === 15);
    } catch (error) {
      if (error instanceof TreeOutdated && pause === 15 && !batch.stepSent) {
        for (const match of [...batch.matched].slice(matchedBefore)) batch.matched.delete(match);
        continue;
      }
      const code = error instanceof BridgeError ? error.code : "internal_error";
      // An element that was redrawn since the look may have an heir, which the next look finds.
      const isGone = code === "target_not_found" || (code === "stale_ref" && wasStale);
      wasStale = code === "stale_ref";
      const isFinal = !RETRYABLE.includes(code) || (!!locator.ref && isGone);
      if (isFinal || batch.stepSent || Date.now() + pause > end) throw error;
      const mayGiveUp = code === "target_not_found" && Date.now() - began > MIN_WAIT_MS;
      if (mayGiveUp && !isPatient(batch.step) && (await isPageIdle(batch)))
        throw new BridgeError(code, `${(error as BridgeError).message} ${NOTHING_UNDER_WAY}`);
    } finally {
      batch.stepSent ||= sentBefore;
    }
    await sleep(pause);
    batch.assertRunning();
  }
}

function isPatient({ action, timeoutMs }: Step): boolean {
  return timeoutMs !== undefined || action === "wait" || action === "expect";
}

/**
 * With `reuse`, the last tree serves if the DOM has stood still. With `cached`, the page is not even
 * asked that: the caller has it confirm `treeVersion`, and otherwise throws `TreeOutdated`.
 */
export async function locate(
  batch: Batch,
  locator: Locator,
  prefers: Preference,
  access: Access,
  reuse: boolean | "cached" = false,
): Promise<Located> {
  // An approval or a secret must never be judged by a tree that may be out of date.
  const mayAssume = reuse === "cached" && !batch.approval && batch.step.secretOrigin === undefined;
  const earlier = new Set(batch.tab.openFrames().map(({ tree }) => tree));
  let snapshot = await batch.snapshot(mayAssume ? "cached" : reuse ? "shape" : "values");
  if (access === "act" && batch.userPriority.isPaused) {
    await batch.userPriority.beforeStep();
    snapshot = await batch.snapshot("shape");
  }
  const { treeVersion } = snapshot;
  try {
    // A click finds the words within its target as it is prepared, which spares a request.
    const isClick = access === "act" && CLICKS.test(batch.step.action);
    const target = await targetFor(snapshot, locator, prefers, !isClick);
    // A style rule can change what an element says, and leave the DOM as it is.
    const mayBeRestyled = reuse && treeVersion === undefined && earlier.has(target.frame.tree);
    if (access === "act" && mayBeRestyled && !(await target.frame.call("readsAsBefore", target.id)))
      return await locate(batch, locator, prefers, access);
    // A snapshot holds only what may be read.
    if (access === "act") await assertMayAct(batch, locator, target);
    recordTarget(batch, snapshot, locator, prefers, target);
    if (access === "act") recordElement(batch, snapshot, locator, target);
    return { ...target, treeVersion };
  } catch (error) {
    if (treeVersion === undefined || !(error instanceof BridgeError)) throw error;
    return locate(batch, locator, prefers, access);
  }
}

async function assertMayAct(batch: Batch, locator: Locator, target: Target): Promise<void> {
  await assertApproved(batch, locator, target);
  if (isLooseMatch(locator, target.node)) batch.matched.add(describeBriefly(target.node));
  const row = locator.within && !isRef(locator.within) && widerAnchor(locator.within, target.node);
  if (row) batch.matched.add(`within "${clip(row, 60)}"`);
  // The page may have been replaced while the step waited for its target.
  if (!locator.ref) await assertPageAsSeen(batch, batch.tab);
  assertKeepsSecrets(batch.step, target);
  await assertTextStaysOnSite(batch, locator, target);
  if (batch.step.secretOrigin !== undefined) await admitSecret(batch.step, target);
}

/** The agent should hear that "Remove" turned out to be "Remove (3)". */
function isLooseMatch(locator: Locator, node: TreeNode): boolean {
  const wording = wordingOf(locator);
  if (!wording || !node.control) return false;
  const match = matcherFor(wording);
  return [node.name, node.placeholder, ...ownTexts(node)].every((own) => match(own) < Match.exact);
}
