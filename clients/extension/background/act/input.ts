// Sends input: trusted through the debugger, synthetic where that is refused. Either way the
// page has to confirm that it arrived.

import type { Proof, Receipt } from "../../content/receipt.ts";
import { BridgeError } from "../../protocol/errors.ts";
import type { Keystroke, Modifier, MouseInput } from "../../protocol/input.ts";
import { type Debugger, DebuggerLost } from "../page/debugger.ts";
import { type Frame, unlessGone } from "../page/frame.ts";
import { poll } from "../time.ts";
import type { Batch } from "./batch.ts";
import { withDialogStandIns } from "./dialog-stand-ins.ts";
import type { Spot } from "./reach.ts";

export interface Input {
  trusted: boolean;
  mouse(spot: Spot, input: Omit<MouseInput, "point">): Promise<unknown>;
  key(frame: Frame, stroke: Keystroke): Promise<unknown>;
  insertText(frame: Frame, text: string): Promise<unknown>;
}

const MOUSE_TYPES = { move: "mouseMoved", down: "mousePressed", up: "mouseReleased" };
const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
// Input to another process's frame is acknowledged before it arrives.
const SLOWEST_ARRIVAL_MS = 500;

function trustedInput(session: Debugger): Input {
  return {
    trusted: true,
    mouse({ top }, { type, button = "left", clicks = 0, held }) {
      const isDown = type === "down" || held;
      return session.send("Input.dispatchMouseEvent", {
        type: MOUSE_TYPES[type],
        ...top,
        button: type === "move" && !held ? "none" : button,
        buttons: isDown ? (button === "right" ? 2 : 1) : 0,
        clickCount: clicks,
        force: isDown ? 0.5 : 0,
      });
    },
    async key(_, { key, code, keyCode, modifiers, text, command }) {
      const bits = modifiers.reduce((sum, modifier) => sum + MODIFIER_BITS[modifier], 0);
      const common = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bits };
      const down = {
        type: text ? "keyDown" : "rawKeyDown",
        text,
        commands: command ? [command] : [],
      };
      await Promise.all([
        session.send("Input.dispatchKeyEvent", { ...common, ...down }),
        session.send("Input.dispatchKeyEvent", { ...common, type: "keyUp" }),
      ]);
    },
    insertText: (_, text) => session.send("Input.insertText", { text }),
  };
}

const syntheticInput: Input = {
  trusted: false,
  mouse: ({ frame, local }, input) =>
    frame.call("mouse", { ...input, point: local }).catch(unlessGone),
  key: (frame, stroke) => frame.call("key", stroke).catch(unlessGone),
  insertText: (frame, text) => frame.call("insertText", text).catch(unlessGone),
};

/** Runs a gesture, and again with synthetic events if the debugger went away and `mayRepeat` agrees. */
export async function withInput<T>(
  batch: Batch,
  frame: Frame,
  gesture: (input: Input) => Promise<T>,
  mayRepeat: () => Promise<boolean> = async () => true,
): Promise<T | undefined> {
  const session = batch.tab.debugger;
  if (session.isAttached) {
    try {
      return await gesture(trustedInput(session));
    } catch (error) {
      if (!(error instanceof DebuggerLost)) throw error;
      if (!(await mayRepeat())) return undefined;
    }
  }
  batch.synthetic = true;
  return withDialogStandIns(batch, frame, () => gesture(syntheticInput));
}

/** Sends a gesture once, and gives the page's word on it. Throws unless it reached the element. */
export async function deliver(
  batch: Batch,
  { frame, id }: { frame: Frame; id: number | null },
  proof: Proof,
  gesture: (input: Input) => Promise<unknown>,
): Promise<Receipt> {
  const read = async (): Promise<Receipt | undefined> =>
    (await frame.call("receipt").catch(unlessGone)) ??
    (frame.received ? { outcome: "received", dragStarted: false, dropped: false } : undefined);
  frame.received = false;
  await frame.call("arm", id, proof);
  try {
    batch.send();
    await withInput(batch, frame, gesture, async () => (await read())?.outcome === "nothing");
    let receipt: Receipt | undefined;
    await poll(SLOWEST_ARRIVAL_MS, async () => {
      receipt = await read();
      return receipt?.outcome !== "nothing";
    });
    return judged(batch, receipt);
  } finally {
    void frame.call("disarm").catch(() => {});
  }
}

function judged(batch: Batch, receipt: Receipt | undefined): Receipt {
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
  if (receipt.outcome === "replaced") {
    throw new BridgeError(
      "stale_ref",
      "The page redrew the target between press and release, so it got no click. Observe, then try again.",
    );
  }
  return receipt;
}
