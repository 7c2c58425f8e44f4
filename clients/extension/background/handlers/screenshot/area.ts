// Which part of the page a screenshot shows.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Box } from "../../../protocol/tree.ts";
import type { Target } from "../../engine/targets/targets.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { awaitPause } from "../../tab/user-input.ts";
import { intersection, isEmpty, toTabCoordinates } from "./boxes.ts";

export interface Area {
  /** In CSS pixels from the viewport's corner. */
  box: Box;
  /** The picture's pixels for each CSS pixel, were there no limit. */
  density: number;
  /** What is left out. */
  cut?: string;
}

// Anything taller is cut here, since scaling it down further would leave nothing to read.
const MAX_ASPECT_RATIO = 3;

function maxHeightFor(view: Box): number {
  return Math.max(view.height, view.width * MAX_ASPECT_RATIO);
}

export async function viewportArea(top: Frame): Promise<Area> {
  const { view } = await top.call("viewport");
  return { box: { ...view, x: 0, y: 0 }, density: 1 };
}

export async function pageArea(top: Frame): Promise<Area> {
  const { view, pageHeight } = await top.call("viewport");
  const height = Math.min(pageHeight, maxHeightFor(view));
  const from = Math.min(view.y, pageHeight - height);
  const box = { x: 0, y: from - view.y, width: view.width, height };
  if (height < pageHeight) {
    const [first, last] = [from, from + height].map(Math.round);
    const cut = `Shows ${first} to ${last} of ${pageHeight} px. Scroll, then take another.`;
    return { box, density: 1, cut };
  }
  const hasPane = await top.call("hasScrollingPane");
  const cut = hasPane ? "A pane scrolls by itself. Scroll it, then take another." : undefined;
  return { box, density: 1, cut };
}

export async function elementArea(top: Frame, target: Target): Promise<Area> {
  const { whole, shown } = await boxInTab(target);
  const { view, pageHeight, pixelRatio } = await top.call("viewport");
  const page = { x: 0, y: -view.y, width: view.width, height: pageHeight };
  const box = intersection(shown, page);
  box.height = Math.min(box.height, maxHeightFor(view));
  if (isEmpty(box))
    throw new BridgeError("target_obscured", "That is not on show. Open what holds it first.");
  const ownWidth = await target.frame.call("naturalWidth", target.id);
  const size = ({ width, height }: Box) => `${Math.round(width)}x${Math.round(height)}`;
  return {
    box,
    density: ownWidth ? ownWidth / whole.width : pixelRatio,
    cut: covers(box, whole)
      ? undefined
      : `Shows ${size(box)} of its ${size(whole)} px. Scroll, then take the viewport.`,
  };
}

/** Scrolls only if it has to. Gives the frames in which it did. */
export async function scrollIntoView(tab: Tab, top: Frame, target: Target): Promise<Frame[]> {
  const { whole, shown } = await boxInTab(target);
  if (covers(intersection(shown, (await viewportArea(top)).box), whole)) return [];
  await awaitPause(tab);
  const path: { frame: Frame; id: number }[] = [target];
  for (let owner = target.frame.owner; owner; owner = owner.frame.owner) path.unshift(owner);
  for (const { frame, id } of path) await frame.call("rememberScroll", id);
  for (const { frame, id } of path) await frame.call("scrollToMiddle", id);
  return path.map(({ frame }) => frame);
}

async function boxInTab({ frame, id }: Target): Promise<{ whole: Box; shown: Box }> {
  const [box, clips] = await Promise.all([frame.call("boxOf", id), frame.call("clipsOf", id)]);
  const [placed, clipped] = await toTabCoordinates(frame, [box, clips.reduce(intersection, box)]);
  return { whole: placed?.whole ?? box, shown: clipped?.shown ?? box };
}

function covers(part: Box, whole: Box): boolean {
  return part.width > whole.width - 1 && part.height > whole.height - 1;
}
