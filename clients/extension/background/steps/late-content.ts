// Content that comes after a page has come to rest, and that a read should not miss.

import { textOf } from "../../protocol/tree.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { poll, sleep } from "../lib/time.ts";
import type { Snapshot } from "../tab/snapshot.ts";
import { findAll, hasState, type TreeNode } from "../view/nodes.ts";

const TIMEOUT_MS = 4000;
const FALLBACK_DELAY_MS = 400;
const FRAME_SWAP_MS = 1000;

/** A page describes its canvas a while after it has drawn it, and shows no sign of that work. */
export async function awaitCanvasFallback(batch: Batch): Promise<void> {
  const look = async () => {
    const { root } = await batch.snapshot("shape");
    return textOf(findAll(root, (node) => node.role === "canvas" && findAll(node, isTable)[0]));
  };
  const end = Date.now() + TIMEOUT_MS;
  for (let [before, now] = ["", await look()]; now !== before && Date.now() < end; ) {
    await sleep(FALLBACK_DELAY_MS);
    batch.assertRunning();
    [before, now] = [now, await look()];
  }
}

function isTable({ role }: TreeNode): boolean {
  return role === "table";
}

/** A frame that is still on its way, such as the preview of a PDF, is worth a short wait. */
export async function loadedSnapshot(batch: Batch): Promise<Snapshot> {
  const isLoading = async () => (await batch.tab.info()).status === "loading";
  const wasLoading = await isLoading();
  let snapshot = await batch.snapshot("values");
  const hasFrame = (isWanted: (frame: TreeNode) => boolean) =>
    snapshot.frames.some(({ tree }) => tree?.frameNodes.some(isWanted));
  if (wasLoading && hasFrame((frame) => isUnreadable(frame) || isEmpty(frame))) {
    await poll(TIMEOUT_MS, async () => batch.isInterrupted || !(await isLoading()));
    snapshot = await batch.snapshot("values");
  }
  // A frame also has no document for a moment while the browser puts its viewer there.
  const end = Date.now() + FRAME_SWAP_MS;
  while (hasFrame(isUnreadable) && Date.now() < end && !batch.isInterrupted) {
    await sleep(FRAME_SWAP_MS / 5);
    snapshot = await batch.snapshot("values");
  }
  return snapshot;
}

function isUnreadable(frame: TreeNode): boolean {
  return hasState(frame, "unreadable") && !frame.children;
}

function isEmpty(frame: TreeNode): boolean {
  return !frame.states && !frame.children?.[0]?.children?.length;
}
