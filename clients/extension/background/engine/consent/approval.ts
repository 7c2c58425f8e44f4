// An approval covers the steps and elements that the person was shown. This file ends it as soon as
// a batch goes beyond those.

import { assertGranted } from "../../permissions/access.ts";
import { downgradeOneTimeGrants } from "../../permissions/one-time-grants.ts";
import { type Frame, ignorePageError } from "../../tab/frame.ts";
import { nodeById } from "../../tab/snapshot.ts";
import type { Batch } from "../batch/batch.ts";
import { fingerprintOf, isSameElement, matchesLocator } from "../targets/fingerprint.ts";
import { type Locator, locatorKey, type Target } from "../targets/targets.ts";

/** Call before each step: an approval ends with the steps that were shown, and with its document. */
export async function expireApproval(batch: Batch): Promise<void> {
  const { approval } = batch;
  if (!approval || approval.firstStep === batch.index) return;
  const top = await batch.currentTab?.enter(batch, "read").catch(ignorePageError);
  if (!approval.fingerprints.has(batch.index) || !top || top.key !== approval.documentKey)
    expire(batch);
}

function expire(batch: Batch): void {
  batch.approval = undefined;
  downgradeOneTimeGrants(batch.agent);
}

/** Whether the person approved the present step, and saw that its link leads to this address. */
export function wasShownUrl(batch: Batch, url: string): boolean {
  const fingerprints = batch.approval?.fingerprints.get(batch.index)?.values() ?? [];
  return [...fingerprints].some((fingerprint) => fingerprint?.href === url);
}

/** Call with each target that a step is about to act on. */
export async function assertApproved(
  batch: Batch,
  locator: Locator,
  target: Target,
): Promise<void> {
  const now = fingerprintOf(target);
  batch.targets.set(locatorKey(locator), now);
  const { approval } = batch;
  if (approval) {
    const shown = approval.fingerprints.get(batch.index)?.get(locatorKey(locator));
    if (!(shown ? isSameElement(shown, now) : matchesLocator(locator, now))) expire(batch);
  }
  for (const origin of now.origins) await assertGranted(batch.agent, "act", origin);
}

/** Call with the element that a key without a target is about to go to. */
export async function assertFocusApproved(
  batch: Batch,
  frame: Frame,
  id: number | null,
): Promise<void> {
  const { approval } = batch;
  const node = id === null ? undefined : nodeById(frame, id);
  const now = node && fingerprintOf({ frame, node });
  if (now) batch.targets.set(FOCUSED, now);
  // For the first step, the focus was checked when the person answered.
  if (approval && approval.firstStep !== batch.index) {
    const shown = approval.fingerprints.get(batch.index)?.get(FOCUSED);
    if (!shown || !now || !isSameElement(shown, now)) expire(batch);
  }
  await assertGranted(batch.agent, "act", frame.origin);
}

/** Stands for the locator of a key press that has no target. */
export const FOCUSED = "focused";
