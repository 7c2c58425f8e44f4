// `within` as text: the smallest row, card or section that holds both that text and the target.

import { bestMatches, Match, matcherFor, wordMatcherFor } from "./match.ts";
import { closest, findAll, isField, ownTexts, proseOf, type TreeNode } from "./nodes.ts";
import { isHeaderRow } from "./table.ts";

/** An occurrence of the text, as seen from a node that holds it. */
interface Anchor {
  /** The container's child that leads to it, or the container if the text is its own. */
  branch: TreeNode;
  quality: number;
  /** A row below the container has the text to itself. */
  isInRow: boolean;
}

const MAX_ROW_LENGTH = 2000;
const MAX_ANCHORS_PER_CONTAINER = 20;

/**
 * The text is sought in `scope`. `isStrict`: a step acts on the result, so the text must not be a
 * part of another word or number.
 */
export function narrowWithin(
  scope: TreeNode[],
  text: string,
  matches: TreeNode[],
  isStrict: boolean,
): TreeNode[] {
  const containers = containersOf(occurrences(scope, text, isStrict));
  const placed = matches.flatMap((node) => {
    const container = closest(node, (at) => containers.has(at));
    const anchors = (container && containers.get(container)) ?? [];
    const fitting = anchors.filter((anchor) => belongTogether(container as TreeNode, anchor, node));
    const quality = Math.max(...fitting.map((anchor) => anchor.quality));
    return container && fitting.length ? [{ node, container, quality }] : [];
  });
  const used = new Set(placed.map(({ container }) => container));
  const outer = new Set([...used].map(({ parent }) => closest(parent, (at) => used.has(at))));
  const smallest = placed.filter(({ container }) => !outer.has(container));
  return bestMatches(smallest, ({ quality }) => quality).map(({ node }) => node);
}

/** The longer text in which `within` was found for this target, unless it stands there by itself. */
export function widerAnchor(text: string, target: TreeNode): string | undefined {
  const match = matcherFor(text);
  const textsIn = (node: TreeNode) =>
    findAll(node, ({ role }) => role !== "text")
      .flatMap(textsOf)
      .filter((own) => match(own) >= Match.words);
  const row = closest(target, (at) => at.item && textsIn(at).length);
  const texts = row ? textsIn(row) : [];
  return texts.some((own) => match(own) >= Match.exact) ? undefined : texts[0];
}

export function textsOf(node: TreeNode): (string | undefined)[] {
  return [node.name, node.value, ...ownTexts(node)];
}

/** The nodes that show the text, and how well. */
export function occurrences(
  scope: TreeNode[],
  text: string,
  isStrict: boolean,
): Map<TreeNode, number> {
  const found = new Map<TreeNode, number>();
  const collect = (textsIn: (node: TreeNode) => (string | undefined)[], wanted: string) => {
    const match = (isStrict ? wordMatcherFor : matcherFor)(wanted);
    for (const node of scope) {
      let quality = 0;
      for (const own of node.role === "text" ? [] : textsIn(node))
        if (own) quality = Math.max(quality, match(own));
      if (quality >= Match.words) found.set(node, Math.min(quality, Match.exact));
    }
  };
  collect(textsOf, text);
  // The text may run across cells.
  const rowText = (node: TreeNode) =>
    node.item ? [proseOf(node, MAX_ROW_LENGTH).replaceAll("|", " ")] : [];
  if (!found.size) collect(rowText, text.replaceAll("|", " "));
  return found;
}

function containersOf(found: Map<TreeNode, number>): Map<TreeNode, Anchor[]> {
  const containers = new Map<TreeNode, Anchor[]>();
  for (const [node, quality] of found) {
    let anchor: Anchor = { branch: node, quality, isInRow: false };
    for (let container: TreeNode | undefined = node; container; container = container.parent) {
      const anchors = containers.get(container) ?? [];
      if (anchors.length < MAX_ANCHORS_PER_CONTAINER)
        containers.set(container, [...anchors, anchor]);
      anchor = { branch: container, quality, isInRow: anchor.isInRow || isRow(container) };
    }
  }
  return containers;
}

function isRow(node: TreeNode): boolean {
  return /^(row|listitem|article)$/.test(node.role) && !isHeaderRow(node);
}

/** The text of one row never stands for a target in another, or for one of the whole page. */
function belongTogether(container: TreeNode, anchor: Anchor, target: TreeNode): boolean {
  if (container === target || container === anchor.branch) return true;
  const branch = closest(target, (at) => at.parent === container) as TreeNode;
  if (anchor.isInRow) {
    const isTargetInRow = closest(target, (at) => at === container || isRow(at)) !== container;
    return !isTargetInRow && !!closest(container, (at) => at.item || at.layer);
  }
  if (anchor.branch.role === "heading") return isInSection(container, anchor.branch, branch);
  // Among siblings built alike, one with text of its own is another card, not this card's buttons.
  const areAlike = branch.item && anchor.branch.item && branch !== target && !isField(target);
  return !areAlike || proseOf(branch, 1, target) === "";
}

/** Where headings of one rank follow each other, each has what lies up to the next. */
function isInSection({ children = [] }: TreeNode, heading: TreeNode, branch: TreeNode): boolean {
  const isPeer = (node: TreeNode) =>
    node.role === "heading" && (node.level ?? 0) <= (heading.level ?? 0);
  if (children.filter(isPeer).length === 1) return true;
  return children.slice(0, children.indexOf(branch)).findLast(isPeer) === heading;
}
