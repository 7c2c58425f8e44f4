// A gesture is the input for one click, key or text. One message makes the page expect it, the page
// pushes its receipt, and the clean-up goes with whatever message comes next.

import type { Proof } from "../../../content/input/receipt.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { AnnouncedInput, Keystroke, Receipt } from "../../../protocol/input.ts";
import { allInOrder, poll } from "../../lib/time.ts";
import { type Frame, ignoreFrameGone } from "../../tab/frame.ts";
import { injectDialogShim } from "../../tab/shims/dialog-shim.ts";
import { injectOpenShim } from "../../tab/shims/open-shim.ts";
import type { Batch } from "../batch/batch.ts";
import { announce, type GestureInput, inputFor, type PressMethod } from "./devices.ts";
import { interceptLeaveDialog } from "./leave-shim.ts";
import { pressTakesFocus } from "./tap.ts";

export type { GestureInput, Input } from "./devices.ts";

/** Without an id, it is whatever has the focus. */
export interface Receiver {
  frame: Frame;
  id: number | null;
}

export interface GestureOptions {
  /** The keys and texts that the gesture will send, in order. These then need no request each. */
  announce?: AnnouncedInput[];
  /** The caller's own preparation, begun in the same tick. If it fails, nothing is sent. */
  after?: Promise<unknown>;
  /** That preparation calls `expectInput` in the target's document. */
  isArmed?: boolean;
}

type Gesture = (input: GestureInput) => Promise<unknown>;

/** The first of two clicks arrived. `cover` lists what the second would have hit. */
export class SecondClickHeld extends BridgeError {
  constructor(readonly cover: number[]) {
    super("outcome_unknown", "The second click was held back, since it would have missed.");
  }
}

const PRESSES = /click|contextmenu|pointerdown/;
// Chromium acknowledges input to another process's frame before it arrives. See
// test_nested_scrolled_frames.
const ARRIVAL_TIMEOUT_MS = 1500;
/** How long the worker waits for a notice before it asks. */
export const PUSH_TIMEOUT_MS = 400;

/** Sends a gesture once, and gives the page's receipt. Throws unless it reached the element. */
export async function sendGesture(
  batch: Batch,
  target: Receiver,
  proof: Proof,
  gesture: Gesture,
  { announce: inputs = [], after, isArmed = false }: GestureOptions = {},
): Promise<Receipt> {
  const { tab, userPriority } = batch;
  const { frame } = target;
  // The person was asked something in the middle of the step.
  if (userPriority.isPaused) await allInOrder(Promise.resolve(after), userPriority.beforeStep());
  const announced = tab.debugger.isAttached ? inputs : [];
  let receipt: Receipt | undefined;
  let hasBegun = false;
  try {
    await allInOrder(
      Promise.resolve(after),
      arm(batch, target, proof, isArmed),
      ...announced.map((input) => announce(tab, frame, input)),
    );
    hasBegun = true;
    const pressing = PRESSES.test(proof) ? await pressMethodFor(batch, frame, proof) : "mouse";
    receipt = await deliver(
      batch,
      frame,
      proof,
      gesture,
      inputFor(batch, frame, pressing, announced),
    );
    if (pressing === "tap" && receipt?.outcome === "missed") {
      // The tap was held back, and another would be drawn to the same neighbour.
      await arm(batch, target, proof, false);
      receipt = await deliver(batch, frame, proof, gesture, inputFor(batch, frame, "synthetic"));
    }
  } finally {
    disarm(batch, frame, proof, hasBegun && receipt?.outcome !== "received");
  }
  return checkReceipt(batch, receipt);
}

export function pressKey(
  batch: Batch,
  to: Receiver,
  stroke: Keystroke,
  after?: Promise<unknown>,
): Promise<unknown> {
  const options = { announce: [{ key: stroke.key, code: stroke.code }], after };
  return sendGesture(batch, to, "keydown", (input) => input.key(to.frame, stroke), options);
}

/** Should the page shift, a press that is meant for a frame must not land beside it. */
function framesAround(frame: Frame, proof: Proof): Receiver[] {
  return PRESSES.test(proof) ? frame.owners : [];
}

async function arm(batch: Batch, target: Receiver, proof: Proof, isArmed: boolean): Promise<void> {
  const { frame } = target;
  const expecting = [...(isArmed ? [] : [target]), ...framesAround(frame, proof)];
  const deferring = batch.tab.debugger.isAttached ? [target, ...frame.owners] : [];
  await Promise.all([
    ...expecting.map((at) => at.frame.call("expectInput", at.id, proof)),
    ...deferring.map((at) => at.frame.call("deferNewTabs")),
    protectUserFocus(batch, frame),
  ]);
}

/** After a gesture that went wrong, the page holds events back, and must stop that at once. */
function disarm(batch: Batch, frame: Frame, proof: Proof, isUrgent: boolean): void {
  for (const at of framesAround(frame, proof)) at.frame.notify("stopExpectingInput");
  for (const other of batch.tab.openFrames()) if (other !== frame) other.notify("endGesture");
  void frame.defer("stopExpectingInput");
  void frame.defer("endGesture");
  if (isUrgent) frame.flush();
}

/** A dialog or a tab that the gesture opens must not come in front of the person. */
async function protectUserFocus(batch: Batch, frame: Frame): Promise<void> {
  const { tab, focusGuard } = batch;
  if (!tab.debugger.isAttached) return;
  const protect = async (at: Frame) => {
    await Promise.all([injectOpenShim(tab, at), interceptLeaveDialog(batch, at)]);
    if (focusGuard?.isKeyboardElsewhere) await injectDialogShim(tab, at);
  };
  await Promise.all([frame, ...frame.owners.map((owner) => owner.frame)].map(protect));
}

/** A tap can neither hold a button nor press the right one. */
async function pressMethodFor(batch: Batch, frame: Frame, proof: Proof): Promise<PressMethod> {
  const { tab, focusGuard } = batch;
  const canTap = proof === "click" || proof === "dblclick";
  await focusGuard?.recheck(tab);
  if (!focusGuard?.isKeyboardElsewhere) {
    // A press would race their click on the address bar, and take the keyboard back from there.
    const isAboutToLeave = canTap && frame.pointer.move?.personsPointer === "left";
    const isShown = focusGuard && !focusGuard.wouldDialogIntrude && tab.debugger.isAttached;
    return isAboutToLeave && isShown && (await pressTakesFocus()) ? "tap" : "mouse";
  }
  // The person may have left only now.
  await protectUserFocus(batch, frame);
  if (!(await pressTakesFocus())) return "mouse";
  if (!canTap) return "synthetic";
  // For a moment of each tap the tab ignores all input, also a click of the person's.
  const pointers = tab.openFrames().map((at) => {
    const pushed = at === frame && at.pointer.move?.personsPointer;
    return pushed || at.call("personsPointer").catch(ignoreFrameGone);
  });
  return (await Promise.all(pointers)).includes("moving") ? "synthetic" : "tap";
}

async function deliver(
  batch: Batch,
  frame: Frame,
  proof: Proof,
  gesture: Gesture,
  input: GestureInput,
): Promise<Receipt | undefined> {
  frame.receipt = undefined;
  batch.markSent();
  await gesture(input);
  const { userPriority } = batch;
  const pushed = () => (isFinal(frame.receipt) ? frame.receipt : undefined);
  // A drag goes on after the press that proves it, and its receipt says how it ended.
  if (proof !== "pointerdown" && !userPriority.isInterrupted) {
    const receipt = await frame.awaitPushed(PUSH_TIMEOUT_MS, pushed);
    if (receipt) return receipt;
  }
  let receipt: Receipt | undefined;
  await poll(ARRIVAL_TIMEOUT_MS, async () => {
    receipt = (await frame.call("receipt").catch(ignoreFrameGone)) ?? pushed();
    if (receipt?.outcome === "nothing")
      receipt = (await missIn(framesAround(frame, proof))) ?? receipt;
    return !receipt || isFinal(receipt) || userPriority.isInterrupted;
  });
  return receipt;
}

function isFinal(receipt: Receipt | undefined): boolean {
  return !!receipt && receipt.outcome !== "nothing" && receipt.outcome !== "unfinished";
}

async function missIn(owners: Receiver[]): Promise<Receipt | undefined> {
  const asked = owners.map(({ frame }) => frame.call("receipt").catch(ignoreFrameGone));
  return (await Promise.all(asked)).find((receipt) => receipt?.outcome === "missed");
}

function checkReceipt(batch: Batch, receipt: Receipt | undefined): Receipt {
  if (!receipt || receipt.outcome === "nothing") {
    throw new BridgeError(
      "outcome_unknown",
      "The input was sent, but the page was not seen to get it. Observe before you try again.",
    );
  }
  if (receipt.outcome === "missed") {
    // The content script stopped it, so trying again is no second action.
    batch.stepSent = false;
    throw new BridgeError(
      "target_obscured",
      "The target moved or lost the focus just before the input, which was held back.",
    );
  }
  if (receipt.outcome === "halved") throw new SecondClickHeld(receipt.cover ?? []);
  if (receipt.outcome === "unfinished") {
    throw new BridgeError(
      "outcome_unknown",
      "The target was pressed, but the page redrew, covered or disabled it before the click was whole. Observe before you try again.",
    );
  }
  return receipt;
}
