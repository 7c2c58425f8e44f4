// Sends mouse and keyboard input. It is trusted input through the debugger, or synthetic events
// where the debugger is refused. Either way the page has to confirm that the input reached its
// target.

import type { InputCounts } from "../../../content/input/input-counts.ts";
import type { Proof, Receipt } from "../../../content/input/receipt.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import {
  type AnnouncedInput,
  type Keystroke,
  type Modifier,
  type MouseInput,
  POINTER_MARK,
} from "../../../protocol/input.ts";
import { poll } from "../../lib/time.ts";
import { DebuggerLost } from "../../tab/debugger.ts";
import { type Frame, ignoreFrameGone, ignorePageError } from "../../tab/frame.ts";
import { injectDialogShim } from "../../tab/shims/dialog-shim.ts";
import { injectOpenShim } from "../../tab/shims/open-shim.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Batch } from "../batch/batch.ts";
import type { ClickPoint } from "../targets/actionability.ts";
import { interceptLeaveDialog } from "./leave-shim.ts";
import { pressTakesFocus, tap } from "./tap.ts";

export interface Input {
  mouse(point: ClickPoint, input: Omit<MouseInput, "point">): Promise<unknown>;
  key(frame: Frame, stroke: Keystroke): Promise<unknown>;
  insertText(frame: Frame, text: string): Promise<unknown>;
}

interface Device extends Input {
  tap(point: ClickPoint, clicks: number): Promise<unknown>;
}

/** How a gesture's presses are made. */
type PressMethod = "mouse" | "tap" | "synthetic";

export interface GestureInput extends Input {
  readonly isTrusted: boolean;
}

/** Without an id, it is whatever has the focus. */
export interface Receiver {
  frame: Frame;
  id: number | null;
}

const MOUSE_TYPES = { move: "mouseMoved", down: "mousePressed", up: "mouseReleased" };
const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const PRESSES = /click|contextmenu|pointerdown/;
// Chromium acknowledges input to another process's frame before it arrives. See
// test_nested_scrolled_frames.
const ARRIVAL_TIMEOUT_MS = 1500;

/** So that no document takes our trusted key or text for the person's. */
async function announce(tab: Tab, to: Frame, input: AnnouncedInput): Promise<void> {
  // The page may move the focus to another frame, but one that hangs must not hold up each key.
  for (const frame of tab.openFrames())
    if (frame !== to) void frame.call("announceInput", input).catch(ignorePageError);
  await to.call("announceInput", input).catch(ignoreFrameGone);
}

function trustedInput(tab: Tab): Device {
  const session = tab.debugger;
  return {
    tap: ({ top }, clicks) => tap(session, top, clicks),
    mouse({ top }, { type, button = "left", clicks = 0, held }) {
      const isDown = type === "down" || held;
      return session.send("Input.dispatchMouseEvent", {
        type: MOUSE_TYPES[type],
        ...top,
        button: type === "move" && !held ? "none" : button,
        buttons: isDown ? (button === "right" ? 2 : 1) : 0,
        clickCount: clicks,
        force: isDown ? 0.5 : 0,
        tangentialPressure: POINTER_MARK,
      });
    },
    async key(frame, { key, code, keyCode, modifiers, text, command }) {
      await announce(tab, frame, { key, code });
      const bits = modifiers.reduce((sum, modifier) => sum + MODIFIER_BITS[modifier], 0);
      const common = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bits };
      const commands = command ? [command] : [];
      const down = { type: text ? "keyDown" : "rawKeyDown", text, commands };
      await Promise.all([
        session.send("Input.dispatchKeyEvent", { ...common, ...down }),
        session.send("Input.dispatchKeyEvent", { ...common, type: "keyUp" }),
      ]);
    },
    async insertText(frame, text) {
      await announce(tab, frame, { text });
      await session.send("Input.insertText", { text });
    },
  };
}

const syntheticInput: Device = {
  async tap(point, clicks) {
    for (const type of ["down", "up"] as const) await this.mouse(point, { type, clicks });
  },
  mouse: ({ frame, local }, input) =>
    frame.call("mouse", { ...input, point: local }).catch(ignoreFrameGone),
  key: (frame, stroke) => frame.call("key", stroke).catch(ignoreFrameGone),
  insertText: (frame, text) => frame.call("insertText", text).catch(ignoreFrameGone),
};

/** Input for one gesture. If the debugger goes away, the rest of it is synthetic. */
export function inputFor(
  batch: Batch,
  frame: Frame,
  pressing: PressMethod = "mouse",
): GestureInput {
  const session = batch.tab.debugger;
  const sent: InputCounts = { down: 0, up: 0, tap: 0, key: 0, text: 0 };
  let isTrusted = session.isAttached && pressing !== "synthetic";
  const send = async (kind: keyof InputCounts | "move", by: (on: Device) => Promise<unknown>) => {
    if (kind !== "up" && kind !== "move") batch.userPriority.throwIfInterrupted();
    if (isTrusted) {
      if (kind !== "move") sent[kind]++;
      try {
        return await by(trustedInput(batch.tab));
      } catch (error) {
        if (!(error instanceof DebuggerLost)) throw error;
      }
      isTrusted = false;
      const arrived = await frame.call("blockTrustedInput").catch(ignoreFrameGone);
      if (!arrived || (kind !== "move" && arrived[kind] >= sent[kind])) return;
    }
    // The person may have ended the debugger, to stop us.
    batch.assertRunning();
    batch.synthetic = true;
    await injectDialogShim(batch.tab, frame);
    return by(syntheticInput);
  };
  return {
    get isTrusted() {
      return isTrusted;
    },
    async mouse(point, mouse) {
      if (pressing !== "tap") await send(mouse.type, (input) => input.mouse(point, mouse));
      else if (mouse.type === "up")
        await send("tap", (input) => input.tap(point, mouse.clicks ?? 1));
    },
    key: (to, stroke) => send("key", (input) => input.key(to, stroke)),
    insertText: (to, text) => send("text", (input) => input.insertText(to, text)),
  };
}

/** A tap can neither hold a button nor press the right one. */
async function pressMethodFor({ tab, focusGuard }: Batch, proof: Proof): Promise<PressMethod> {
  await focusGuard?.recheck(tab);
  if (!focusGuard?.isKeyboardElsewhere || !(await pressTakesFocus())) return "mouse";
  if (proof !== "click" && proof !== "dblclick") return "synthetic";
  // For a moment of each tap the tab ignores all input, also a click of the person's.
  const pointing = tab.openFrames().map((at) => at.call("isPersonPointing").catch(ignoreFrameGone));
  return (await Promise.all(pointing)).includes(true) ? "synthetic" : "tap";
}

/** Sends a gesture once, and gives the page's receipt. Throws unless it reached the element. */
export async function sendGesture(
  batch: Batch,
  target: Receiver,
  proof: Proof,
  gesture: (input: GestureInput) => Promise<unknown>,
): Promise<Receipt> {
  // The person was asked something in the middle of the step.
  if (batch.userPriority.isPaused) await batch.userPriority.beforeStep();
  const pressing = PRESSES.test(proof) ? await pressMethodFor(batch, proof) : "mouse";
  const receipt = await attempt(batch, target, proof, gesture, pressing);
  if (pressing !== "tap" || receipt?.outcome !== "missed") return checkReceipt(batch, receipt);
  // The tap was held back, and another would be drawn to the same neighbour.
  return checkReceipt(batch, await attempt(batch, target, proof, gesture, "synthetic"));
}

export function pressKey(batch: Batch, to: Receiver, stroke: Keystroke): Promise<unknown> {
  return sendGesture(batch, to, "keydown", (input) => input.key(to.frame, stroke));
}

async function attempt(
  batch: Batch,
  { frame, id }: Receiver,
  proof: Proof,
  gesture: (input: GestureInput) => Promise<unknown>,
  pressing: PressMethod,
): Promise<Receipt | undefined> {
  const notified = (): Receipt | undefined =>
    frame.received ? { outcome: "received", dragStarted: false, dropped: false } : undefined;
  // Of text and of a plain click, the page's own notice says all that there is to ask.
  const noticeSuffices = proof === "input" || (proof === "click" && pressing === "mouse");
  const read = async () =>
    (noticeSuffices && notified()) ||
    ((await frame.call("receipt").catch(ignoreFrameGone)) ?? notified());
  // Should the page shift, a press that is meant for a frame must not land beside it.
  const around = PRESSES.test(proof) ? frame.owners : [];
  try {
    await Promise.all([
      ...[{ frame, id }, ...around].map((at) =>
        at.frame.call("expectInput", at.id, proof, pressing === "tap"),
      ),
      ...[{ frame }, ...frame.owners].map((at) => protectUserFocus(batch, at.frame)),
    ]);
    frame.received = false;
    batch.markSent();
    await gesture(inputFor(batch, frame, pressing));
    let receipt: Receipt | undefined;
    await poll(ARRIVAL_TIMEOUT_MS, async () => {
      receipt = await read();
      if (receipt?.outcome === "nothing") receipt = (await missIn(around)) ?? receipt;
      const isAwaited = receipt?.outcome === "nothing" || receipt?.outcome === "unfinished";
      return !isAwaited || batch.userPriority.isInterrupted;
    });
    return receipt;
  } finally {
    for (const at of [{ frame }, ...around]) at.frame.notify("stopExpectingInput");
    batch.tab.notifyAll("endGesture");
  }
}

/** A tab or a dialog that the gesture opens must not come in front of the person. */
async function protectUserFocus(batch: Batch, frame: Frame): Promise<void> {
  const { tab, focusGuard } = batch;
  if (!tab.debugger.isAttached) return;
  await Promise.all([
    frame.call("deferNewTabs"),
    injectOpenShim(tab, frame),
    interceptLeaveDialog(batch, frame),
  ]);
  if (focusGuard?.isKeyboardElsewhere) await injectDialogShim(tab, frame);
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
  if (receipt.outcome === "unfinished") {
    throw new BridgeError(
      "outcome_unknown",
      "The target was pressed, but the page redrew, covered or disabled it before the click was whole. Observe before you try again.",
    );
  }
  return receipt;
}
