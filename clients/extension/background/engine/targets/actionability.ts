// Scrolls a target into view, waits until it stands still, and checks that nothing covers it.

import type { HitTest } from "../../../content/input/hit-test.ts";
import type { Point } from "../../../protocol/tree.ts";
import { poll } from "../../lib/time.ts";
import type { Frame } from "../../tab/frame.ts";
import { nodeById } from "../../tab/snapshot.ts";
import { describeBriefly } from "../../view/describe.ts";
import { findAll, isInside, type TreeNode } from "../../view/nodes.ts";
import type { Target } from "./targets.ts";
import { elementError } from "./targets.ts";

/** One point, in its frame and in the tab. */
export interface ClickPoint {
  frame: Frame;
  local: Point;
  top: Point;
}

const MOVEMENT_TIMEOUT_MS = 1500;
const CONTROLS_OF_A_COVER = 4;

export async function ensureActionable(target: Target, loosely = false): Promise<ClickPoint> {
  const { frame, id, at } = target;
  if (at) return { frame, ...at };
  let point: ClickPoint | undefined;
  await poll(MOVEMENT_TIMEOUT_MS, async () => {
    let hit = uncovered(await frame.call("hitTest", id, loosely), frame, target);
    const local = hit.point;
    let moving = hit.moving;
    for (let owner = frame.owner; owner; owner = owner.frame.owner) {
      hit = uncovered(
        await owner.frame.call("hitTestThroughFrame", owner.id, hit.point),
        owner.frame,
        target,
      );
      moving ||= hit.moving;
    }
    point = { frame, local, top: hit.point };
    return !moving;
  });
  return point as ClickPoint;
}

export function shifted({ frame, local, top }: ClickPoint, to: Point): ClickPoint {
  return { frame, local: to, top: { x: top.x + to.x - local.x, y: top.y + to.y - local.y } };
}

function uncovered(
  hit: HitTest,
  frame: Frame,
  { node }: Target,
): Exclude<HitTest, { cover: number[] }> {
  if ("point" in hit) return hit;
  const around = hit.cover.flatMap((id) => nodeById(frame, id) ?? []);
  const apart = around.filter((other) => !isInside(node, other));
  const root = around.at(-1);
  // A bare backdrop says nothing; the modal that it belongs to does.
  const modal =
    root && findAll(root, (other) => other.layer === "modal" && !isInside(node, other)).at(-1);
  const cover = apart.find((other) => other.layer) ?? modal ?? apart.at(-1);
  if (!cover) {
    const cause = hit.cover.length
      ? "is under another element, or takes no clicks"
      : "cannot be scrolled into view";
    throw elementError("target_obscured", node, `${cause}.`);
  }
  throw elementError(
    "target_obscured",
    node,
    `is covered by ${describeBriefly(cover)}. Deal with that first${coverButtons(cover)}.`,
  );
}

function coverButtons(cover: TreeNode): string {
  const buttons = findAll(
    cover,
    (node) => node !== cover && node.control && !node.unseen && node.role !== "link",
  );
  return buttons.length
    ? `: ${buttons.slice(0, CONTROLS_OF_A_COVER).map(describeBriefly).join("; ")}`
    : "";
}

export async function assertEnabled({ frame, id, node }: Target): Promise<void> {
  if (await frame.call("isDisabledById", id)) {
    throw elementError(
      "target_disabled",
      node,
      "is disabled. Something else on the page has to be done first.",
    );
  }
}
