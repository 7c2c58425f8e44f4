// Moves the pointer onto a target, and clicks it. One request prepares the click, and the page
// pushes the rest. More are needed only for a target that moves, is covered or lies in a frame.

import type { HitTest } from "../../content/input/hit-test.ts";
import type { Proof } from "../../content/input/receipt.ts";
import { allInOrder, poll, sleep } from "../lib/time.ts";
import { type Frame, ignoreFrameGone, ignorePageError } from "../tab/frame.ts";
import { nodeById } from "../tab/snapshot.ts";
import { describeBriefly } from "../view/describe.ts";
import type { Batch } from "./batch/batch.ts";
import { type GestureInput, inputFor } from "./input/devices.ts";
import { PUSH_TIMEOUT_MS, SecondClickHeld, sendGesture } from "./input/input.ts";
import { modifiersOf } from "./input/keys.ts";
import { type Located, TreeOutdated } from "./locate.ts";
import { type Baseline, baselineOf, beginObserving, settle } from "./settle.ts";
import {
  awaitStandstill,
  type ClickPoint,
  coverOf,
  disabledError,
  distance,
  shifted,
} from "./targets/actionability.ts";
import { elementError, type Target } from "./targets/targets.ts";

export type ClickKind = "click" | "double_click" | "right_click";

const PROOFS = { click: "click", double_click: "dblclick", right_click: "contextmenu" } as const;
const PAINT_HOLD_TIMEOUT_MS = 2000;
const MAX_POINTER_MOVES = 6;
const LOST_MOVE_TIMEOUT_MS = 30;

/** Gives the baseline to settle from. `after` is the caller's own preparation, begun in this tick. */
export async function clickOn(
  batch: Batch,
  target: Located,
  kind: ClickKind = "click",
  after?: Promise<unknown>,
): Promise<Baseline> {
  const { tab, userPriority } = batch;
  // The person was asked something in the middle of the step.
  if (userPriority.isPaused) await Promise.all([after, userPriority.beforeStep()]);
  const proof = PROOFS[kind];
  const pointing = pointAt(batch, target, proof);
  // What the caller found must not be lost to a failure that only leads to another try.
  const ready = allInOrder(Promise.resolve(after), pointing, beginObserving(tab, target.frame));
  const button = kind === "right_click" ? "right" : "left";
  const modifiers = modifiersOf(batch.step);
  let baseline = baselineOf(tab);
  const press = async (input: GestureInput) => {
    let at = await pointing;
    // What the scrolling and the hovering set off is no effect of the click.
    baseline = baselineOf(tab);
    for (const clicks of kind === "double_click" ? [1, 2] : [1]) {
      target.frame.pointer.press = undefined;
      await input.mouse(at, { type: "down", button, clicks, modifiers });
      // The press takes the focus from a field, whose error message may push the target away.
      if (!input.isTap && !target.at) at = await whereAfterPress(target, at);
      await input.mouse(at, { type: "up", button, clicks, modifiers });
    }
  };
  try {
    await sendGesture(batch, target, proof, press, { after: ready, isArmed: true });
  } catch (error) {
    if (!(error instanceof SecondClickHeld)) throw error;
    await settle(batch, baseline, "change");
    throw await explainSingleClick(batch, target, error.cover);
  }
  return baseline;
}

/** Moves the pointer onto an enabled target, and after it for as long as that makes it move. */
export async function pointAt(batch: Batch, target: Located, proof?: Proof): Promise<ClickPoint> {
  const { frame, at } = target;
  let { treeVersion } = target;
  const prepare = () =>
    awaitStandstill(target, async function hitTest(): Promise<HitTest> {
      const plan = { proof, at: at?.local, words: target.words, treeVersion };
      treeVersion = undefined;
      const prepared = await frame.call("prepareClick", target.id, plan);
      frame.changesByItself ||= prepared === "outdated";
      if (prepared === "outdated") throw new TreeOutdated();
      if (prepared === "disabled") throw disabledError(target.node);
      [target.id, target.words] = [prepared.id, undefined];
      return prepared.isBlank && (await awaitFirstPaint(batch, frame)) ? hitTest() : prepared.hit;
    });
  const end = Date.now() + batch.timeoutMs;
  let point = await prepare();
  for (let moves = 0; moves < MAX_POINTER_MOVES && Date.now() < end; ) {
    const report = await movePointer(batch, point);
    const isThere = report?.point && !report.moving && distance(report.point, point.local) < 1;
    // The page around a frame may have shifted, which the frame cannot see.
    if (report && (at || (isThere && !frame.owner))) break;
    const [before, now] = [point, await prepare()];
    point = now;
    if (!frame.pointer.move) continue;
    if (distance(now.top, before.top) < 1) break;
    await sleep(moves++ * 10);
  }
  return point;
}

/**
 * Gives the page's report, if the move arrived. The browser drops input until a page has painted,
 * and routes it to a frame by where that was last painted. A move is safe to repeat.
 */
export async function movePointer(batch: Batch, point: ClickPoint) {
  const { frame } = point;
  batch.assertRunning();
  await batch.focusGuard?.recheckBeforeMove(batch.tab);
  const mayBeLost = !frame.pointer.move || !!frame.owner;
  frame.pointer.move = undefined;
  await inputFor(batch, frame).mouse(point, { type: "move" });
  const timeoutMs = mayBeLost ? LOST_MOVE_TIMEOUT_MS : PUSH_TIMEOUT_MS;
  return frame.awaitPushed(timeoutMs, () => frame.pointer.move);
}

// Chromium delays the first paint of a blank page, and meanwhile lets only pointer moves in. See
// test_a_page_with_nothing_to_paint_gets_its_click.
async function awaitFirstPaint({ tab }: Batch, frame: Frame): Promise<boolean> {
  if (!tab.debugger.isAttached || frame.frameId !== 0 || frame.hasAwaitedPaint) return false;
  frame.hasAwaitedPaint = true;
  await poll(PAINT_HOLD_TIMEOUT_MS, async () => !(await frame.call("isBlank")));
  return true;
}

async function whereAfterPress({ frame, id }: Target, point: ClickPoint): Promise<ClickPoint> {
  const report = await frame.awaitPushed(PUSH_TIMEOUT_MS, () => frame.pointer.press);
  const now = report ? report.point : await frame.call("clickPointOf", id).catch(ignoreFrameGone);
  return now ? shifted(point, now) : point;
}

/** What the first click opened is not yet in the last tree. */
async function explainSingleClick(batch: Batch, { frame, node }: Target, ids: number[]) {
  const snapshot = await batch.snapshot().catch(ignorePageError);
  const current = (node.id !== undefined && nodeById(frame, node.id)) || node;
  const cover = snapshot && coverOf(current, frame, ids);
  const cause = cover ? `put ${describeBriefly(cover)} in its place` : "moved or covered it";
  const rest = `got the first click, which ${cause}, so the second was held back. One click may have been enough.`;
  return elementError("outcome_unknown", node, rest);
}
