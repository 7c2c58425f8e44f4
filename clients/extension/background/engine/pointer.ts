// Moves the pointer onto a target, and clicks it.

import { allInOrder, poll, sleep } from "../lib/time.ts";
import { type Frame, ignoreFrameGone } from "../tab/frame.ts";
import type { Batch } from "./batch/batch.ts";
import { inputFor, sendGesture } from "./input/input.ts";
import { type Baseline, beginObserving } from "./settle.ts";
import {
  assertEnabled,
  type ClickPoint,
  distance,
  ensureActionable,
  shifted,
} from "./targets/actionability.ts";
import type { Target } from "./targets/targets.ts";

export type ClickKind = "click" | "double_click" | "right_click";

const PROOFS = { click: "click", double_click: "dblclick", right_click: "contextmenu" } as const;
const PAINT_HOLD_TIMEOUT_MS = 2000;
const MAX_POINTER_MOVES = 6;

/** Gives the baseline to settle from. */
export async function clickOn(
  batch: Batch,
  target: Target,
  kind: ClickKind = "click",
): Promise<Baseline> {
  const point = await pointAt(batch, target);
  const watching = beginObserving(batch.tab);
  const button = kind === "right_click" ? "right" : "left";
  const clicking = sendGesture(batch, target, PROOFS[kind], async (input) => {
    await watching;
    let at = point;
    for (const clicks of kind === "double_click" ? [1, 2] : [1]) {
      await input.mouse(at, { type: "down", button, clicks });
      // The press takes the focus from a field, whose error message may push the target away.
      at = await whereNow(target, at);
      await input.mouse(at, { type: "up", button, clicks });
    }
  });
  const [baseline] = await allInOrder(watching, clicking);
  return baseline;
}

/** Moves the pointer onto an enabled target, and after it for as long as that makes it move. */
export async function pointAt(batch: Batch, target: Target): Promise<ClickPoint> {
  target.frame.notify("takePointerMoves");
  let [, point] = await allInOrder(assertEnabled(target), ensureActionable(target));
  for (let move = 0; move < MAX_POINTER_MOVES; move++) {
    const now = await movePointer(batch, point, () => ensureActionable(target));
    if (distance(now.top, point.top) < 1) break;
    point = now;
    await sleep(move * 10);
  }
  return point;
}

/**
 * The browser drops input until a page has painted, and routes it to a frame by where that was
 * last painted. A move is safe to repeat, so this repeats it until the page gets it. Reset the
 * count with `takePointerMoves` first. `look` runs as soon as the move has arrived.
 */
export async function movePointer<T>(
  batch: Batch,
  point: ClickPoint,
  look: () => Promise<T>,
): Promise<T> {
  let seen: T | undefined;
  await poll(batch.timeoutMs, async () => {
    batch.assertRunning();
    await batch.focusGuard?.recheckAfterWait(batch.tab);
    await inputFor(batch, point.frame).mouse(point, { type: "move" });
    const [moves, wasBlank, result] = await allInOrder(
      point.frame.call("takePointerMoves"),
      awaitFirstPaint(batch, point.frame),
      look(),
    );
    seen = wasBlank ? await look() : result;
    return moves;
  });
  return seen as T;
}

// Chromium delays the first paint of a blank page, and meanwhile lets only pointer moves in. See
// test_a_page_with_nothing_to_paint_gets_its_click.
async function awaitFirstPaint({ tab }: Batch, frame: Frame): Promise<boolean> {
  if (!tab.debugger.isAttached || frame.frameId !== 0 || frame.hasAwaitedPaint) return false;
  frame.hasAwaitedPaint = true;
  if (!(await frame.call("isBlank"))) return false;
  await poll(PAINT_HOLD_TIMEOUT_MS, async () => !(await frame.call("isBlank")));
  return true;
}

async function whereNow({ frame, id, at }: Target, point: ClickPoint): Promise<ClickPoint> {
  const moved = !at && (await frame.call("clickPointOf", id).catch(ignoreFrameGone));
  return moved ? shifted(point, moved) : point;
}
