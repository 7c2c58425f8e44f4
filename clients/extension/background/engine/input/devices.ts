// Sends mouse and keyboard input. It is trusted input through the debugger, or synthetic events
// where the debugger is refused.

import type { InputCounts } from "../../../content/input/input-counts.ts";
import {
  type AnnouncedInput,
  type Keystroke,
  type Modifier,
  type MouseInput,
  POINTER_MARK,
} from "../../../protocol/input.ts";
import { sleep } from "../../lib/time.ts";
import { DebuggerLost } from "../../tab/debugger.ts";
import { type Frame, ignoreFrameGone, ignorePageError } from "../../tab/frame.ts";
import { injectDialogShim } from "../../tab/shims/dialog-shim.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Batch } from "../batch/batch.ts";
import type { ClickPoint } from "../targets/actionability.ts";
import { tap } from "./tap.ts";

export interface Input {
  mouse(point: ClickPoint, input: Omit<MouseInput, "point">): Promise<unknown>;
  key(frame: Frame, stroke: Keystroke): Promise<unknown>;
  insertText(frame: Frame, text: string): Promise<unknown>;
}

interface Device extends Input {
  tap(point: ClickPoint, clicks: number, modifiers?: Modifier[]): Promise<unknown>;
}

/** How a gesture's presses are made. */
export type PressMethod = "mouse" | "tap" | "synthetic";

export interface GestureInput extends Input {
  readonly isTrusted: boolean;
  /** A tap goes down and up at once, when the button is released. */
  readonly isTap: boolean;
}

const ENTER_HELD_MS = 50;
const MOUSE_TYPES = { move: "mouseMoved", down: "mousePressed", up: "mouseReleased" };
const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

function bitsOf(modifiers: Modifier[] = []): number {
  return modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
}

/** So that no document takes our trusted key or text for the person's. */
export async function announce(tab: Tab, to: Frame, input: AnnouncedInput): Promise<void> {
  // The page may move the focus to another frame, but one that hangs must not hold up each key.
  for (const frame of tab.openFrames())
    if (frame !== to) void frame.call("announceInput", input).catch(ignorePageError);
  await to.call("announceInput", input).catch(ignoreFrameGone);
}

function isSameInput(one: AnnouncedInput, other: AnnouncedInput): boolean {
  if ("text" in one) return "text" in other && one.text === other.text;
  return "key" in other && one.key === other.key && one.code === other.code;
}

/** `announced` lists what the page expects already, and loses each entry as it is used. */
function trustedInput(tab: Tab, announced: AnnouncedInput[]): Device {
  const ensureAnnounced = async (frame: Frame, input: AnnouncedInput) => {
    const index = announced.findIndex((other) => isSameInput(input, other));
    // The page forgets the entries before the one that arrives.
    announced.splice(0, index < 0 ? announced.length : index + 1);
    if (index < 0) await announce(tab, frame, input);
  };
  const session = tab.debugger;
  return {
    tap: ({ top }, clicks, modifiers) => tap(session, top, clicks, bitsOf(modifiers)),
    mouse({ top }, { type, button = "left", clicks = 0, held, modifiers }) {
      const isDown = type === "down" || held;
      return session.send("Input.dispatchMouseEvent", {
        type: MOUSE_TYPES[type],
        ...top,
        button: type === "move" && !held ? "none" : button,
        buttons: isDown ? (button === "right" ? 2 : 1) : 0,
        clickCount: clicks,
        modifiers: bitsOf(modifiers),
        force: isDown ? 0.5 : 0,
        tangentialPressure: POINTER_MARK,
      });
    },
    async key(frame, { key, code, keyCode, modifiers, text, command }) {
      await ensureAnnounced(frame, { key, code });
      const common = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(modifiers) };
      const commands = command ? [command] : [];
      const down = { type: text ? "keyDown" : "rawKeyDown", text, commands };
      const pressing = session.send("Input.dispatchKeyEvent", { ...common, ...down });
      // A person's Enter has sent its form by the time that it comes up. See
      // test_enter_sends_a_form_that_a_key_release_marks_as_unsaved.
      if (key === "Enter") await pressing.then(() => sleep(ENTER_HELD_MS));
      await Promise.all([
        pressing,
        session.send("Input.dispatchKeyEvent", { ...common, type: "keyUp" }),
      ]);
    },
    async insertText(frame, text) {
      await ensureAnnounced(frame, { text });
      await session.send("Input.insertText", { text });
    },
  };
}

const syntheticInput: Device = {
  async tap(point, clicks, modifiers) {
    for (const type of ["down", "up"] as const)
      await this.mouse(point, { type, clicks, modifiers });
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
  announced: AnnouncedInput[] = [],
): GestureInput {
  const trusted = trustedInput(batch.tab, [...announced]);
  const session = batch.tab.debugger;
  const sent: InputCounts = { down: 0, up: 0, tap: 0, key: 0, text: 0 };
  let isTrusted = session.isAttached && pressing !== "synthetic";
  const send = async (kind: keyof InputCounts | "move", by: (on: Device) => Promise<unknown>) => {
    if (kind !== "up" && kind !== "move") batch.userPriority.throwIfInterrupted();
    if (isTrusted) {
      if (kind !== "move") sent[kind]++;
      try {
        return await by(trusted);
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
    isTap: pressing === "tap",
    async mouse(point, mouse) {
      if (pressing !== "tap") await send(mouse.type, (input) => input.mouse(point, mouse));
      else if (mouse.type === "up")
        await send("tap", (input) => input.tap(point, mouse.clicks ?? 1, mouse.modifiers));
    },
    key: (to, stroke) => send("key", (input) => input.key(to, stroke)),
    insertText: (to, text) => send("text", (input) => input.insertText(to, text)),
  };
}
