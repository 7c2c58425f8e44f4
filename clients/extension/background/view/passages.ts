// A document's tree as its runs of text and its controls, for comparing it with another.

import { textOf } from "../../protocol/tree.ts";
import { groupRuns, type TreeNode } from "./nodes.ts";

/** A run of text, or a control. */
export interface Passage {
  /** The element that holds the text, or the control itself. */
  node: TreeNode;
  text: string;
  isControl: boolean;
  /** The pieces of a run of text. */
  run?: TreeNode[];
}

export type Part = Passage | TreeNode;

const partsByNode = new WeakMap<TreeNode, Part[]>();

export function passagesOf(root: TreeNode, skipped: Set<TreeNode>): Passage[] {
  const passages: Passage[] = [];
  const visit = (part: Part): void => {
    if ("text" in part) passages.push(part);
    else if (!skipped.has(part)) partsOf(part).forEach(visit);
  };
  visit(root);
  return passages;
}

export function firstPassagesOf(whole: Part, count: number): Passage[] {
  const passages: Passage[] = [];
  const isEnough = (part: Part): boolean =>
    "text" in part ? passages.push(part) >= count : partsOf(part).some(isEnough);
  isEnough(whole);
  return passages;
}

/** That of all the passages, run together. */
export function allTextOf(root: TreeNode): string {
  let text = "";
  const add = (node: TreeNode): void => {
    if (isProse(node)) text += textOf([node]);
    else if (node.control) text += node.name ?? "";
    else contentOf(node).forEach(add);
  };
  contentOf(root).forEach(add);
  return text;
}

/** The passages directly in a node, and the nodes between them. */
export function partsOf(node: TreeNode): Part[] {
  const known = partsByNode.get(node);
  if (known) return known;
  const parts: Part[] = [];
  for (const part of groupRuns(contentOf(node), isProse)) {
    if (!Array.isArray(part)) {
      parts.push(part.control ? { node: part, text: part.name ?? "", isControl: true } : part);
      continue;
    }
    // A note may stand in one line with the label of the next field.
    const runs = part.length > 1 ? Map.groupBy(part, ({ labels }) => labels).values() : [part];
    for (const run of runs) {
      const text = textOf(run);
      const isControl = run.every((each) => each.control || !textOf([each]));
      if (text) parts.push({ node, text, isControl, run });
    }
  }
  partsByNode.set(node, parts);
  return parts;
}

/** Without the links that follow its own words. */
export function wordsBeforeLinks({ text, run }: Passage): string {
  return run ? textOf(run.slice(0, run.findLastIndex(hasOwnWords) + 1)) : text;
}

/** A breadcrumb: links with only signs between them, and then perhaps the name of this page. */
export function isTrail({ run = [] }: Passage): boolean {
  const links = run.slice(0, run.findLastIndex(({ control }) => control) + 1);
  const signs = new Set(links.map((node) => (node.control ? "" : textOf([node]))));
  signs.delete("");
  const [sign, other] = signs;
  const end = textOf(run.slice(links.length));
  // A sentence may start with a list of links too, but does not go on with their comma.
  return !!sign && !other && !links.some(hasOwnWords) && end.startsWith(sign);
}

function hasOwnWords(node: TreeNode): boolean {
  return !node.control && /\p{L}/u.test(textOf([node]));
}

/** The largest nodes of both trees that have the same passages, which is most of a long page. */
export function sameParts(before: TreeNode, after: TreeNode): Set<TreeNode> {
  const same = new Set<TreeNode>();
  const pair = (one: TreeNode, other: TreeNode): void => {
    const earlier = new Map(contentOf(one).map((child) => [child.id, child]));
    for (const child of contentOf(other)) {
      const twin = child.id !== undefined && earlier.get(child.id);
      // What is a passage itself, or a part of one, is compared as that.
      if (!twin || [twin, child].some((at) => at.control || isProse(at))) continue;
      if (readsAlike(twin, child)) same.add(twin).add(child);
      else pair(twin, child);
    }
  };
  if (before.sent && before.sent === after.sent) return same.add(before).add(after);
  pair(before, after);
  return same;
}

function readsAlike(one: TreeNode, other: TreeNode): boolean {
  if (one.sent && one.sent === other.sent) return true;
  const [own, its] = [one.children ?? [], other.children ?? []];
  return (
    one.id === other.id &&
    one.role === other.role &&
    one.name === other.name &&
    one.inline === other.inline &&
    one.control === other.control &&
    one.labels === other.labels &&
    one.unseen === other.unseen &&
    one.type === other.type &&
    own.length === its.length &&
    own.every((child, index) => readsAlike(child, its[index] as TreeNode))
  );
}

/** Each frame is compared by itself. */
function contentOf({ role, unseen, children = [] }: TreeNode): TreeNode[] {
  return role === "frame" || unseen ? [] : children;
}

function isProse({ inline, control, role }: TreeNode): boolean {
  return !!inline && (!control || role === "link") && !/^(break|alert|status|frame)$/.test(role);
}
