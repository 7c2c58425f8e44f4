// `within` as text: the smallest row, card or section that holds both that text and the target.

import { isHeaderRow } from "./describe.ts";
import { bestMatches, Match, matcherFor } from "./match.ts";
import { closest, findAll, isField, ownTexts, proseOf, type TreeNode } from "./nodes.ts";

/** An occurrence of the text, as seen from a node that holds it. */
interface Anchor {
  /** The holder's child that leads to it, or the holder if the text is its own. */
  branch: TreeNode;
  quality: number;
  /** A row below the holder has the text to itself. */
  isInRow: boolean;
}

const LONGEST_ROW = 2000;
const MOST_ANCHORS_OF_A_HOLDER = 20;

export function narrowWithin(root: TreeNode, text: string, matches: TreeNode[]): TreeNode[] {
  const holders = holdersOf(occurrences(root, text));
  const placed = matches.flatMap((node) => {
    const holder = closest(node, (at) => holders.has(at));
    const anchors = (holder && holders.get(holder)) ?? [];
    const fitting = anchors.filter((anchor) => belongTogether(holder as TreeNode, anchor, node));
    const quality = Math.max(...fitting.map((anchor) => anchor.quality));
    return holder && fitting.length ? [{ node, holder, quality }] : [];
  });
  const used = new Set(placed.map(({ holder }) => holder));
  const outer = new Set([...used].map((holder) => closest(holder.parent, (at) => used.has(at))));
  const smallest = placed.filter(({ holder }) => !outer.has(holder));
  return bestMatches(smallest, ({ quality }) => quality).map(({ node }) => node);
}

/** The nodes that show the text, and how well. */
function occurrences(root: TreeNode, text: string): Map<TreeNode, number> {
  const found = new Map<TreeNode, number>();
  const collect = (textsOf: (node: TreeNode) => (string | undefined)[], wanted: string) => {
    const match = matcherFor(wanted);
    findAll(root, (node) => {
      const quality = node.role === "text" ? 0 : Math.max(...textsOf(node).map(match));
      return quality >= Match.words && found.set(node, Math.min(quality, Match.exact));
    });
  };
  collect((node) => [node.name, node.value, ...ownTexts(node)], text);
  // The text may run across cells.
  const rowText = (node: TreeNode) =>
    node.item ? [proseOf(node, LONGEST_ROW).replaceAll("|", " ")] : [];
  if (!found.size) collect(rowText, text.replaceAll("|", " "));
  return found;
}

function holdersOf(found: Map<TreeNode, number>): Map<TreeNode, Anchor[]> {
  const holders = new Map<TreeNode, Anchor[]>();
  for (const [node, quality] of found) {
    let anchor: Anchor = { branch: node, quality, isInRow: false };
    for (let holder: TreeNode | undefined = node; holder; holder = holder.parent) {
      const anchors = holders.get(holder) ?? [];
      if (anchors.length < MOST_ANCHORS_OF_A_HOLDER) holders.set(holder, [...anchors, anchor]);
      anchor = { branch: holder, quality, isInRow: anchor.isInRow || isRow(holder) };
    }
  }
  return holders;
}

function isRow(node: TreeNode): boolean {
  return /^(row|listitem|article)$/.test(node.role) && !isHeaderRow(node);
}

/** The text of one row never stands for a target in another, or for one of the whole page. */
function belongTogether(holder: TreeNode, anchor: Anchor, target: TreeNode): boolean {
  if (holder === target || holder === anchor.branch) return true;
  const branch = closest(target, (at) => at.parent === holder) as TreeNode;
  if (anchor.isInRow) {
    const isTargetInRow = closest(target, (at) => at === holder || isRow(at)) !== holder;
    return !isTargetInRow && !!closest(holder, (at) => at.item || at.layer);
  }
  if (anchor.branch.role === "heading") return isInSection(holder, anchor.branch, branch);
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
