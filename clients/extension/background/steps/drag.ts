// drag: the same mouse gesture serves pointer-driven and HTML drag and drop.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Point } from "../../protocol/tree.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { type GestureInput, sendGesture } from "../engine/input/input.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { pointAt } from "../engine/pointer.ts";
import { beginObserving, settle } from "../engine/settle.ts";
import { type ClickPoint, distance, shifted } from "../engine/targets/actionability.ts";
import {
  destinationOf,
  elementError,
  type Locator,
  matchesIn,
  type Target,
} from "../engine/targets/targets.ts";
import { recordChange } from "../engine/undo.ts";
import { sleep } from "../lib/time.ts";
import { ignoreFrameGone } from "../tab/frame.ts";
import { nodeById } from "../tab/snapshot.ts";
import { describeBriefly } from "../view/describe.ts";
import { closest, hasState, type TreeNode } from "../view/nodes.ts";

const STRIDES = 8;
// Libraries begin a drag once the pointer has moved a few pixels.
const FIRST_MOVES = [3, 12];
// Every sortable list on the way would take the item, so the pointer leaps to just short of its end.
const LAST_MOVES = [6, 3, 0];
// Sortable lists start on a timer, and take no item while they slide their others aside.
const START_MS = 30;
const DWELL_MS = 200;
const NUDGE = 2;
const MAX_CORRECTIONS = 3;
// A long list may reach out of view, and its lower part may be bare.
const DEPTH_IN_LIST = 20;
const SHARES = { before: 0.15, inside: 0.5, after: 0.85 };

interface Route {
  /** It ends at an element, rather than at a point. */
  isToElement: boolean;
  findEnd(mayScroll: boolean): Promise<Point>;
  /** Pixels to the right: a step towards the side of the destination where the item belongs. */
  nudge: number;
}

export async function drag(batch: Batch, step: Step): Promise<void> {
  const to = destinationOf(step);
  const [source, start] = await withRetry(batch, step, async (isFirst) => {
    const found = await locate(batch, step, "control", "act", isFirst);
    // Its selected text could be dropped into a field that may be read.
    if (hasState(found.node, "secret"))
      throw new BridgeError("permission_denied", "Nothing is dragged out of a secret field.");
    return [found, await pointAt(batch, found)] as const;
  });
  const destination = await withRetry(batch, to, () => findDestination(batch, to));
  const { frame, id } = source;
  if (destination.frame !== frame)
    throw new BridgeError("unsupported_action", "A drag has to end in the frame where it starts.");

  const arrangement = async () =>
    JSON.stringify([[...(await batch.seenLines()).values()], await frame.call("layoutBoxOf", id)]);
  const before = await arrangement();
  const { position = "inside" } = step;
  const list = destination.at
    ? undefined
    : await frame.call("watchDrop", id, destination.id, position);
  const isAcross = position !== "inside" && !destination.at && (await runsAcross(destination));
  const side = { before: -NUDGE, inside: 0, after: NUDGE }[position];
  let end: Point | undefined;
  const route: Route = {
    isToElement: !destination.at,
    nudge: isAcross ? side : 0,
    async findEnd(mayScroll) {
      const finding = endPoint(destination, { position, isAcross, list }, mayScroll);
      // The page may redraw the destination while the item is over it.
      end = await finding.catch((error): Point | Promise<Point> => end ?? Promise.reject(error));
      return end;
    },
  };
  const baseline = await beginObserving(batch.tab);
  const receipt = await sendGesture(batch, source, "pointerdown", (input) =>
    moveAndDrop(batch, input, start, route),
  );
  const changed = await settle(batch, baseline, "change");
  const moved = !frame.isOpen || (await arrangement()) !== before;
  if (receipt.dragStarted && !receipt.dropped && !moved) {
    const cause = "did not accept the drop. Drag to another place.";
    throw elementError("unsupported_action", destination.node, cause);
  }
  if (moved || (changed && (receipt.dropped || source.at))) recordChange(batch);
  else batch.noEffect.add(batch.index);
  const landing = route.isToElement && (await frame.call("dropResult", end).catch(ignoreFrameGone));
  if (landing && landing.at === "elsewhere") {
    const title = landing.under === undefined ? undefined : nodeById(frame, landing.under);
    throw misplacedDrop(nodeById(frame, id) ?? source.node, destination.node, title);
  }
  if (landing && landing.at === "unmoved" && !moved && position !== "inside") {
    throw elementError("value_not_kept", source.node, "stayed where it was.");
  }
}

/** An empty list takes its name from its heading, and the two are one place. */
async function findDestination(batch: Batch, to: Locator): Promise<Target> {
  const matches = to.text ? await matchesIn(await batch.snapshot("shape"), to, "content") : [];
  const [only, ...others] = matches.filter(
    ({ role, children }) => role !== "clickable" || children,
  );
  const nth = only?.role === "heading" && !others.length ? matches.indexOf(only) : undefined;
  return locate(batch, { ...to, nth }, "content", "act", true);
}

function misplacedDrop(item: TreeNode, destination: TreeNode, title?: TreeNode): BridgeError {
  const siblings = item.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(item) - 1];
  const place = [
    title && `under ${describeBriefly(title)}`,
    previous?.id !== undefined && previous !== title && `after ${describeBriefly(previous)}`,
  ].filter(Boolean);
  return new BridgeError(
    "value_not_kept",
    `${describeBriefly(item)} did not end at ${describeBriefly(destination)}. It is ${place.join(", ") || "in another place"}.`,
  );
}

/** "Before" a text means before its row or card, also if that is the only card of a column. */
function itemAround(node: TreeNode): TreeNode {
  return closest(node, (outer) => outer.item || outer.role === "draggable") ?? node;
}

/** Whether the items around the destination lie side by side, as in a strip or a grid. */
async function runsAcross({ frame, node }: Target): Promise<boolean> {
  const list = itemAround(node).parent;
  if (list?.across) return true;
  const [first, second] = list?.children?.filter((child) => child.item) ?? [];
  if (first?.id === undefined || second?.id === undefined) return false;
  const [one, other] = [await frame.call("boxOf", first.id), await frame.call("boxOf", second.id)];
  return Math.abs(one.y - other.y) < one.height / 2 && other.x >= one.x + one.width / 2;
}

/**
 * Where to drop: in the destination's box, or near the top of its `list`. With `mayScroll`, it
 * scrolls there and gives a point where the drag can rest.
 */
async function endPoint(
  { frame, id, node, at }: Target,
  { position, isAcross, list }: { position: keyof typeof SHARES; isAcross: boolean; list?: number },
  mayScroll: boolean,
): Promise<Point> {
  if (at) return at.local;
  const boxId = list || ((position === "inside" ? node : itemAround(node)).id ?? id);
  const { x, y, width, height } = await frame.call(mayScroll ? "scrollToBox" : "boxOf", boxId);
  const [across, down] = isAcross ? [SHARES[position], 0.5] : [0.5, SHARES[position]];
  const point = list
    ? { x: x + width / 2, y: Math.max(y, 0) + Math.min(height / 2, DEPTH_IN_LIST) }
    : { x: x + width * across, y: y + height * down };
  return mayScroll ? frame.call("avoidAutoscroll", boxId, point) : point;
}

function between(start: ClickPoint, end: Point, share: number): ClickPoint {
  const { x, y } = start.local;
  const part = Math.min(share, 1);
  return shifted(start, { x: x + (end.x - x) * part, y: y + (end.y - y) * part });
}

async function moveAndDrop(
  batch: Batch,
  input: GestureInput,
  start: ClickPoint,
  { isToElement, findEnd, nudge }: Route,
): Promise<void> {
  const session = batch.tab.debugger;
  // Once the browser starts an HTML drag, it hands it to us instead of the operating system.
  let data: object | undefined;
  session.on("Input.dragIntercepted", (intercepted: { data: object }) => {
    data = intercepted.data;
  });
  let entered = false;
  const dragEvent = (type: string, { top }: ClickPoint) =>
    session.send("Input.dispatchDragEvent", { type, ...top, data });
  const moveTo = async (point: ClickPoint) => {
    if (!data) await input.mouse(point, { type: "move", held: true });
    if (!data) return;
    if (!entered) await dragEvent("dragEnter", point);
    entered = true;
    await dragEvent("dragOver", point);
  };

  await session.trySend("Input.setInterceptDrags", { enabled: true });
  let point = start;
  try {
    await input.mouse(start, { type: "down", clicks: 1 });
    if (!input.isTrusted && (await start.frame.call("startDrag", start.local))) {
      await sleep(START_MS);
      return await start.frame.call("finishDrag", await findEnd(true));
    }
    // The drag has to begin before the way to its end scrolls the source out from under it.
    const towards = await findEnd(false);
    const length = distance(start.local, towards) || 1;
    for (const pixels of FIRST_MOVES) await moveTo(between(start, towards, pixels / length));
    await sleep(START_MS);
    let end = await findEnd(true);
    for (let correction = 0; correction <= MAX_CORRECTIONS; correction++) {
      const way = distance(start.local, end) || 1;
      const shares = isToElement
        ? LAST_MOVES.map((pixels) => Math.max(1 - pixels / way, 0))
        : Array.from({ length: STRIDES }, (_, stride) => (stride + 1) / STRIDES);
      for (const share of shares) {
        point = between(start, end, share);
        await moveTo(point);
      }
      // A grid tells before from after by the way that the pointer last went.
      if (nudge && (await start.frame.call("dropResult")).at !== "destination") {
        point = shifted(point, { x: point.local.x + nudge, y: point.local.y });
        await moveTo(point);
      }
      await sleep(DWELL_MS);
      await moveTo(point);
      if (!isToElement || (await start.frame.call("dropResult")).at === "destination") break;
      // Making room for the item may have moved the destination.
      end = await findEnd(true);
      if (distance(point.local, end) < 1 + Math.abs(nudge)) break;
    }
    if (data) await dragEvent("drop", point);
    await input.mouse(point, { type: "up", clicks: 1 });
  } finally {
    await session.trySend("Input.setInterceptDrags", { enabled: false });
  }
}
