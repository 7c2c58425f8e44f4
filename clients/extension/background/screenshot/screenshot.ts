// The `screenshot` request: choose the area, capture it, hide what may not be seen, and label it.

import { BridgeError } from "../../protocol/errors.ts";
import { LIMITS, type Screenshot } from "../../protocol/generated.ts";
import type { Box } from "../../protocol/tree.ts";
import { reach } from "../act/reach.ts";
import { targetOf } from "../act/targets.ts";
import type { Caller } from "../page/access.ts";
import type { Frame } from "../page/frame.ts";
import { nodeByRef, type Snapshot, takeSnapshot } from "../page/snapshot.ts";
import { acrossNavigation, type Tab } from "../page/tab.ts";
import { chooseTab, rememberTab } from "../page/tabs.ts";
import { refTo } from "../view/describe.ts";
import { findAll, type TreeNode } from "../view/nodes.ts";
import { clipToTokens } from "../view/tokens.ts";
import { capture } from "./capture.ts";
import { Picture } from "./picture.ts";

// A longer page is cut here, since scaling it down further would leave nothing to read.
const TALLEST_IN_WIDTHS = 3;
const MOST_MARKS = 200;

export async function screenshot(request: Screenshot, caller: Caller): Promise<object> {
  if (request.ref && request.fullPage)
    throw new BridgeError("invalid_tool_input", "Give ref or fullPage, not both.");
  const tab = await chooseTab(caller.agent, request);
  const endTurn = await tab.turns.take(caller.timeoutMs / 2);
  try {
    return await acrossNavigation(() => shoot(tab, request, caller));
  } finally {
    endTurn();
  }
}

async function shoot(tab: Tab, request: Screenshot, caller: Caller): Promise<object> {
  const top = await tab.enter(caller, "read");
  await tab.debugger.attach();
  rememberTab(caller.agent, tab.id);
  const snapshot = await takeSnapshot(tab, caller);
  const node = request.ref ? await nodeByRef(snapshot, request.ref) : undefined;
  // What covers the element is worth seeing too.
  if (node) await reach(targetOf(snapshot, node), true).catch(() => {});

  const { view, pageHeight, pixelRatio } = await top.call("viewport");
  let area: Box = { ...view, x: 0, y: 0 };
  let density = 1;
  if (node) {
    const { frame, id } = targetOf(snapshot, node);
    const [box] = await boxesInTab(frame, [id]);
    if (!box || box.width < 1 || box.height < 1)
      throw new BridgeError("target_obscured", `${request.ref} is not on show.`);
    area = box;
    density = ((await frame.call("naturalWidth", id)) || box.width * pixelRatio) / box.width;
  } else if (request.fullPage) {
    const tallest = Math.max(view.height, view.width * TALLEST_IN_WIDTHS);
    const from = pageHeight > tallest ? Math.min(view.y, pageHeight - tallest) : 0;
    area = { x: 0, y: from - view.y, width: view.width, height: Math.min(pageHeight, tallest) };
  }
  const scale = Math.min(density, LIMITS.SCREENSHOT_PIXELS / Math.max(area.width, area.height));

  // Asked before and after, so that nothing slips through by moving or appearing in between.
  const hiddenBefore = await hiddenBoxes(snapshot);
  const picture = new Picture(await capture(tab, area, view, scale / pixelRatio), area, scale);
  picture.mask([...hiddenBefore, ...(await hiddenBoxes(await takeSnapshot(tab, caller, "shape")))]);
  // Throws if another document, perhaps not granted, was in the picture.
  await top.call("version");
  if (request.grid) picture.drawGrid();
  if (request.marks)
    picture.drawMarks(await marksOf(snapshot, picture, !node && !request.fullPage));

  const isCut = request.fullPage && area.height < pageHeight;
  const rounded = (value: number) => Math.round(value * 1000) / 1000;
  return {
    tabId: tab.id,
    url: clipToTokens(snapshot.url, 80),
    ...picture.size,
    scale: rounded(scale),
    ...((area.x !== 0 || area.y !== 0) && { x: Math.round(area.x), y: Math.round(area.y) }),
    ...(isCut && {
      cut: `Shows ${Math.round(area.height)} of ${Math.round(pageHeight)} px. Scroll, then take another.`,
    }),
    ...(await picture.encode()),
  };
}

async function boxesInTab(frame: Frame, ids: number[]): Promise<(Box | null)[]> {
  return inTab(frame, await frame.call("boxesOf", ids));
}

async function inTab<Boxes extends (Box | null)[]>(frame: Frame, boxes: Boxes): Promise<Boxes> {
  if (!frame.owner || !boxes.length) return boxes;
  const [outer] = await boxesInTab(frame.owner.frame, [frame.owner.id]);
  const scale = (outer?.width ?? 0) / ((await frame.call("viewport")).view.width || 1);
  const moved = (box: Box): Box => ({
    x: (outer?.x ?? 0) + box.x * scale,
    y: (outer?.y ?? 0) + box.y * scale,
    width: box.width * scale,
    height: box.height * scale,
  });
  return boxes.map((box) => box && moved(box)) as Boxes;
}

/** Secret fields, and every embedded document that is not known to be granted. */
async function hiddenBoxes({ frames }: Snapshot): Promise<Box[]> {
  const perFrame = frames.map(async (frame) => {
    const granted = frames.flatMap(({ owner }) => (owner?.frame === frame ? [owner.id] : []));
    return inTab(frame, await frame.call("privateBoxes", granted));
  });
  return (await Promise.all(perFrame)).flat();
}

async function marksOf(
  { root, frames }: Snapshot,
  picture: Picture,
  inViewOnly: boolean,
): Promise<[string, Box][]> {
  const marks: [string, Box][] = [];
  for (const frame of frames) {
    const nodes = findAll(
      root,
      (node) =>
        node.control &&
        (inViewOnly ? node.inView : !node.unseen) &&
        node.document.key === frame.key,
    );
    const boxes = await boxesInTab(
      frame,
      nodes.map((node) => node.id as number),
    );
    for (const [index, box] of boxes.entries()) {
      const node = nodes[index] as TreeNode;
      if (box && picture.shows(box) && marks.length < MOST_MARKS) marks.push([refTo(node), box]);
    }
  }
  return marks;
}
