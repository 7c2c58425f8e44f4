// Turns the wheel over a pane: through the debugger where the agent may act, or else by script.

import type { PaneIds, WheelReceipt } from "../../../protocol/panes.ts";
import type { Point } from "../../../protocol/tree.ts";
import { ignoring } from "../../lib/errors.ts";
import { poll } from "../../lib/time.ts";
import { may } from "../../permissions/access.ts";
import { DebuggerLost } from "../../tab/debugger.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Batch } from "../batch/batch.ts";

const ARRIVAL_TIMEOUT_MS = 300;

export async function turnWheel(
  batch: Batch,
  frame: Frame,
  pane: PaneIds,
  distance: number,
): Promise<WheelReceipt> {
  const receipt = (await mayUseDebugger(batch, frame))
    ? await trustedWheel(batch, frame, pane, distance)
    : "missed";
  if (receipt !== "missed") return receipt;
  const synthetic = await frame.call("syntheticWheel", pane, distance);
  batch.synthetic ||= synthetic === "taken";
  return synthetic;
}

async function mayUseDebugger({ tab, agent }: Batch, frame: Frame): Promise<boolean> {
  const frames = [frame, ...frame.owners.map((owner) => owner.frame)];
  const granted = await Promise.all(frames.map(({ origin }) => may(agent, "act", origin)));
  return tab.debugger.isAttached && granted.every(Boolean);
}

async function trustedWheel({ tab }: Batch, frame: Frame, pane: PaneIds, distance: number) {
  try {
    const point = await inTab(frame, await frame.call("expectWheel", pane));
    if (!point) return "missed";
    const [deltaX, deltaY] = pane.axis === "x" ? [distance, 0] : [0, distance];
    await tab.debugger
      .send("Input.dispatchMouseEvent", { type: "mouseWheel", ...point, deltaX, deltaY })
      .catch(ignoring(DebuggerLost));
    await poll(ARRIVAL_TIMEOUT_MS, () => frame.call("hasWheelArrived"));
    return await frame.call("wheelReceipt");
  } finally {
    void frame.defer("wheelReceipt");
  }
}

/** Nothing, if a frame is out of view or covered at that point. */
async function inTab(frame: Frame, local: Point | undefined): Promise<Point | undefined> {
  let point = local;
  for (const owner of frame.owners)
    point &&= await owner.frame.call("pointOutsideFrame", owner.id, point);
  return point;
}
