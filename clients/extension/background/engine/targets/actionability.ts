// Scrolls a target into view, waits until it stands still, and checks that nothing covers it.

import type { HitTest } from "../../../content/input/hit-test.ts";
import type { BridgeError } from "../../../protocol/errors.ts";
import { OFF_SCREEN } from "../../../protocol/input.ts";
import type { Point } from "../../../protocol/tree.ts";
import { poll } from "../../lib/time.ts";
import type { Frame } from "../../tab/frame.ts";
import { nodeById } from "../../tab/snapshot.ts";
import { describeBriefly } from "../../view/describe.ts";
import { findAll, isInside, type TreeNode } from "../../view/nodes.ts";
import { elementError, type Target } from "./targets.ts";

/** One point, in its frame and in the tab. */
export interface ClickPoint {
  frame: Frame;
  local: Point;
  top: Point;
}

const MOVEMENT_TIMEOUT_MS = 1500;
const MAX_LISTED_BUTTONS = 4;

/** `isField`: it is focused rather than clicked, so it may lie under its own decoration. */
export async function ensureActionable(target: Target, isField = false): Promise<ClickPoint> {
  const { frame, id, at } = target;
  if (at) return { frame, ...at };
  return awaitStandstill(target, () => frame.call("hitTest", id, isField));
}

/** Repeats `hitTest`, which is of the target's own document, until the target stands still. */
export async function awaitStandstill(
  target: Target,
  hitTest: () => Promise<HitTest>,
): Promise<ClickPoint> {
  const { frame, at } = target;
  let point: ClickPoint | undefined;
  await poll(MOVEMENT_TIMEOUT_MS, async () => {
    let hit = assertUncovered(await hitTest(), frame, target);
    const local = hit.point;
    let moving = hit.moving;
    for (const owner of at ? [] : frame.owners) {
      const outer = await owner.frame.call("hitTestThroughFrame", owner.id, hit.point);
      hit = assertUncovered(outer, owner.frame, target);
      moving ||= hit.moving;
    }
    point = { frame, local, top: at?.top ?? hit.point };
    return !moving;
  });
  return point as ClickPoint;
}

export function distance(one: Point, other: Point): number {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

export function shifted({ frame, local, top }: ClickPoint, to: Point): ClickPoint {
  return { frame, local: to, top: { x: top.x + to.x - local.x, y: top.y + to.y - local.y } };
}

function assertUncovered(hit: HitTest, frame: Frame, { node }: Target) {
  if ("point" in hit) return hit;
  const cover = coverOf(node, frame, hit.cover);
  const cause = hit.cover.length
    ? "is under another element, or takes no clicks."
    : `${OFF_SCREEN}, and no scrolling brings it into view. Keys may reach it: use press.`;
  throw elementError("target_obscured", node, cover ? describeCover(cover) : cause);
}

/** What to name of the elements that lie over a node, which `ids` lists from the inside out. */
export function coverOf(node: TreeNode, frame: Frame, ids: number[]): TreeNode | undefined {
  const around = ids.flatMap((id) => nodeById(frame, id) ?? []);
  const apart = around.filter((other) => !isInside(node, other));
  const root = around.at(-1);
  // A bare backdrop says nothing; the modal that it belongs to does.
  const modal =
    root && findAll(root, (other) => other.layer === "modal" && !isInside(node, other)).at(-1);
  return apart.find((other) => other.layer) ?? modal ?? apart.at(-1);
}

function describeCover(cover: TreeNode): string {
  const isButton = (node: TreeNode) => node.control && !node.unseen && node.role !== "link";
  const buttons = findAll(cover, (node) => node !== cover && isButton(node));
  const listed = buttons.slice(0, MAX_LISTED_BUTTONS).map(describeBriefly).join("; ");
  return `is covered by ${describeBriefly(cover)}. Deal with that first${listed && `: ${listed}`}.`;
}

export async function assertEnabled({ frame, id, node }: Target): Promise<void> {
  if (await frame.call("isDisabledById", id)) throw disabledError(node);
}

export function disabledError(node: TreeNode): BridgeError {
  const cause = "is disabled. Something else on the page has to be done first.";
  return elementError("target_disabled", node, cause);
}
