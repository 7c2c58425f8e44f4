// scroll: a pane in a direction, or to a target, which may first have to be drawn.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { Pane, TO_THE_END } from "../engine/pane.ts";
import { seek } from "../engine/seek.ts";
import { beginObserving, settle } from "../engine/settle.ts";
import { hasTarget, type Target, wordingOf } from "../engine/targets/targets.ts";
import { ignoring } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";
import { clip } from "../privacy/clip.ts";
import type { Frame } from "../tab/frame.ts";
import { findAll } from "../view/nodes.ts";
import { isRef } from "../view/refs.ts";

const MAX_TRIES = 3;
const WHEEL_TO_END_TIMEOUT_MS = 20_000;

export async function scroll(batch: Batch, step: Step): Promise<void> {
  if (step.direction) return scrollPane(batch, step, step.direction);
  // A virtual list may draw its rows anew just as one is found, or as that comes into view.
  for (let tries = 1; ; tries++) {
    try {
      return await bringIntoView(batch, step);
    } catch (error) {
      if (step.ref || tries === MAX_TRIES) throw error;
      ignoring("stale_ref")(error);
    }
  }
}

async function bringIntoView(batch: Batch, step: Step): Promise<void> {
  const { frame, id } = await drawnTarget(batch, step);
  const baseline = await beginObserving(batch.tab);
  batch.markSent();
  batch.scrolled = true;
  await frame.call("scrollIntoView", id);
  await settle(batch, baseline, "value");
}

function awaitTarget(batch: Batch, step: Step): Promise<Target> {
  return withRetry(batch, step, (isFirst) => locate(batch, step, "content", "read", isFirst));
}

async function scrollPane(batch: Batch, step: Step, direction: string): Promise<void> {
  const target = hasTarget(step) ? await awaitTarget(batch, step) : undefined;
  const frame = target?.frame ?? ((await batch.snapshot("shape")).frames[0] as Frame);
  const axis = /left|right/.test(direction) ? "x" : "y";
  const pane = await Pane.open(batch, frame, await frame.call("paneFor", target?.id ?? null, axis));
  const sign = /up|left|top/.test(direction) ? -1 : 1;
  const goesToEnd = /top|bottom/.test(direction);
  const baseline = await beginObserving(batch.tab);
  batch.scrolled = true;
  const distance = () => sign * (goesToEnd ? TO_THE_END : pane.pageSize);
  const hasMoved = await pane.turn(distance());
  let turns = 1;
  for (; turns < (step.repeat ?? 1); turns++) {
    if (!(await pane.advance(distance()))) break;
  }
  if (goesToEnd && pane.isWheelDriven) await wheelToEnd(pane, distance());
  if (!hasMoved && turns === 1) batch.noEffect.add(batch.index);
  else if (turns < (step.repeat ?? 1)) batch.matched.add(`the end came after ${turns} scrolls`);
  await settle(batch, baseline, "value");
}

async function wheelToEnd(pane: Pane, distance: number): Promise<void> {
  const end = Date.now() + WHEEL_TO_END_TIMEOUT_MS;
  while (await pane.turn(distance)) {
    if (Date.now() > end)
      throw new BridgeError(
        "outcome_unknown",
        `This pane moves only by the wheel, and showed no end in ${WHEEL_TO_END_TIMEOUT_MS / 1000} s.`,
      );
  }
}

async function drawnTarget(batch: Batch, step: Step): Promise<Target> {
  const wording = wordingOf(step);
  if (!wording) return awaitTarget(batch, step);
  const look = () =>
    locate(batch, step, "content", "read", true).catch(ignoring("target_not_found"));
  const present = await look();
  if (present) return present;
  const around = await paneNamed(batch, step.within);
  const end = Date.now() + batch.targetTimeoutMs;
  const { found, account } = await seek(batch, look, { around, wording });
  if (found) return found;
  // It may yet come by itself, as any step's target may.
  const late = await poll(end - Date.now(), () => {
    batch.assertRunning();
    return look();
  });
  if (late) return late;
  if (!account) return locate(batch, step, "content", "read");
  throw new BridgeError("target_not_found", `Nothing matches "${clip(wording, 60)}". ${account}`);
}

/** `within` may name the pane, or else a row that is not drawn either. */
async function paneNamed(batch: Batch, within: string | undefined): Promise<Target | undefined> {
  if (!within) return undefined;
  const locator = isRef(within) ? { ref: within } : { text: within };
  const target = await locate(batch, locator, "content", "read", true).catch(
    ignoring("target_not_found", "ambiguous_target"),
  );
  return target && findAll(target.node, ({ item }) => item).length > 1 ? target : undefined;
}
