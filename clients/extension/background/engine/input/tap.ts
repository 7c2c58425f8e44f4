// On Linux and ChromeOS, Chromium raises a window whenever a button or a finger goes down in its
// shown tab (ContentsWebView::DidGetUserInteraction), and takes the focus from the address bar.
// A tap whose touch the tab never gets still clicks, and does neither.
// See test_a_click_is_trusted_and_leaves_the_focus.

import { POINTER_MARK } from "../../../protocol/input.ts";
import type { Point } from "../../../protocol/tree.ts";
import { ignoring } from "../../lib/errors.ts";
import { type Debugger, DebuggerLost } from "../../tab/debugger.ts";

const RAISING_SYSTEMS = ["linux", "cros", "openbsd"];
const FAR_APART_S = 60;

export async function pressTakesFocus(): Promise<boolean> {
  return RAISING_SYSTEMS.includes((await chrome.runtime.getPlatformInfo()).os);
}

/** The page gets a trusted mousedown, mouseup and click. `clicks` is 2 for the second of a pair. */
export async function tap(
  session: Debugger,
  point: Point,
  clicks: number,
  modifiers: number,
): Promise<void> {
  const ignoreInput = (ignore: boolean) => session.send("Input.setIgnoreInputEvents", { ignore });
  const touch = (type: string, more: object = {}) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: [], modifiers, ...more });
  // A tap pairs with the last one unless it begins well after that. No page sees this time.
  const timestamp = Date.now() / 1000 + (clicks === 2 ? -FAR_APART_S : FAR_APART_S);
  try {
    await ignoreInput(true);
    await touch("touchStart", {
      touchPoints: [{ ...point, tangentialPressure: POINTER_MARK }],
      timestamp,
    });
  } catch (error) {
    const undone = [touch("touchCancel"), ignoreInput(false)];
    await Promise.all(undone.map((command) => command.catch(ignoring(DebuggerLost, "timeout"))));
    throw error;
  }
  // Together, since a touch that lasts becomes a long press.
  await Promise.all([ignoreInput(false), touch("touchEnd")]);
}
