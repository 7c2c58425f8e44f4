// Says where a dragged item is now, and fails the step if that is not where it was meant to go.

import type { DropResult } from "../../../content/input/drop-result.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { elementError, type Target } from "../../engine/targets/targets.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { nodeById } from "../../tab/snapshot.ts";
import { describeBriefly } from "../../view/describe.ts";
import { closest, findAll, isInside, type TreeNode } from "../../view/nodes.ts";
import type { Route } from "./route.ts";

/** Call after a new snapshot. `moved`: the page no longer looks as it did. */
export async function checkLanding(
  batch: Batch,
  source: Target,
  { destination, position, end }: Route,
  moved: boolean,
): Promise<void> {
  const { frame } = source;
  const landing = await frame.call("dropResult", end?.local).catch(ignoreFrameGone);
  if (!landing || landing.at === "destination") return;
  const item = landing.path?.map((id) => nodeById(frame, id)).find(Boolean);
  const name = describeBriefly(item?.parent ? item : source.node);
  if (landing.at === "elsewhere") {
    const place = placeOf(source, item, landing);
    const message = `${name} did not end at ${describeBriefly(destination.node)}. It is ${place}.`;
    throw new BridgeError("value_not_kept", message);
  }
  if (landing.at === "unmoved" && !moved && position !== "inside")
    throw elementError("value_not_kept", source.node, "stayed where it was.");
  // A drag from a point may draw or select, and a slider shows its value. Neither has an item.
  if (source.at || source.node.role === "slider" || batch.noEffect.has(batch.index)) return;
  const place = landing.isInPlace ? "where it was" : placeOf(source, item, landing);
  const text = `${name} is ${item ? place : "gone from its place"}.`;
  batch.tab.effects.add({ kind: "dragged", url: frame.origin, text });
}

function placeOf({ frame }: Target, item: TreeNode | undefined, { under, centre }: DropResult) {
  const title = under === undefined ? undefined : nodeById(frame, under);
  const cell = closest(item?.parent, ({ role }) => role.endsWith("cell"));
  // A calendar names the day on its number.
  const isLabel = (at: TreeNode) => at.name && at.role !== "text" && item && !isInside(item, at);
  const holder = cell
    ? (findAll(cell, (at) => (at === cell ? at.name : isLabel(at)))[0] ?? cell)
    : closest(item?.parent, (at) => at.parent && at.name && !at.control);
  const siblings = item?.parent?.children ?? [];
  const previous = siblings.slice(0, item && siblings.indexOf(item)).findLast(({ id }) => id);
  const place = [
    title && `under ${describeBriefly(title)}`,
    holder && `in ${describeBriefly(holder)}`,
    previous && previous !== title && previous !== holder && `after ${describeBriefly(previous)}`,
    centre && !frame.owner && `at x ${centre.x}, y ${centre.y}`,
  ];
  return place.filter(Boolean).join(", ") || "in another place";
}
