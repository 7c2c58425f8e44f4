// drag: the same mouse gesture serves pointer-driven and HTML drag and drop.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import type { Point } from "../../../protocol/tree.ts";
import { sleep } from "../../time.ts";
import { mention } from "../../view/describe.ts";
import { closest, has } from "../../view/nodes.ts";
import { destinationOf } from "../aims.ts";
import type { Batch } from "../batch.ts";
import { deliver, type GestureInput } from "../input.ts";
import { demandEnabled, type Spot, shifted } from "../reach.ts";
import { beginWatch, settle } from "../settle.ts";
import { locate, patiently, type Target } from "../targets.ts";
import { noteChange } from "../undo.ts";
import { pointAt } from "./click.ts";

const STRIDES = 8;
// Libraries begin a drag once the pointer has moved a few pixels.
const FIRST_MOVES = [3, 12];
// Sortable lists decide on a timer where the item would go.
const DWELL_MS = 120;
const SHARES = { before: 0.15, inside: 0.5, after: 0.85 };

export async function drag(batch: Batch, step: Step): Promise<void> {
  const to = destinationOf(step);
  const [source, start] = await patiently(batch, step, async (isFirst) => {
    const found = await locate(batch, step, "control", "act", isFirst);
    // Its selected text could be dropped into a field that may be read.
    if (has(found.node, "secret"))
      throw new BridgeError("permission_denied", "Nothing is dragged out of a secret field.");
    await demandEnabled(found);
    return [found, await pointAt(batch, found)] as const;
  });
  const destination = await patiently(batch, to, () => locate(batch, to, "content", "act", true));
  const { frame, id } = source;
  if (destination.frame !== frame)
    throw new BridgeError("unsupported_action", "A drag has to end in the frame where it starts.");

  const arrangement = async () =>
    JSON.stringify([[...(await batch.look()).bodies.values()], await frame.call("placeOf", id)]);
  const before = await arrangement();
  const since = await beginWatch(batch.tab);
  const receipt = await deliver(batch, source, "pointerdown", (input) =>
    carry(batch, input, start, (reveals) => endPoint(destination, step, reveals)),
  );
  const changed = await settle(batch, since, "change");
  const moved = !frame.isOpen || (await arrangement()) !== before;
  if (receipt.dragStarted && !receipt.dropped && !moved) {
    throw new BridgeError(
      "unsupported_action",
      `${mention(destination.node)} did not accept the drop. Drag to another place.`,
    );
  }
  if (moved || (changed && (receipt.dropped || source.at))) noteChange(batch);
  else batch.noEffect.add(batch.index);
}

async function endPoint(
  { frame, id, node, at }: Target,
  { position = "inside" }: Step,
  reveals: boolean,
): Promise<Point> {
  if (at) return at.local;
  // "Before" a text means before the row or card that it is in.
  const item = position === "inside" ? node : (closest(node, (outer) => outer.item) ?? node);
  const box = await frame.call(reveals ? "revealBox" : "boxOf", item.id ?? id);
  const [across, down] = item.parent?.across ? [SHARES[position], 0.5] : [0.5, SHARES[position]];
  return { x: box.x + box.width * across, y: box.y + box.height * down };
}

function between(start: Spot, end: Point, share: number): Spot {
  const { x, y } = start.local;
  const part = Math.min(share, 1);
  return shifted(start, { x: x + (end.x - x) * part, y: y + (end.y - y) * part });
}

async function carry(
  batch: Batch,
  input: GestureInput,
  start: Spot,
  findEnd: (reveals: boolean) => Promise<Point>,
): Promise<void> {
  const session = batch.tab.debugger;
  // Once the browser starts an HTML drag, it hands it to us instead of the operating system.
  let data: object | undefined;
  session.on("Input.dragIntercepted", (intercepted: { data: object }) => {
    data = intercepted.data;
  });
  let entered = false;
  const dragEvent = (type: string, { top }: Spot) =>
    session.send("Input.dispatchDragEvent", { type, ...top, data });
  const moveTo = async (spot: Spot) => {
    if (!data) await input.mouse(spot, { type: "move", held: true });
    if (!data) return;
    if (!entered) await dragEvent("dragEnter", spot);
    entered = true;
    await dragEvent("dragOver", spot);
  };

  await session.offer("Input.setInterceptDrags", { enabled: true });
  let spot = start;
  try {
    await input.mouse(start, { type: "down", clicks: 1 });
    if (!input.isTrusted && (await start.frame.call("startDrag", start.local))) {
      return await start.frame.call("finishDrag", await findEnd(true));
    }
    // The drag has to begin before the way to its end scrolls the source out from under it.
    const towards = await findEnd(false);
    const length = Math.hypot(towards.x - start.local.x, towards.y - start.local.y) || 1;
    for (const pixels of FIRST_MOVES) await moveTo(between(start, towards, pixels / length));
    const end = await findEnd(true);
    for (let stride = 1; stride <= STRIDES; stride++) {
      spot = between(start, end, stride / STRIDES);
      await moveTo(spot);
    }
    await sleep(DWELL_MS);
    await moveTo(spot);
    if (data) await dragEvent("drop", spot);
    await input.mouse(spot, { type: "up", clicks: 1 });
  } finally {
    await session.offer("Input.setInterceptDrags", { enabled: false });
  }
}
