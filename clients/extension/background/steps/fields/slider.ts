// Sliders: range inputs, those made of ARIA, and those that only show a number beside their handle.

import type { Batch } from "../../engine/batch/batch.ts";
import { awaitField, expectValue, fieldNow } from "../../engine/field-values.ts";
import { pressKey } from "../../engine/input/input.ts";
import { parseKey } from "../../engine/input/keys.ts";
import { ensureActionable } from "../../engine/targets/actionability.ts";
import { type Control, elementError, type Target } from "../../engine/targets/targets.ts";
import { recordChange, recordFieldChange } from "../../engine/undo.ts";
import { allInOrder, poll } from "../../lib/time.ts";
import { clip } from "../../privacy/clip.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";

const MAX_KEY_PRESSES = 1000;
const RENDER_TIMEOUT_MS = 250;
// Long strides until one overshoots, then single steps until one does.
const KEYS = [
  ["PageUp", "PageDown"],
  ["ArrowUp", "ArrowDown"],
  ["ArrowRight", "ArrowLeft"],
] as const;

export async function setRange(batch: Batch, target: Control, given: string): Promise<void> {
  const { frame, id, node, field } = target;
  const value = await frame.call("sanitized", id, given);
  if (!given || Number(value) !== Number(given)) {
    const cause = `cannot stand at ${clip(given, 20)}. The nearest is ${value}.`;
    throw elementError("value_not_kept", node, cause);
  }
  const shortOfIt = await frame.call("stepShortOf", id, value);
  batch.markSent();
  recordFieldChange(batch, target, (later, now) => setRange(later, now, field.value));
  if (shortOfIt !== undefined) {
    await frame.call("moveSlider", id, shortOfIt);
    await awaitField(target, (now) => now.value === shortOfIt);
    const key = Number(value) > Number(shortOfIt) ? "ArrowUp" : "ArrowDown";
    await pressKey(batch, { frame, id: null }, parseKey(key));
  }
  const isPressed = shortOfIt === undefined;
  if (isPressed || !(await awaitField(target, (now) => now.value === value))) {
    await allInOrder(
      isPressed ? frame.call("pressSlider", id) : Promise.resolve(),
      frame.call("moveSlider", id, value),
      frame.call("releaseSlider", id, isPressed),
    ).catch(ignoreFrameGone);
  }
  const kept = value === given ? "as given" : "reformatted";
  await expectValue(batch, target, (now) => (now.value === value ? kept : "lost"));
}

/** Steps it with the keyboard, which every slider made of ARIA has to support. */
export async function setSlider(batch: Batch, target: Control, given: string): Promise<void> {
  const { frame, id, field } = target;
  const wanted = numberFor(target, given);
  const { min = wanted, max = wanted } = field.range ?? {};
  if (wanted < min || wanted > max)
    throw elementError("value_not_kept", target.node, `goes from ${min} to ${max}.`);
  await frame.call("focus", id);
  recordFieldChange(batch, target, (later, now) => setSlider(later, now, field.value));
  await stepTo(batch, target, wanted, async () => Number((await fieldNow(target))?.value));
  await expectValue(batch, target, ({ value }) => (Number(value) === wanted ? "as given" : "lost"));
}

/** Its value is the number nearby that follows an arrow key. `target` is its handle. */
export async function setBareSlider(batch: Batch, target: Target, given: string): Promise<void> {
  const { frame, id, node } = target;
  const wanted = numberFor(target, given);
  const unreadable = () =>
    elementError(
      "unsupported_action",
      node,
      "shows no single number that follows its keys. Use drag.",
    );
  const read = () => frame.call("numbersAround", id);
  await ensureActionable(target, true);
  const before = await read();
  if (!before.length) throw unreadable();
  await frame.call("focus", id);
  recordChange(batch);
  // At its upper end, only the second key moves it.
  const [right, left] = KEYS[2];
  for (const key of [right, left]) {
    await pressKey(batch, target, parseKey(key));
    let now = before;
    await poll(RENDER_TIMEOUT_MS, async () => {
      now = await read();
      return now.join() !== before.join();
    });
    const changed = [...now.keys()].filter((index) => !Object.is(now[index], before[index]));
    const [place] = changed;
    if (place === undefined) continue;
    if (now.length !== before.length || changed.some((index) => now[index] !== now[place])) {
      await pressKey(batch, target, parseKey(key === right ? left : right));
      break;
    }
    const reached = await stepTo(batch, target, wanted, async () => (await read())[place] ?? NaN);
    if (reached === wanted) return;
    throw elementError("value_not_kept", node, `cannot stand at ${wanted}. It is at ${reached}.`);
  }
  throw unreadable();
}

function numberFor({ node }: Target, given: string): number {
  if (!given.trim() || Number.isNaN(Number(given)))
    throw elementError("invalid_tool_input", node, "takes a number.");
  return Number(given);
}

/** Gives the value that it reached. */
async function stepTo(batch: Batch, target: Target, wanted: number, read: () => Promise<number>) {
  const end = Date.now() + batch.timeoutMs * 2;
  let now = await read();
  for (const [up, down] of KEYS) {
    const side = Math.sign(wanted - now);
    for (let presses = 0; side && presses < MAX_KEY_PRESSES; presses++) {
      if (Math.sign(wanted - now) !== side || Date.now() >= end) break;
      const before = now;
      await pressKey(batch, target, parseKey(side > 0 ? up : down));
      await poll(RENDER_TIMEOUT_MS, async () => {
        now = await read();
        return now !== before;
      });
      if (Math.sign(now - before) !== side) break;
    }
  }
  return now;
}
