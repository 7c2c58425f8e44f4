// This folder answers `screenshot`. It chooses the area, captures it, and paints over secrets and
// frames that are not granted. Then it draws the grid or the refs that were asked for.

import { toBase64 } from "../../../protocol/base64.ts";
import { MASK_HIGHLIGHT } from "../../../protocol/content-messages.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import { LIMITS, type Screenshot } from "../../../protocol/generated.ts";
import type { Box } from "../../../protocol/tree.ts";
import { targetOf } from "../../engine/targets/targets.ts";
import { keepFile } from "../../files/store.ts";
import { ignoreBrowserError } from "../../lib/errors.ts";
import { poll } from "../../lib/time.ts";
import type { Caller } from "../../permissions/access.ts";
import { requestStateOf } from "../../state/request-state.ts";
import { tabNumberOf } from "../../state/tab-numbers.ts";
import type { Frame } from "../../tab/frame.ts";
import { secretPlaces } from "../../tab/masked-values.ts";
import { markPageSeen } from "../../tab/seen-page.ts";
import { nodeById, nodeByRef, type Snapshot, sourceOf, takeSnapshot } from "../../tab/snapshot.ts";
import { retryAcrossNavigation, type Tab } from "../../tab/tab.ts";
import { chooseTab } from "../../tab/tabs.ts";
import { refTo } from "../../view/describe.ts";
import { picturedText } from "../../view/document-text.ts";
import { findAll, isInside, type TreeNode } from "../../view/nodes.ts";
import { clipToTokens } from "../../view/tokens.ts";
import { type Area, elementArea, pageArea, scrollIntoView, viewportArea } from "./area.ts";
import { isEmpty, toTabCoordinates } from "./boxes.ts";
import { capture, tryInEach } from "./capture.ts";
import { Picture } from "./picture.ts";

const MASK_STYLE = `::highlight(${MASK_HIGHLIGHT}) { color: transparent; text-shadow: none }`;
const MAX_MARKS = 200;
const PAINT_TIMEOUT_MS = 2000;

export async function screenshot(request: Screenshot, caller: Caller): Promise<object> {
  if (request.ref && request.fullPage)
    throw new BridgeError("invalid_tool_input", "Give ref or fullPage, not both.");
  const tab = await chooseTab(caller.agent, request);
  const unlock = await tab.lock.acquire(caller.timeoutMs / 2, caller);
  try {
    return await retryAcrossNavigation(() => takeScreenshot(tab, request, caller));
  } finally {
    unlock();
  }
}

async function takeScreenshot(tab: Tab, request: Screenshot, caller: Caller): Promise<object> {
  const top = await tab.enter(caller, "read");
  await tab.debugger.attach();
  await tab.viewport.zoomOut(top);
  const snapshot = await takeSnapshot(tab, caller);
  markPageSeen(caller.agent, tab, snapshot);
  const target = request.ref && targetOf(snapshot, await nodeByRef(snapshot, request.ref));
  const scrolled = target ? await scrollIntoView(tab, top, target) : [];
  // A grid's numbers hold only while the page stays where it is.
  const toRestore = request.grid ? [] : scrolled;
  try {
    if (target && scrolled.length && tab.debugger.isAttached)
      await awaitFramesPainted(snapshot, target.node);
    const area = await (target
      ? elementArea(top, target)
      : (request.fullPage ? pageArea : viewportArea)(top));
    const picture = await maskedPicture(tab, caller, top, snapshot, area);
    requestStateOf(caller.agent).pictured = () =>
      picturedText(target ? target.node : snapshot.root, !!(target || request.fullPage));
    if (request.grid) picture.drawGrid();
    const marks = request.marks ? await marksOf(snapshot, picture) : [];
    picture.drawMarks(marks.slice(0, MAX_MARKS));
    const cuts = [
      area.cut,
      marks.length > MAX_MARKS && `Marks ${MAX_MARKS} of ${marks.length} controls.`,
    ].filter(Boolean);
    const file = await picture.encode();
    const [x, y] = [area.box.x, area.box.y].map(Math.round);
    const undone = await tab.viewport.takeNotice(caller.agent);
    return {
      tabId: tabNumberOf(tab.id),
      url: clipToTokens(snapshot.url, 80),
      ...picture.size,
      scale: Math.round(picture.scale * 1000) / 1000,
      ...((x || y) && !toRestore.length ? { x, y } : {}),
      ...(cuts.length ? { cut: cuts.join(" ") } : {}),
      ...(request.keep && { fileId: keepFile(caller.agent, file, sourceOf(snapshot).origins) }),
      ...(undone && { effects: { viewport: [undone] } }),
      mimeType: file.type,
      base64: toBase64(new Uint8Array(await file.arrayBuffer())),
    };
  } finally {
    await tryInEach(toRestore, (frame) => frame.call("restoreScroll"));
  }
}

/**
 * Chromium paints another site's frame only once it is in view, and a capture does not wait.
 * See test_an_element_that_is_scrolled_away.
 */
async function awaitFramesPainted({ frames }: Snapshot, target: TreeNode): Promise<void> {
  const pictured = frames.filter(({ owner }) => {
    const node = owner && nodeById(owner.frame, owner.id);
    return node && (isInside(target, node) || isInside(node, target));
  });
  const drawn = pictured.map(async (frame) => {
    await frame.call("requestPaint");
    await poll(PAINT_TIMEOUT_MS, () => frame.call("hasPainted"));
  });
  await Promise.all(drawn);
}

async function maskedPicture(
  tab: Tab,
  caller: Caller,
  top: Frame,
  snapshot: Snapshot,
  { box, density }: Area,
): Promise<Picture> {
  const scale = Math.min(density, LIMITS.SCREENSHOT_PIXELS / Math.max(box.width, box.height));
  const { view, pixelRatio } = await top.call("viewport");
  const styled = snapshot.frames.filter((frame) => secretPlaces(frame).some(({ text }) => text));
  const styles = styled.map(({ frameId }) => ({
    target: { tabId: tab.id, frameIds: [frameId] },
    css: MASK_STYLE,
  }));
  try {
    await Promise.all(styles.map((style) => chrome.scripting.insertCSS(style)));
    const before = await privateBoxes(snapshot, "applyMasks");
    const picture = new Picture(await capture(tab, box, view, scale / pixelRatio), box, scale);
    // Asked again, so that nothing slips through by appearing in between.
    const after = await privateBoxes(await takeSnapshot(tab, caller, "shape"), "removeMasks");
    picture.mask([...before, ...after]);
    // Throws if another document, perhaps not granted, was in the picture.
    await Promise.all(snapshot.frames.map((frame) => frame.call("version")));
    return picture;
  } catch (error) {
    await tryInEach(snapshot.frames, (frame) => frame.call("removeMasks", [], []));
    throw error;
  } finally {
    await Promise.all(
      styles.map((css) => chrome.scripting.removeCSS(css).catch(ignoreBrowserError)),
    );
  }
}

/** Secret fields, masked text, and every embedded document that is not known to be granted. */
async function privateBoxes(
  { frames }: Snapshot,
  call: "applyMasks" | "removeMasks",
): Promise<Box[]> {
  const perFrame = frames.map(async (frame) => {
    const granted = frames.flatMap(({ owner }) => (owner?.frame === frame ? [owner.id] : []));
    return toTabCoordinates(frame, await frame.call(call, granted, secretPlaces(frame)));
  });
  const boxes = (await Promise.all(perFrame)).flat().map(({ shown }) => shown);
  return boxes.filter((box) => !isEmpty(box));
}

async function marksOf({ root, frames }: Snapshot, picture: Picture): Promise<[string, Box][]> {
  const marks: [string, Box][] = [];
  const controls = findAll(root, (node) => node.control && !node.unseen);
  for (const frame of frames) {
    const nodes = controls.filter((node) => node.document.key === frame.key);
    const ids = nodes.map((node) => node.id as number);
    const placed = await toTabCoordinates(frame, await frame.call("uncoveredBoxes", ids));
    for (const [index, node] of nodes.entries()) {
      const box = placed[index]?.shown;
      if (box && !isEmpty(box) && picture.shows(box)) marks.push([refTo(node), box]);
    }
  }
  return marks;
}
