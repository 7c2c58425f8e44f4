// This folder has the modes of `observe` that are for a page's developer: `react`, here, and
// `storage`. The `react` view lists the component tree, with each control under its component.

import { BridgeError } from "../../../protocol/errors.ts";
import { ignoreBrowserError, ignoring } from "../../lib/errors.ts";
import { withTimeout } from "../../lib/time.ts";
import { counted } from "../../privacy/clip.ts";
import type { Frame } from "../../tab/frame.ts";
import { nodeById, type Snapshot } from "../../tab/snapshot.ts";
import { findAll, type TreeNode } from "../../view/nodes.ts";
import type { View } from "../../view/paging.ts";
import { NO_REGEX_MATCH } from "../../view/pattern.ts";
import { NO_MATCH, type Search } from "../../view/query.ts";
import {
  filterItems,
  flatten,
  itemsOf,
  NO_HANDLER,
  printItems,
  textOfItem,
} from "./react-lines.ts";
import { parseReport, type ReactTree } from "./react-tree.ts";

const FRAME_TIMEOUT_MS = 3000;

export async function reactView(
  { root, frames }: Snapshot,
  scopeRoot: TreeNode,
  { query, pattern }: Search,
): Promise<View> {
  const [top] = frames;
  const trees = await readTrees(frames);
  if (!trees.some((tree) => tree?.roots.length)) return { entries: [withoutReact(trees[0])] };

  const inScope = findAll(scopeRoot, () => true);
  const scope = scopeRoot === root ? undefined : new Set(inScope);
  const documents = await Promise.all(
    frames.map(async (frame, index) => {
      const nodeOf = (id: number) => nodeById(frame, id);
      const all = itemsOf(trees[index]?.roots ?? [], { nodeOf, scope });
      const flat = flatten(all);
      const among = pattern && new Set(await pattern.filter(flat, (item) => [textOfItem(item)]));
      return { frame, all: flat, wanted: filterItems(all, query, among) };
    }),
  );
  const lines = documents.flatMap(({ frame, wanted }) =>
    frame === top || !wanted.length
      ? printItems(wanted)
      : [`frame ${frame.origin}`, ...printItems(wanted, 1)],
  );

  const items = documents.flatMap(({ all }) => all);
  const ofReact = new Set(items.map(({ subject }) => subject));
  const outside = inScope.filter((node) => node.control && !ofReact.has(node)).length;
  const withoutHandler = items.filter(
    ({ details, isInScope }) => isInScope && details === NO_HANDLER,
  ).length;
  const controlsNote = (count: number, what: string) =>
    count > 0 && `${counted(count, "control")} ${what}.`;
  const isCut = trees.some((tree) => tree?.isCut);
  const isSearch = !!(query || pattern);
  const notes = [
    !trees[0]?.roots.length && trees[0]?.isServerRendered && withoutReact(trees[0]),
    isCut && "The tree is too large, and only its start was read.",
    !isSearch && controlsNote(withoutHandler, "with no handler in React"),
    !isSearch && !isCut && controlsNote(outside, "outside React, or not hydrated"),
    !lines.length &&
      (isSearch ? `${query ? NO_MATCH : NO_REGEX_MATCH}.` : "React did not render this."),
  ];
  return { entries: [...notes.filter((note) => typeof note === "string"), ...lines] };
}

export function readTrees(frames: Frame[]): Promise<(ReactTree | undefined)[]> {
  const [top, ...inner] = frames as [Frame, ...Frame[]];
  return Promise.all([
    readTree(top),
    ...inner.map((frame) =>
      withTimeout(FRAME_TIMEOUT_MS, readTree(frame).catch(ignoring(BridgeError)), () => undefined),
    ),
  ]);
}

/** The report comes through the content script, so it is of this very document. */
async function readTree(frame: Frame): Promise<ReactTree | undefined> {
  const reportsBefore = await frame.call("listenForReact");
  await chrome.scripting
    .executeScript({
      target: { tabId: frame.tabId, frameIds: [frame.frameId] },
      world: "MAIN",
      injectImmediately: true,
      files: ["react.js"],
    })
    // There is no report then, or no document to ask for one.
    .catch(ignoreBrowserError);
  const report = await frame.call("reactReport", reportsBefore);
  return report ? parseReport(report.json, report.hosts) : undefined;
}

function withoutReact(tree: ReactTree | undefined): string {
  if (!tree) return "React's tree could not be read: the page blocks scripts, or interferes.";
  return tree.isServerRendered
    ? "React rendered this page on the server, and it never hydrated: its controls have no handlers. Its script failed, or is still loading."
    : "No React runs in this page. If it should, its script failed or is still loading, so it never rendered or hydrated.";
}
