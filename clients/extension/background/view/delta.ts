// What was added, changed and removed since an agent last read a tab.

import type { Agent } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { clip } from "../privacy/clip.ts";
import { conversationKey } from "../state/conversations.ts";
import {
  type Entry,
  isWithin,
  type Line,
  markDuplicateNames,
  regionAt,
  regionsAround,
} from "./lines.ts";
import { keyOf, type TreeNode } from "./nodes.ts";
import { forgetSites } from "./seen-site.ts";

export interface SeenLines {
  documentKey: string;
  bodies: Map<string, string>;
  inView: Set<string>;
  /** For a line in a row, a dialog or a menu: the key of that. */
  owners: Map<string, string>;
}

export interface DeltaOptions {
  /** Controls that hold the value that the agent entered. Their change is not reported. */
  asGiven?: Set<string>;
  /** After a scroll, what came into view is reported too. */
  scrolled?: boolean;
  /** Another part of the result has the line. */
  isSaid?: (line: Line) => boolean;
}

const MAX_BASELINES = 32;
const MAX_NEW_LINES = 40;
const MIN_ROUTE_LINES = { fresh: 3, gone: 2 };
// A dialog that was drawn anew with this share of new lines is another dialog.
const OTHER_LAYER_SHARE = 1 / 3;
const MAX_REMOVALS_SHOWN = 5;
const MAX_REDRAWN_SHOWN = 20;
const MAX_REMOVAL_LENGTH = 50;

/** What each conversation last saw in each tab. */
const baselines = ownedByConnection(new BoundedMap<string, SeenLines>(MAX_BASELINES));

export function seenLinesOf(root: TreeNode, lines: Line[]): SeenLines {
  const owners = new Map<string, string>();
  for (const line of lines) {
    const owner = line.parent ?? layerAround(line);
    if (owner) owners.set(line.key, owner.key);
  }
  return {
    owners,
    documentKey: root.document.key,
    bodies: new Map(lines.map((line) => [line.key, line.body])),
    inView: new Set(lines.filter((line) => line.node.inView).map((line) => line.key)),
  };
}

export function lastSeenLines(agent: Agent, tabId: number): SeenLines | undefined {
  return baselines.get(`${tabId} ${conversationKey(agent)}`);
}

export function rememberSeenLines(agent: Agent, root: TreeNode, lines: Line[]): void {
  rememberSeen(agent, root, seenLinesOf(root, lines));
}

export function rememberSeen(agent: Agent, root: TreeNode, seen: SeenLines): void {
  baselines.set(`${root.document.tabId} ${conversationKey(agent)}`, seen);
}

/** What an agent knows after it was shown only some of the lines. The other changes are still news. */
export function withShown(
  before: SeenLines,
  root: TreeNode,
  lines: Line[],
  shown: Line[],
): SeenLines {
  const { twins, gone } = matchRedrawn(before, lines, new Set());
  const known = seenLinesOf(root, [...shown, ...twins]);
  const stays = new Set([...gone, ...lines.map(({ key }) => key)]);
  return {
    ...before,
    bodies: new Map([...[...before.bodies].filter(([key]) => stays.has(key)), ...known.bodies]),
    owners: new Map([...before.owners, ...known.owners]),
  };
}

export function forgetTab(tabId: number): void {
  for (const key of baselines.keys()) if (key.startsWith(`${tabId} `)) baselines.delete(key);
  forgetSites(tabId);
}

export function delta(
  before: SeenLines,
  lines: Line[],
  { asGiven, scrolled, isSaid = () => false }: DeltaOptions = {},
): Entry[] {
  const opened = openedLayers(before, lines);
  const { twins, gone } = matchRedrawn(before, lines, opened);
  const [added, changed, revealed, redrawn]: [Line[], Line[], Line[], Line[]] = [[], [], [], []];
  for (const line of lines) {
    if (opened.has(line)) continue;
    const old = before.bodies.get(line.key);
    if (old === undefined) {
      // Text that was only rendered again is not reported. Such a control is, as its ref is new.
      if (!twins.has(line)) added.push(line);
      else if (line.kind === "control" && !asGiven?.has(keyOf(line.node))) redrawn.push(line);
    } else if (old !== line.body) {
      const isAsGiven = asGiven?.has(line.key) && !line.node.states?.includes("invalid");
      if (!isAsGiven) changed.push(line);
    } else if (scrolled && line.node.inView && !before.inView.has(line.key)) {
      revealed.push(line);
    }
  }
  const section = (title: string, some: Line[]): Entry[] => {
    // A read has the words of a control, but not its state.
    const unsaid = some.filter((line) => (some === changed && line.node.states) || !isSaid(line));
    const shown = some === changed ? markDuplicateNames(withoutEchoes(unsaid)) : unsaid;
    return shown.length ? [title, ...shown] : [];
  };
  const isUrgent = (line: Line) => isWithin(line, ({ layer, role }) => layer || role === "alert");
  const changes = section("changed:", changed);
  const additions = section("added:", [
    ...opened,
    ...added.filter(isUrgent),
    ...added.filter((line) => !isUrgent(line)),
  ]);
  return [
    ...(opened.size ? [...additions, ...changes] : [...changes, ...additions]),
    ...section("now in view:", revealed),
    ...newRefs(redrawn, opened.size > 0),
    ...removals(before, gone),
  ];
}

/** The next step may well need one of these, unless a dialog or a menu has opened over them. */
function newRefs(redrawn: Line[], isCovered: boolean): Entry[] {
  const inViewFirst = redrawn.toSorted((a, b) => Number(!a.node.inView) - Number(!b.node.inView));
  const shown = isCovered ? [] : inViewFirst.slice(0, MAX_REDRAWN_SHOWN);
  const more = redrawn.length - shown.length;
  return [
    ...(shown.length ? ["drawn again:", ...shown] : []),
    ...(more ? [`${more} other controls were drawn again. Observe for their refs.`] : []),
  ];
}

function isLayer({ kind, node }: Line): boolean {
  return kind === "region" && (!!node.layer || /^(menu|dialog|alertdialog)$/.test(node.role));
}

function layerAround(line: Line): Line | undefined {
  return line.region && regionsAround(line).find(isLayer);
}

/** All lines of the dialogs and menus that have opened, also those that the page had elsewhere. */
export function openedLayers(before: SeenLines, lines: Line[]): Set<Line> {
  const isChanged = (line: Line) => before.bodies.get(line.key) !== line.body;
  const layers = lines.filter((line) => isLayer(line) && isChanged(line));
  if (!layers.length) return new Set();
  const bodies = new Set(before.bodies.values());
  const keys = new Set(lines.map(({ key }) => key));
  const closed = new Set([...before.bodies].flatMap(([key, body]) => (keys.has(key) ? [] : body)));
  const opened = layers.flatMap((layer) => {
    const inside = regionAt(lines, lines.indexOf(layer));
    const fresh = inside.filter(({ body }) => !bodies.has(body));
    const isRedrawn = closed.has(layer.body) && fresh.length < inside.length * OTHER_LAYER_SHARE;
    // A bar that has come to cover something is a layer now, but was on show before.
    const wasOnShow = layer.node.layer === "overlay" && !inside.slice(1).some(isChanged);
    return isRedrawn ? [] : wasOnShow ? [layer] : inside;
  });
  return new Set(opened);
}

/** Pairs new elements with those that have gone and read the same. `gone` has the other keys. */
function matchRedrawn(before: SeenLines, lines: Line[], opened: Set<Line>) {
  const keys = new Set(lines.map((line) => line.key));
  const goneKeys = [...before.bodies.keys()].filter((key) => !keys.has(key));
  const gone = Map.groupBy(goneKeys, (key) => before.bodies.get(key));
  const twins = new Set<Line>();
  if (!gone.size) return { twins, gone: goneKeys };
  const bodies = [...before.bodies.values()];
  const known = new Set(bodies);
  const pairs = new Set(bodies.map((body, at) => `${bodies[at - 1]}\n${body}`));
  const isInPlace = (at: number) =>
    [at, at + 1].some((second) => pairs.has(`${lines[second - 1]?.body}\n${lines[second]?.body}`));
  // Among new lines, it is part of what is new, whatever has left the page elsewhere.
  const isAmongNew = (at: number) =>
    [lines[at - 1], lines[at + 1]].some((line) => line && !known.has(line.body));
  for (const mayBeTwin of [isInPlace, (at: number) => !isAmongNew(at)]) {
    for (const [at, line] of lines.entries()) {
      if (before.bodies.has(line.key) || opened.has(line) || twins.has(line)) continue;
      if (mayBeTwin(at) && gone.get(line.body)?.shift()) twins.add(line);
    }
  }
  // What is listed as added is not removed too.
  for (const line of lines)
    if (!before.bodies.has(line.key) && !twins.has(line) && !opened.has(line))
      gone.get(line.body)?.shift();
  const left = new Set([...gone.values()].flat());
  return { twins, gone: goneKeys.filter((key) => left.has(key)) };
}

/** A row, a dialog or a menu stands for all that was in it. */
function removals({ bodies, owners }: SeenLines, gone: string[]): string[] {
  const keys = new Set(gone);
  const removed = gone.filter((key) => !keys.has(owners.get(key) ?? ""));
  const shown = removed
    .slice(0, MAX_REMOVALS_SHOWN)
    .map((key) => clip(bodies.get(key) ?? "", MAX_REMOVAL_LENGTH));
  const more = removed.length > shown.length ? [`and ${removed.length - shown.length} more`] : [];
  return removed.length ? [`removed: ${[...shown, ...more].join("; ")}`] : [];
}

/** Without a link that is only the name of the item around it. */
function withoutEchoes(lines: Line[]): Line[] {
  const all = new Set(lines);
  return lines.filter(
    ({ parent, node }) =>
      !parent || !all.has(parent) || node.states || parent.node.name !== node.name,
  );
}

/** So much is new that an outline says it better. `hasMoved`: the address is another page's. */
export function isAnotherPage(
  before: SeenLines,
  root: TreeNode,
  lines: Line[],
  hasMoved = false,
): boolean {
  if (before.documentKey !== root.document.key) return true;
  const changed = lines.filter((line) => before.bodies.get(line.key) !== line.body);
  if (changed.length <= MAX_NEW_LINES && !hasMoved) return false;
  const bodies = new Set(before.bodies.values());
  const fresh = changed.filter((line) => !bodies.has(line.body)).length;
  const kept = lines.length - fresh;
  if (fresh > MAX_NEW_LINES && kept < before.bodies.size / 2) return true;
  if (!hasMoved) return false;
  for (const { body } of lines) bodies.delete(body);
  return fresh >= MIN_ROUTE_LINES.fresh && bodies.size >= MIN_ROUTE_LINES.gone;
}
