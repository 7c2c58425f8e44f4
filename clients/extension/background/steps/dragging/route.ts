// `dragging/` has the parts of the drag step: where it goes, the gesture, and what came of it. This
// file finds the destination, and the point in it at which to let go.

import type { DropArea } from "../../../content/input/drop-result.ts";
import type { Step } from "../../../protocol/generated.ts";
import type { Point } from "../../../protocol/tree.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { locate } from "../../engine/locate.ts";
import type { ClickPoint } from "../../engine/targets/actionability.ts";
import { type Locator, matchesIn, type Target } from "../../engine/targets/targets.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Snapshot } from "../../tab/snapshot.ts";
import { closest, type TreeNode } from "../../view/nodes.ts";

const NUDGES = { before: -2, inside: 0, after: 2 };
const SHARES = { before: 0.15, inside: 0.5, after: 0.85 };
// A long list may reach out of view, and its lower part may be bare.
const DEPTH_IN_LIST = 20;

export async function findDestination(batch: Batch, to: Locator): Promise<Target> {
  const locator = to.text ? await narrowDestination(await batch.snapshot(), to) : to;
  return locate(batch, locator, "content", "act", true);
}

/** Adds which of several matches is meant. */
export async function narrowDestination(page: Snapshot, to: Locator): Promise<Locator> {
  const matches = await matchesIn(page, to, "content");
  // An empty list takes its name from its heading, and the two are one place.
  const [only, ...others] = matches.filter(
    ({ role, children }) => role !== "clickable" || children,
  );
  // The control that a view prints under this name comes before a mere text.
  const [control, another] = matches.filter((node) => node.control);
  const meant = only?.role === "heading" && !others.length ? only : !another && control;
  return meant && matches.length > 1 ? { ...to, nth: matches.indexOf(meant) } : to;
}

export class Route {
  /** Where it was last seen to end. */
  end: ClickPoint | undefined;

  private constructor(
    private readonly source: Target,
    readonly destination: Target,
    readonly position: NonNullable<Step["position"]>,
    private readonly isAcross: boolean,
    private readonly area: DropArea,
  ) {}

  static async of(source: Target, destination: Target, { position = "inside" }: Step) {
    const { frame, id, at } = destination;
    const isChecked = !at && frame === source.frame;
    const area = isChecked ? await frame.call("watchDrop", id, position) : {};
    const isAcross = position !== "inside" && !at && (await runsAcross(destination));
    return new Route(source, destination, position, isAcross, area);
  }

  /** Pixels to the right: a step towards the side of the destination where the item belongs. */
  get nudge(): number {
    return this.isAcross ? NUDGES[this.position] : 0;
  }

  /** Whether the page has made room for the item at its destination. */
  async hasArrived(): Promise<boolean> {
    return (await this.source.frame.call("dropResult")).at === "destination";
  }

  /** With `mayScroll`, it scrolls there and gives a point where the drag can rest. */
  async findEnd(mayScroll: boolean): Promise<ClickPoint> {
    const { frame, at } = this.destination;
    if (at) return { frame, ...at };
    const finding = this.pointInBox(mayScroll).then((local) => inTab(frame, local, mayScroll));
    // The page may redraw the destination while the item is over it.
    const end = await finding.catch((error) => {
      if (!this.end) throw error;
      return this.end;
    });
    this.end = end;
    return end;
  }

  /** In the box of the destination or its cell, or near the top of its list. */
  private async pointInBox(mayScroll: boolean): Promise<Point> {
    const { position } = this;
    const { list, cell } = this.area;
    const { frame, id, node } = this.destination;
    const boxId = list ?? cell ?? (position === "inside" ? node : itemAround(node)).id ?? id;
    const { x, y, width, height } = await frame.call(mayScroll ? "scrollToBox" : "boxOf", boxId);
    const [across, down] = this.isAcross ? [SHARES[position], 0.5] : [0.5, SHARES[position]];
    const point = list
      ? { x: x + width / 2, y: Math.max(y, 0) + Math.min(height / 2, DEPTH_IN_LIST) }
      : { x: x + width * across, y: y + height * down };
    return mayScroll ? frame.call("avoidAutoscroll", boxId, point) : point;
  }
}

/** What is dragged may cover a frame on the way, which is no reason to stop. */
async function inTab(frame: Frame, local: Point, mayScroll: boolean): Promise<ClickPoint> {
  let top = local;
  for (const owner of frame.owners) {
    const hit = mayScroll && (await owner.frame.call("hitTestThroughFrame", owner.id, top));
    const box = await owner.frame.call("boxOf", owner.id);
    top = hit && "point" in hit ? hit.point : { x: box.x + top.x, y: box.y + top.y };
  }
  return { frame, local, top };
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
