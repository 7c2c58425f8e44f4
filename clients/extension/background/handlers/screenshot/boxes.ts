// Carries boxes from a frame's own viewport out into the tab's.

import type { Box } from "../../../protocol/tree.ts";
import type { Frame } from "../../tab/frame.ts";

export function intersection(one: Box, other: Box): Box {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  return {
    x,
    y,
    width: Math.max(0, Math.min(one.x + one.width, other.x + other.width) - x),
    height: Math.max(0, Math.min(one.y + one.height, other.y + other.height) - y),
  };
}

export function isEmpty({ width, height }: Box): boolean {
  return width < 1 || height < 1;
}

/** Each box as it lies in the tab: `whole`, and the part that its frames let be `shown`. */
export async function toTabCoordinates(frame: Frame, boxes: Box[]) {
  let placed = boxes.map((box) => ({ whole: box, shown: box }));
  for (let inner = frame; inner.owner && placed.length; inner = inner.owner.frame) {
    const { frame: parent, id } = inner.owner;
    const [outer, clips, { view }] = await Promise.all([
      parent.call("boxOf", id),
      parent.call("clipsOf", id),
      inner.call("viewport"),
    ]);
    const scale = outer.width / (view.width || 1);
    const moved = (box: Box): Box => ({
      x: outer.x + box.x * scale,
      y: outer.y + box.y * scale,
      width: box.width * scale,
      height: box.height * scale,
    });
    placed = placed.map(({ whole, shown }) => ({
      whole: moved(whole),
      shown: [outer, ...clips].reduce(intersection, moved(shown)),
    }));
  }
  return placed;
}
