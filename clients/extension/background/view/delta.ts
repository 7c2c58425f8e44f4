// What was added, changed and removed since an agent last read a tab.

import type { Agent } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { clip } from "../privacy/clip.ts";
import { conversationKey } from "../state/conversations.ts";
import { type Entry, isWithin, type Line, markDuplicateNames } from "./lines.ts";
import { keyOf, type TreeNode } from "./nodes.ts";

export interface SeenLines {
  documentKey: string;
  bodies: Map<string, string>;
  inView: Set<string>;
}

interface DeltaOptions {
  /** Controls that hold the value that the agent entered. Their change is not reported. */
  asGiven?: Set<string>;
  /** After a scroll, what came into view is reported too. */
  scrolled?: boolean;
}

const MAX_BASELINES = 32;
const MAX_NEW_LINES = 40;
const MAX_REMOVALS_SHOWN = 5;
const MAX_REDRAWN_SHOWN = 8;
const MAX_REMOVAL_LENGTH = 50;

/** What each conversation last saw in each tab. */
const baselines = ownedByConnection(new BoundedMap<string, SeenLines>(MAX_BASELINES));

export function seenLinesOf(root: TreeNode, lines: Line[]): SeenLines {
  return {
    documentKey: root.document.key,
    bodies: new Map(lines.map((line) => [line.key, line.body])),
    inView: new Set(lines.filter((line) => line.node.inView).map((line) => line.key)),
  };
}

export function lastSeenLines(agent: Agent, tabId: number): SeenLines | undefined {
  return baselines.get(`${tabId} ${conversationKey(agent)}`);
}

export function rememberSeenLines(agent: Agent, root: TreeNode, lines: Line[]): void {
  baselines.set(`${root.document.tabId} ${conversationKey(agent)}`, seenLinesOf(root, lines));
}

export function forgetTab(tabId: number): void {
  for (const key of baselines.keys()) if (key.startsWith(`${tabId} `)) baselines.delete(key);
}

export function delta(
  before: SeenLines,
  lines: Line[],
  { asGiven, scrolled }: DeltaOptions = {},
): Entry[] {
  const keys = new Set(lines.map((line) => line.key));
  const goneBodies = [...before.bodies].filter(([key]) => !keys.has(key)).map(([, body]) => body);
  const gone = Map.groupBy(goneBodies, (body) => body);
  const [added, changed, revealed, redrawn]: [Line[], Line[], Line[], Line[]] = [[], [], [], []];
  for (const line of lines) {
    const old = before.bodies.get(line.key);
    if (old === undefined) {
      // Text that was only rendered again is not reported. Such a control is, as its ref is new.
      if (gone.get(line.body)?.pop() === undefined) added.push(line);
      else if (line.kind === "control" && !asGiven?.has(keyOf(line.node))) redrawn.push(line);
    } else if (old !== line.body) {
      const isAsGiven = asGiven?.has(line.key) && !line.node.states?.includes("invalid");
      if (!isAsGiven) changed.push(line);
    } else if (scrolled && line.node.inView && !before.inView.has(line.key)) {
      revealed.push(line);
    }
  }
  const removed = [...gone.values()].flat();
  const shown = removed.slice(0, MAX_REMOVALS_SHOWN).map((body) => clip(body, MAX_REMOVAL_LENGTH));
  const more = removed.length > shown.length ? [`and ${removed.length - shown.length} more`] : [];
  const isUrgent = (line: Line) => isWithin(line, ({ layer, role }) => layer || role === "alert");
  return [
    ...section("changed:", markDuplicateNames(changed)),
    ...section("added:", [...added.filter(isUrgent), ...added.filter((line) => !isUrgent(line))]),
    ...section("now in view:", revealed),
    ...(redrawn.length > MAX_REDRAWN_SHOWN
      ? [`${redrawn.length} controls were drawn again as before, and have new refs.`]
      : section("drawn again:", redrawn)),
    ...(removed.length ? [`removed: ${[...shown, ...more].join("; ")}`] : []),
  ];
}

/** So much is new that an outline says it better. */
export function isAnotherPage(before: SeenLines, root: TreeNode, lines: Line[]): boolean {
  if (before.documentKey !== root.document.key) return true;
  const changed = lines.filter((line) => before.bodies.get(line.key) !== line.body);
  if (changed.length <= MAX_NEW_LINES) return false;
  const bodies = new Set(before.bodies.values());
  const fresh = changed.filter((line) => !bodies.has(line.body)).length;
  const kept = lines.length - fresh;
  return fresh > MAX_NEW_LINES && kept < before.bodies.size / 2;
}

function section(title: string, lines: Line[]): Entry[] {
  return lines.length ? [title, ...lines] : [];
}
