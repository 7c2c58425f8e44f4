// From a step's target to one element, or to an error that says why not. Never a guess.

import { BridgeError } from "../../protocol/errors.ts";
import type { ErrorCode, Step } from "../../protocol/generated.ts";
import type { Point } from "../../protocol/tree.ts";
import { demandApproved } from "../consent/approval.ts";
import type { Need } from "../page/access.ts";
import type { Frame } from "../page/frame.ts";
import { isRef } from "../page/refs.ts";
import { frameOf, nodeById, nodeByRef, type Snapshot } from "../page/snapshot.ts";
import { sleep } from "../time.ts";
import { clip } from "../view/clip.ts";
import { contextOf, mention } from "../view/describe.ts";
import { Match, matcherFor } from "../view/match.ts";
import { findAll, isInside, ownTexts, subtreeOf, type TreeNode } from "../view/nodes.ts";
import type { Batch } from "./batch.ts";
import { candidatesFor, type Preference } from "./candidates.ts";
import { onTarget } from "./on-target.ts";

export type Aim = Pick<
  Step,
  "ref" | "label" | "text" | "role" | "name" | "x" | "y" | "within" | "nth"
>;

export interface Target {
  frame: Frame;
  /** The element, which may be a part of `node`. */
  id: number;
  node: TreeNode;
  /** Where the step said, in the frame and in the tab. */
  at?: { local: Point; top: Point };
}

const PASSING: ErrorCode[] = [
  "target_not_found",
  "target_obscured",
  "target_disabled",
  "stale_ref",
];
const MOST_LISTED = 8;

export function hasTarget(step: Aim): boolean {
  return (step.ref ?? step.label ?? step.text ?? step.role ?? step.x) !== undefined;
}

/** Tries again while the page may still be getting ready, but never once input was sent. */
export async function patiently<T>(
  batch: Batch,
  aim: Aim,
  attempt: (isFirst: boolean) => Promise<T>,
): Promise<T> {
  const end = Date.now() + batch.patienceMs;
  const sentBefore = batch.stepSent;
  for (let pause = 15; ; pause = Math.min(pause * 2, 200)) {
    batch.stepSent = false;
    try {
      return await attempt(pause === 15);
    } catch (error) {
      const code = error instanceof BridgeError ? error.code : "internal_error";
      const isFinal =
        !PASSING.includes(code) ||
        (!!aim.ref && (code === "stale_ref" || code === "target_not_found"));
      if (isFinal || batch.stepSent || Date.now() + pause > end) throw error;
    } finally {
      batch.stepSent ||= sentBefore;
    }
    await sleep(pause);
    batch.demandRunning();
  }
}

export async function locate(
  batch: Batch,
  aim: Aim,
  prefers: Preference,
  need: Need,
  mayReuseTree = false,
): Promise<Target> {
  const snapshot = await batch.snapshot(mayReuseTree ? "shape" : "values");
  const target = await targetFor(snapshot, aim, prefers);
  // A snapshot holds only what may be read.
  if (need === "act") {
    await demandApproved(batch, aim, target);
    if (isLooseMatch(aim, target.node)) batch.matched.add(mention(target.node));
  }
  await onTarget(batch, snapshot, aim, prefers, need, target);
  return target;
}

/** The agent should hear that "Remove" turned out to be "Remove all items". */
function isLooseMatch({ label, text, name }: Aim, node: TreeNode): boolean {
  const wording = label ?? text ?? name;
  if (!wording || !node.control) return false;
  const match = matcherFor(wording);
  return [node.name, node.placeholder, ...ownTexts(node)].every(
    (shown) => match(shown) < Match.exact,
  );
}

export function targetFor(snapshot: Snapshot, aim: Aim, prefers: Preference): Promise<Target> {
  if (aim.x === undefined) return targetIn(snapshot, aim, prefers);
  return targetAt(snapshot, { x: aim.x, y: aim.y ?? 0 });
}

export function targetOf(snapshot: Snapshot, node: TreeNode): Target {
  return { frame: frameOf(snapshot, node), id: node.id as number, node };
}

/** Every equally good match. `nth` is not applied. */
export async function matchesIn(
  snapshot: Snapshot,
  aim: Aim,
  prefers: Preference,
): Promise<TreeNode[]> {
  const within =
    aim.within && isRef(aim.within) ? subtreeOf(await nodeByRef(snapshot, aim.within)) : aim.within;
  if (!aim.ref) return candidatesFor(snapshot.root, aim, prefers, within);
  const node = await nodeByRef(snapshot, aim.ref);
  const isOutside =
    typeof within === "object" &&
    node !== within &&
    !within.children?.some((part) => isInside(node, part));
  if (isOutside)
    throw new BridgeError("target_not_found", `${aim.ref} is not inside ${aim.within}.`);
  return [node];
}

async function targetIn(snapshot: Snapshot, aim: Aim, prefers: Preference): Promise<Target> {
  const matches = await matchesIn(snapshot, aim, prefers);
  if (matches.length > 1 && aim.nth === undefined) throw ambiguous(matches);
  const node = matches[aim.nth ?? 0];
  if (!node) throw notFound(snapshot, aim, matches.length);
  const target = targetOf(snapshot, node);
  const mayHoldActions =
    !node.control || (prefers === "control" && /^(clickable|row|cell)$/.test(node.role));
  if (aim.text && mayHoldActions && prefers !== "content")
    target.id = await target.frame.call("narrowToText", target.id, aim.text);
  return target;
}

async function targetAt(snapshot: Snapshot, top: Point): Promise<Target> {
  let frame = snapshot.frames[0] as Frame;
  let local = top;
  for (;;) {
    const { ids, inFrame } = await frame.call("probe", local);
    const [id] = ids;
    const node = nodeAround(frame, ids);
    if (id === undefined || !node)
      throw new BridgeError(
        "target_not_found",
        "This point is outside the viewport. Scroll first.",
      );
    if (!inFrame) return { frame, id, node, at: { local, top } };
    [frame, local] = [frameIn(snapshot, frame, id), inFrame];
  }
}

/** The granted document that an `<iframe>` shows. */
export function frameIn(snapshot: Snapshot, parent: Frame, id: number): Frame {
  const frame = snapshot.frames.find(({ owner }) => owner?.frame === parent && owner.id === id);
  if (frame) return frame;
  const state = nodeById(parent, id)?.states?.[0] ?? "unreadable";
  throw new BridgeError(
    "permission_denied",
    `That is inside a frame: ${state}. Ask the person to allow its site.`,
  );
}

/** The innermost of these elements that is in the tree. */
export function nodeAround(frame: Frame, ids: number[]): TreeNode | undefined {
  return ids.map((id) => nodeById(frame, id)).find(Boolean);
}

export function ambiguous(matches: TreeNode[]): BridgeError {
  const listed = matches.slice(0, MOST_LISTED).map((node) => {
    const context = contextOf(node);
    return mention(node) + (context ? ` (in: ${context})` : "");
  });
  const more = matches.length > MOST_LISTED ? "; …" : "";
  return new BridgeError(
    "ambiguous_target",
    `${matches.length} match. Pick one by ref, within or nth: ${listed.join("; ")}${more}`,
  );
}

function notFound({ root }: Snapshot, aim: Aim, count: number): BridgeError {
  if (count)
    return new BridgeError("target_not_found", `Only ${count} match, and nth counts from 0.`);
  const wanted = aim.label ?? aim.text ?? aim.name ?? aim.role ?? "";
  const words = wanted
    .split(/\s+/)
    .filter((word) => word.length > 2)
    .slice(0, 6)
    .map(matcherFor);
  const similar = aim.within
    ? []
    : findAll(
        root,
        (node) => node.control && words.some((word) => word(node.name) >= Match.inWord),
      );
  const hints = [
    similar.length > 0 && `Similar: ${similar.slice(0, 3).map(mention).join("; ")}.`,
    findAll(root, (node) => node.totalRows).length > 0 && "A list has unloaded rows: scroll it.",
    findAll(root, (node) => node.role === "frame" && node.states?.[0]?.endsWith("not granted"))
      .length > 0 && "A frame is not granted.",
  ].filter(Boolean);
  const remedy = aim.within ? "If it shows on hover, hover there first." : "Observe with a query.";
  const where = aim.within ? ` within "${clip(aim.within, 60)}"` : "";
  return new BridgeError(
    "target_not_found",
    `Nothing matches "${clip(wanted, 60)}"${where}. ${hints.join(" ") || remedy}`,
  );
}
