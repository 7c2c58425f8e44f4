// The `get_facts` request: the tab's evidence and its controls, within one frame.

import {
  type Evidence,
  type GetFacts,
  LIMITS,
  type PageFacts,
  type PagePart,
} from "../../protocol/generated.ts";
import { LANDMARK_ROLES } from "../../protocol/tree.ts";
import { evidenceOf, readableUrl } from "../evidence/index.ts";
import type { Caller } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { awaitFirstRest } from "../tab/first-rest.ts";
import { takeSnapshot } from "../tab/snapshot.ts";
import { chooseTab } from "../tab/tabs.ts";
import { MAX_NAME_LENGTH, refTo } from "../view/describe.ts";
import { closest, findAll, proseOf, type TreeNode } from "../view/nodes.ts";
import { componentsOf } from "./inspect/components.ts";

// Sealing adds a third.
const MAX_BYTES = LIMITS.FRAME_BYTES * 0.7;
// The engine's time grows with the square of a predicate's facts.
const MAX_CONTROLS = 5000;
const MAX_VALUE_LENGTH = 300;
const MAX_URL_LENGTH = 2000;
const GROUP_ROLES = /^(table|row|group|radiogroup|frame|menu|tablist|tabpanel|tree|alert)$/;

export async function pageFacts(request: GetFacts, caller: Caller): Promise<PageFacts> {
  const { agent } = caller;
  const tab = await chooseTab(agent, request);
  await readableUrl(tab, caller);
  if (request.rested) await awaitFirstRest(tab, caller);
  const room = request.controls === false ? MAX_BYTES : MAX_BYTES / 2;
  // First, since it attaches the debugger, which alone sees click listeners.
  const wanted = { ...request, beacons: true };
  const evidence = fitEvidence(await evidenceOf(tab, agent, true, wanted), room);
  const snapshot = request.controls === false ? undefined : await takeSnapshot(tab, caller);
  const components = snapshot && request.components ? await componentsOf(snapshot) : undefined;
  // The tab may have gone elsewhere meanwhile.
  const url = clip(await readableUrl(tab, caller), MAX_URL_LENGTH);
  const facts = { tabId: tabNumberOf(tab.id), url, evidence };
  if (!snapshot) return facts;
  const others = { ...facts, components, ...unreadFramesIn(snapshot.root) };
  return { ...others, ...partsOf(snapshot.root, MAX_BYTES - bytesOf(others)) };
}

function unreadFramesIn(root: TreeNode) {
  const frames = findAll(root, ({ role }) => role === "frame");
  const count = (ending: string) =>
    frames.filter(({ states }) => states?.some((state) => state.endsWith(ending))).length;
  return { unreadableFrames: count("unreadable"), ungrantedFrames: count("not granted") };
}

/** Halves the largest kind of event, oldest first, until all fit. */
export function fitEvidence(evidence: Evidence, room: number, cut = 0): Evidence {
  if (bytesOf(evidence) <= room) {
    const notice = cut ? [`${cut} older events did not fit this answer.`] : [];
    const coverage = cut
      ? { ...evidence.coverage, droppedUntil: { any: Date.now() } }
      : evidence.coverage;
    return { ...evidence, coverage, limits: [...(evidence.limits ?? []), ...notice] };
  }
  const [kind, events] = Object.entries(evidence)
    .filter((entry) => Array.isArray(entry[1]))
    .reduce((one, other) => (bytesOf(other) > bytesOf(one) ? other : one)) as [string, unknown[]];
  const half = Math.ceil(events.length / 2);
  return fitEvidence({ ...evidence, [kind]: events.slice(half) }, room, cut + half);
}

function partsOf(root: TreeNode, room: number) {
  const all = findAll(root, (node) => node.control);
  const controls: PagePart[] = [];
  const containers = new Map<TreeNode, PagePart>();
  let left = room;
  for (const node of all.slice(0, MAX_CONTROLS)) {
    const control = partOf(node);
    const around = new Map<TreeNode, PagePart>();
    for (let at = containerOf(node); at && !containers.has(at); at = containerOf(at))
      around.set(at, partOf(at));
    left -= bytesOf([control, ...around.values()]);
    if (left < 0) break;
    controls.push(control);
    for (const [at, part] of around) containers.set(at, part);
  }
  return {
    controls,
    containers: [...containers.values()],
    omittedControls: all.length - controls.length,
  };
}

function partOf(node: TreeNode): PagePart {
  const container = containerOf(node);
  const isRow = node.item || node.role === "row";
  const states = [node.states, node.unseen && "hidden", node.focused && "focused", node.layer]
    .flat()
    .filter((state) => state !== undefined);
  if (node.control && (node.guessed || !node.name)) states.push("unnamed");
  return {
    ref: refTo(node),
    role: node.role === "block" ? (node.layer ?? "item") : node.role,
    name: clip(node.name || (isRow ? proseOf(node, MAX_NAME_LENGTH) : ""), MAX_NAME_LENGTH),
    ...(states.length > 0 && { states }),
    ...(node.value && { value: clip(node.value, MAX_VALUE_LENGTH) }),
    ...(container && { container: refTo(container) }),
  };
}

function containerOf(node: TreeNode): TreeNode | undefined {
  const isContainer = ({ item, layer, role }: TreeNode) =>
    item || layer || LANDMARK_ROLES.has(role) || GROUP_ROLES.test(role);
  return closest(node.parent, (at) => at.id !== undefined && isContainer(at));
}

function bytesOf(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}
