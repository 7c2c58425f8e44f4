// Resolves a locator, such as a ref, a label or a text, to one element of a snapshot. If no element
// matches, or several do, it throws an error that says why. It never guesses.

import type { Field } from "../../../content/fields/index.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import { type ErrorCode, STEP_RULES, type Step } from "../../../protocol/generated.ts";
import { type Point, textOf } from "../../../protocol/tree.ts";
import { clip } from "../../privacy/clip.ts";
import type { Frame } from "../../tab/frame.ts";
import { frameOf, nodeById, nodeByRef, type Snapshot } from "../../tab/snapshot.ts";
import { candidatesFor, type Precision, type Preference } from "../../view/candidates.ts";
import { describeBriefly, refTo } from "../../view/describe.ts";
import { hintFor } from "../../view/hints.ts";
import { isQualified, Match, matcherFor, strictMatcherFor } from "../../view/match.ts";
import {
  closest,
  findAll,
  isInside,
  keyOf,
  ownTexts,
  subtreeOf,
  type TreeNode,
} from "../../view/nodes.ts";
import { isRef } from "../../view/refs.ts";
import { withCells } from "./cell-targets.ts";

export type Locator = Pick<
  Step,
  "ref" | "label" | "text" | "role" | "name" | "x" | "y" | "within" | "nth"
> &
  Partial<Pick<Step, "action" | "state" | "optional" | "value">>;

export interface Target {
  frame: Frame;
  /** The element, which may be a part of `node`. */
  id: number;
  node: TreeNode;
  /** Its click is to land on these words, which the page has yet to find in it. */
  words?: string;
  /** Where the step said, in the frame and in the tab. */
  at?: { local: Point; top: Point };
}

/** A form control, and how it stood when it was last inspected. */
export interface Control extends Target {
  field: Field;
}

const MAX_LISTED = 8;
const MAX_LEAD_LENGTH = 40;

export function hasTarget(step: Locator): boolean {
  return (step.ref ?? step.label ?? step.text ?? step.role ?? step.x) !== undefined;
}

export function wordingOf({ label, text, name }: Locator): string | undefined {
  return label ?? text ?? name;
}

/** Each of a step's `fields`, with the values to give it. */
export function fieldsOf({ fields = [], within, nth, optional }: Step): [Locator, string[]][] {
  return fields.map(([label = "", ...values]) => [
    { ...(isRef(label) ? { ref: label } : { label }), within, nth, optional, value: values[0] },
    values,
  ]);
}

/** The kind of element that a `wait` or an `expect` step is about. */
export function expectedKind({ value, state }: Step): Preference {
  return value !== undefined ? "field" : state === "enabled" ? "control" : "content";
}

/** The kind of element that a step's own target is. */
export function preferenceOf(step: Step): Preference {
  if (/^(wait|expect)$/.test(step.action)) return expectedKind(step);
  if (STEP_RULES[step.action].level === "read") return "content";
  return /^(fill|type|check|select|upload)$/.test(step.action) ? "field" : "control";
}

export function destinationOf({ to, toX, toY }: Step): Locator {
  if (to === undefined) return { x: toX, y: toY };
  return isRef(to) ? { ref: to } : { text: to, action: "drag" };
}

/** The same for two locators that say the same. */
export function locatorKey({ ref, label, text, role, name, x, y, within, nth }: Locator): string {
  return JSON.stringify([ref, label, text, role, name, x, y, within, nth]);
}

export function targetOf(snapshot: Snapshot, node: TreeNode): Target {
  return { frame: frameOf(snapshot, node), id: node.id as number, node };
}

function isOnlyQualified(wanted: string, node: TreeNode): boolean {
  const texts = [node.name, node.value, ...ownTexts(node)].filter(matcherFor(wanted));
  return texts.length > 0 && texts.every((text) => isQualified(wanted, text ?? ""));
}

/** A click in the middle of a form or a dialog means nothing. */
function isOneSpot(node: TreeNode): boolean {
  return node.role === "group" && !findAll(node, (at) => at.control).length;
}

function precisionOf({ action }: Locator, prefers: Preference): Precision {
  if (action ? STEP_RULES[action].level === "read" : prefers === "content") return "any";
  return action === "double_click" || action === "highlight" ? "words" : "whole";
}

/** Every equally good match. `nth` is not applied. */
export async function matchesIn(
  snapshot: Snapshot,
  locator: Locator,
  prefers: Preference,
): Promise<TreeNode[]> {
  const within =
    locator.within && isRef(locator.within)
      ? subtreeOf(await nodeByRef(snapshot, locator.within))
      : locator.within;
  if (!locator.ref) {
    const precision = precisionOf(locator, prefers);
    const matches = candidatesFor(snapshot.root, locator, prefers, within, precision);
    if (locator.label && within) return withCells(snapshot.root, locator, within, matches, prefers);
    const isClaim = /^(expect|wait)$/.test(locator.action ?? "") && locator.state !== "hidden";
    const { text } = locator;
    if (isClaim && text) return matches.filter((node) => !isOnlyQualified(text, node));
    if (matches.length || !text || /^(expect|wait)$/.test(locator.action ?? "")) return matches;
    // A group may have a name that it does not show, as a calendar's day has.
    const groups = candidatesFor(snapshot.root, { label: text }, prefers, within, "whole");
    return groups.filter((node) => !node.control && (prefers !== "control" || isOneSpot(node)));
  }
  const node = await nodeByRef(snapshot, locator.ref);
  const isOutside =
    typeof within === "object" &&
    node !== within &&
    !within.children?.some((part) => isInside(node, part));
  if (isOutside)
    throw new BridgeError("target_not_found", `${locator.ref} is not inside ${locator.within}.`);
  return [node];
}

export async function targetFor(
  snapshot: Snapshot,
  locator: Locator,
  prefers: Preference,
  narrows = true,
): Promise<Target> {
  if (locator.x !== undefined) return targetAt(snapshot, { x: locator.x, y: locator.y ?? 0 });
  const all = await matchesIn(snapshot, locator, prefers);
  const matches = prefers === "field" && locator.nth === undefined ? fitFor(locator, all) : all;
  if (matches.length > 1 && locator.nth === undefined) throw ambiguous(matches);
  const node = matches[locator.nth ?? 0];
  if (!node && matches.length)
    throw new BridgeError(
      "target_not_found",
      `Only ${matches.length} match, and nth counts from 0.`,
    );
  if (!node)
    throw (await onlyNearMatches(snapshot, locator, prefers)) ?? notFound(snapshot, locator);
  const target = targetOf(snapshot, node);
  const mayHoldActions =
    !node.control || (prefers === "control" && /^(clickable|row|cell)$/.test(node.role));
  if (locator.text && mayHoldActions && prefers !== "content") {
    if (narrows) target.id = await target.frame.call("narrowToText", target.id, locator.text);
    else target.words = locator.text;
  }
  return target;
}

/** A text box and a dropdown may share the label of their row. Only one of them can take the step. */
function fitFor({ action, value }: Locator, fields: TreeNode[]): TreeNode[] {
  const rows = new Set(fields.map((field) => closest(field, ({ role }) => role === "row")));
  if (fields.length < 2 || rows.size > 1 || rows.has(undefined)) return fields;
  const isOption = (option: string) => matcherFor(value ?? "")(option) > Match.none;
  const fit = fields.filter(({ options }) =>
    action === "select" ? options : !options || !value || options.some(isOption),
  );
  return fit.length ? fit : fields;
}

async function targetAt(snapshot: Snapshot, top: Point): Promise<Target> {
  let frame = snapshot.frames[0] as Frame;
  let local = top;
  for (;;) {
    const { ids, inFrame } = await frame.call("elementsAt", local);
    const [id] = ids;
    // The innermost of these elements that is in the tree.
    const node = ids.map((each) => nodeById(frame, each)).find(Boolean);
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

export function ambiguous(matches: TreeNode[]): BridgeError {
  return new BridgeError(
    "ambiguous_target",
    `${matches.length} match. Pick one by ref, within or nth: ${listed(matches)}`,
  );
}

function listed(nodes: TreeNode[]): string {
  const lines = nodes.slice(0, MAX_LISTED).map((node) => {
    return describeBriefly(node) + (nodes.length > 1 ? hintFor(node, true) : "");
  });
  return lines.join("; ") + (nodes.length > MAX_LISTED ? "; …" : "");
}

/** What has the name only as a part of a longer one. */
export async function nearMatches(
  snapshot: Snapshot,
  locator: Locator,
  prefers: Preference,
): Promise<TreeNode[]> {
  const wanted = wordingOf(locator) ?? "";
  const look = (how: Locator) => matchesIn(snapshot, { ...how, action: "read" }, prefers);
  // A search by text gives a title that has the very words, and none of the controls.
  const named = locator.text ? await look({ label: wanted, within: locator.within }) : [];
  return [...new Set([...named, ...(await look(locator))])];
}

async function onlyNearMatches(
  snapshot: Snapshot,
  locator: Locator,
  prefers: Preference,
): Promise<BridgeError | undefined> {
  const wanted = wordingOf(locator) ?? "";
  const near = await nearMatches(snapshot, locator, prefers);
  if (!near.length) return undefined;
  return new BridgeError(
    "target_not_found",
    `No control is named just "${clip(wanted, 60)}", and more words can change the meaning. If you mean one of these, use its ref or whole name: ${listed(near)}`,
  );
}

function notFound({ root }: Snapshot, locator: Locator): BridgeError {
  const wanted = wordingOf(locator) ?? locator.role ?? "";
  const words = wanted
    .split(/\s+/)
    .filter((word) => word.length > 2)
    .slice(0, 6)
    .map(matcherFor);
  const isSimilar = (node: TreeNode) => words.some((word) => word(node.name) >= Match.inWord);
  const similar = locator.within ? [] : findAll(root, (node) => node.control && isSimilar(node));
  const hints = [
    similar.length > 0 && `Similar: ${similar.slice(0, 3).map(describeBriefly).join("; ")}.`,
    findAll(root, (node) => node.totalRows).length > 0 && "A list has unloaded rows: scroll it.",
    findAll(root, (node) => node.role === "frame" && node.states?.[0]?.endsWith("not granted"))
      .length > 0 && "A frame is not granted.",
  ].filter(Boolean);
  const { within } = locator;
  const remedy = within ? "If it shows on hover, hover there first." : "Observe with a query.";
  const where = within ? ` within "${clip(within, 60)}"` : "";
  return new BridgeError(
    "target_not_found",
    `Nothing matches "${clip(wanted, 60)}"${where}. ${hints.join(" ") || remedy}`,
  );
}

/** The whole text in which a step that looks found its words, if that says more than they do. */
export function widerText(locator: Locator, node: TreeNode): string | undefined {
  const wanted = wordingOf(locator);
  if (!wanted) return undefined;
  const texts = [node.name, node.placeholder, node.value, ...ownTexts(node), textOf([node])];
  if (texts.some(strictMatcherFor(wanted))) return undefined;
  const text = texts.find(matcherFor(wanted)) ?? "";
  // What stands right before the words matters most.
  const start = Math.max(0, text.toLowerCase().indexOf(wanted.toLowerCase()) - MAX_LEAD_LENGTH);
  return `${refTo(node)} ${start ? "…" : ""}${clip(text.slice(start), wanted.length + 2 * MAX_LEAD_LENGTH)}`;
}

export function targetKey({ node, id }: Target): string {
  return keyOf({ ...node, id });
}

/** The message begins with the element, and `rest` completes its sentence. */
export function elementError(code: ErrorCode, node: TreeNode, rest: string): BridgeError {
  return new BridgeError(code, `${describeBriefly(node)} ${rest}`);
}
