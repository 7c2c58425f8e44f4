// `kept/` keeps a document's tree from one reading to the next. If nothing that the tree depends on
// has changed, it stands. Otherwise the page is walked again, without the rows that are provably as
// they were. See "Keeping the tree" in docs/development/internals.md.

import { KEPT, type PageNode } from "../../../protocol/tree.ts";
import { onDisconnect } from "../../lib/connection.ts";
import { findElement, idOf } from "../../lib/element-ids.ts";
import type { Palette } from "../../visibility/colours.ts";
import { Visibility } from "../../visibility/index.ts";
import { TreeBuilder } from "../build.ts";
import type { BuiltTree } from "../context.ts";
import { finish } from "../index.ts";
import { takeNewHandlers } from "../roleless-controls.ts";
import { Census } from "./census.ts";
import { ChangeLog, type Changes } from "./changes.ts";
import { type Gauge, holds } from "./gauges.ts";
import { type KeptRow, RowKeeper } from "./rows.ts";
import type { Root } from "./sheets.ts";
import { survey } from "./survey.ts";

interface Reading {
  serial: number;
  log: ChangeLog;
  focused: Element | null;
  scroll: string;
  backdrop: string;
  gauges: Gauge[];
  rows: Map<Element, KeptRow>;
  /** Their text is in a script. */
  editors: Element[];
}

let last: Reading | undefined;
// Outlives the connection, so that no number comes twice.
let serial = 0;
let pageNodes: PageNode[] = [];

onDisconnect(() => {
  last?.log.stop();
  [last, pageNodes] = [undefined, []];
});

/** The last tree of the whole document. */
export function lastPageNodes(): PageNode[] {
  return pageNodes;
}

/**
 * `held` is the serial of the tree that the worker has. What it has of this one is left out.
 * `complete` gets each new tree before that.
 */
export function readPage(
  focused: Element | null,
  backdrop: Palette,
  held: number | undefined,
  complete: (root: PageNode, built: BuiltTree) => void,
): { root: PageNode; serial: number } {
  const page = document.documentElement;
  const before = last?.serial === held ? last : undefined;
  const now = survey(last?.log.census() ?? new Census());
  const [scroll, under] = [`${scrollX} ${scrollY}`, String(backdrop)];
  const others = [...takeNewHandlers(), ...(before?.editors ?? [])];
  if (before && before.focused !== focused)
    others.push(...[before.focused ?? [], focused ?? []].flat());
  const changes = now && before?.log.until(now, others);
  const isInPlace = before?.scroll === scroll && before.backdrop === under;
  if (changes?.touched.size === 0 && isInPlace && before.gauges.every(holds))
    return { root: { role: KEPT, id: idOf(page) }, serial };

  last?.log.stop();
  last = undefined;
  const offered = new Map(changes && before?.backdrop === under ? before.rows : []);
  const { built, keeper } = walk(focused, backdrop, now?.census.roots, offered, changes);
  const taken = new Map(keeper?.taken.map(({ row: { node } }) => [node, node.id]));
  const root: PageNode = { role: "page", id: idOf(page), inView: true, children: built.nodes };
  complete(root, built);
  pageNodes = built.nodes;
  serial++;
  if (now && keeper) {
    const [log, gauges, rows] = [new ChangeLog(now), keeper.gauges(), keeper.kept];
    const editors = built.editors.flatMap(({ id }) => findElement(id ?? 0) ?? []);
    last = { serial, log, focused, scroll, backdrop: under, gauges, rows, editors };
  }
  return { root: taken.size ? without(taken, root) : root, serial };
}

/** Walks again for as long as the review finds a verdict wrong, or a row that was needed. */
function walk(
  focused: Element | null,
  backdrop: Palette,
  roots: Root[] | undefined,
  offered: Map<Element, KeptRow>,
  changes: Changes | undefined,
) {
  for (let [hasRepeated, misses] = [false, 0]; ; ) {
    const visibility = new Visibility(backdrop);
    const keeper = roots && new RowKeeper(visibility, offered, changes);
    const builder = new TreeBuilder(document.documentElement, visibility, focused, keeper);
    if (visibility.review() && !hasRepeated) {
      hasRepeated = true;
      continue;
    }
    const built = finish(builder, visibility);
    const needed = keeper?.finish(roots ?? []) ?? [];
    if (!needed.length) return { built, keeper };
    for (const row of needed) offered.delete(row);
    if (misses++) offered.clear();
    hasRepeated = false;
  }
}

/** A row that got a new id meanwhile is sent again. */
function without(taken: Map<PageNode, number | undefined>, node: PageNode): PageNode {
  if (taken.has(node)) return taken.get(node) === node.id ? { role: KEPT, id: node.id } : node;
  const children = node.children?.map((child) => without(taken, child));
  return children ? { ...node, children } : node;
}
