// `optional`: a step, or one of its `fields`, is left out if its target is not on the page.

import { BridgeError } from "../../protocol/errors.ts";
import { ignoring } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";
import { clip } from "../privacy/clip.ts";
import { describeBriefly } from "../view/describe.ts";
import type { Batch } from "./batch/batch.ts";
import {
  type Locator,
  matchesIn,
  nearMatches,
  preferenceOf,
  wordingOf,
} from "./targets/targets.ts";

interface Skip {
  step: number;
  field?: string;
  /** A control whose name holds the words, in case the agent shortened it. */
  similar?: string;
}

// A page draws what it has just loaded within this time.
const IDLE_MS = 250;
const MAX_FIELD_LENGTH = 40;
// These look for their target in ways of their own, by waiting or by scrolling.
const SEEKS = /^(wait|scroll)$/;
const NOT_FOUND = /^(target_not_found|stale_ref|expectation_failed)$/;

const skips = new WeakMap<Batch, Skip[]>();

/** The `skipped` effect. */
export function skippedIn(batch: Batch): { skipped?: Skip[] } {
  const skipped = skips.get(batch);
  return skipped ? { skipped } : {};
}

export function wasSkipped(batch: Batch): boolean {
  return !!skips.get(batch)?.some(({ step, field }) => step === batch.index && !field);
}

/** Runs `work`, unless the locator is optional and nothing matches it. */
export async function unlessAbsent(
  batch: Batch,
  locator: Locator,
  work: () => Promise<void>,
): Promise<void> {
  // A point always has an element, and a target that should be hidden is rightly absent.
  if (!locator.optional || locator.x !== undefined || locator.state === "hidden") return work();
  const seeks = SEEKS.test(batch.step.action);
  if (!seeks && !(await appears(batch, locator))) return skip(batch, locator);
  const { stepSent } = batch;
  batch.stepSent = false;
  try {
    await work();
  } catch (error) {
    // It may have gone by itself while the step waited for it to stand still.
    const mayBeGone = error instanceof BridgeError && NOT_FOUND.test(error.code);
    if (!mayBeGone || (batch.stepSent && !seeks) || (await isPresent(batch, locator))) throw error;
    await skip(batch, locator);
  } finally {
    batch.stepSent ||= stepSent;
  }
}

/** Waits for the step's own `timeoutMs`, or else only while the page is at work. */
async function appears(batch: Batch, locator: Locator): Promise<boolean> {
  let busyAt = Date.now();
  const verdict = await poll(batch.targetTimeoutMs, async () => {
    batch.assertRunning();
    if (batch.step.timeoutMs !== undefined || isAtWork(batch)) busyAt = Date.now();
    const isIdle = Date.now() - busyAt > IDLE_MS;
    return (await isPresent(batch, locator)) ? "present" : isIdle && "absent";
  });
  return verdict === "present";
}

function isAtWork({ tab: { traffic, activity }, agent }: Batch): boolean {
  activity.claimRequests();
  return !!traffic.loading || activity.work.pending(agent.id).length > 0;
}

async function isPresent(batch: Batch, locator: Locator): Promise<boolean> {
  const snapshot = await batch.snapshot();
  const prefers = preferenceOf(batch.step);
  const matches = (await matchesIn(snapshot, locator, prefers).catch(ignoring("stale_ref"))) ?? [];
  const isClaim = /^(wait|expect)$/.test(batch.step.action);
  return matches.filter(({ unseen }) => !(isClaim && unseen)).length > (locator.nth ?? 0);
}

async function skip(batch: Batch, locator: Locator): Promise<void> {
  const wording = wordingOf(locator);
  const near = wording && nearMatches(await batch.snapshot("shape"), locator, "control");
  const similar = near && (await near.catch(ignoring("stale_ref")))?.find((node) => node.control);
  const entry: Skip = {
    step: batch.index,
    ...(batch.step.fields && { field: clip(wording ?? locator.ref ?? "", MAX_FIELD_LENGTH) }),
    ...(similar && locator.nth === undefined && { similar: describeBriefly(similar) }),
  };
  skips.set(batch, [...(skips.get(batch) ?? []), entry]);
}
