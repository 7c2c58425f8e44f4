// Which nodes a target means. Pure: a tree and a target in, the equally good matches out.

import type { Step } from "../../protocol/generated.ts";
import { textOf } from "../../protocol/tree.ts";
import { best, hasRole, Match, matcherFor } from "../view/match.ts";
import {
  closest,
  findAll,
  isField,
  isInside,
  proseOf,
  type TreeNode,
  topModal,
} from "../view/nodes.ts";

export type Wording = Pick<Step, "label" | "text" | "role" | "name">;
/** What the step can use, which wins among equal matches. */
export type Preference = "field" | "control" | "content";

const LONGEST_ROW = 2000;

export function candidatesFor(
  root: TreeNode,
  wording: Wording,
  prefers: Preference,
  within?: TreeNode | string,
): TreeNode[] {
  const score = scorerFor(wording, prefers);
  const scores = new Map<TreeNode, number>();
  let matches = findAll(typeof within === "object" ? within : root, (node) => {
    const value = node.id === undefined ? 0 : score(node);
    return value >= Match.wordStart && scores.set(node, value);
  });
  if (typeof within === "string") matches = nearestTo(root, within, matches);
  const modal = typeof within === "object" ? undefined : topModal(root);
  if (modal) matches = narrowed(matches, (node) => isInside(node, modal));
  if (prefers === "field") matches = narrowed(matches, takesValue);
  matches = best(matches, (node) => scores.get(node) ?? 0);
  matches = narrowed(matches, (node) => !node.unseen);
  if (prefers !== "content") matches = narrowed(matches, (node) => !!node.control);
  else if (wording.label) matches = narrowed(matches, (node) => node.role !== "heading");
  if (wording.role) matches = narrowed(matches, (node) => node.role === wording.role);
  if (wording.label) matches = narrowed(matches, isField);
  return withoutWrappers(matches);
}

function narrowed(nodes: TreeNode[], wanted: (node: TreeNode) => boolean): TreeNode[] {
  return nodes.some(wanted) ? nodes.filter(wanted) : nodes;
}

function takesValue(node: TreeNode): boolean {
  return (
    isField(node) ||
    /^(radiogroup|menuitemcheckbox|menuitemradio)$/.test(node.role) ||
    (node.role === "group" && !!node.name)
  );
}

/** A link inside a clickable row of the same name is one target, not two. */
function withoutWrappers(nodes: TreeNode[]): TreeNode[] {
  const all = new Set(nodes);
  const wrappers = new Set(nodes.map((node) => closest(node.parent, (at) => all.has(at))));
  return nodes.filter((node) => !wrappers.has(node));
}

function scorerFor(
  { label, text, role, name }: Wording,
  prefers: Preference,
): (node: TreeNode) => number {
  const match = matcherFor(label ?? text ?? name ?? "");
  const byName = (node: TreeNode) => Math.max(match(node.name), match(node.placeholder) - 0.5);
  if (role) {
    return (node) => {
      if (!hasRole(node.role, role)) return Match.none;
      return name
        ? Math.max(byName(node), node.name ? 0 : match(proseOf(node, LONGEST_ROW)))
        : Match.exact;
    };
  }
  if (label)
    return (node) => (node.role === "img" && prefers === "field" ? Match.none : byName(node));
  return (node) => {
    if (node.control) {
      const shown = isField(node)
        ? match(node.role === "combobox" ? node.value : undefined) - 0.5
        : match(textOf(node.children ?? []));
      return Math.max(byName(node), shown);
    }
    if (node.role === "img") return byName(node);
    const own = Math.max(Match.none, ...ownTexts(node).map(match));
    // The text of a small control is matched as that control.
    const control = own && closest(node.parent, (at) => at.control);
    return control && !isField(control) && match(textOf([control])) >= own ? Match.none : own;
  };
}

/** Each run of inline text directly in a node. A label's text is matched as its field. */
function ownTexts({ children = [] }: TreeNode): string[] {
  if (!children.some((child) => child.role === "text" && !child.labels)) return [];
  const runs: TreeNode[][] = [[]];
  for (const child of children) {
    if (child.inline && child.role !== "break") runs.at(-1)?.push(child);
    else runs.push([]);
  }
  return runs
    .filter((run) => run.some((part) => part.role === "text" && part.name?.trim()))
    .map((run) => textOf(run))
    .slice(0, 1000);
}

/** The matches in the smallest row, card or region that also holds the text. */
function nearestTo(root: TreeNode, text: string, matches: TreeNode[]): TreeNode[] {
  const anchors = anchorsFor(root, text);
  // For each node above an anchor: the anchors below it, by the child that leads to them.
  const holders = new Map<TreeNode, Map<TreeNode, number>>();
  for (const [anchor, quality] of anchors) {
    for (
      let [branch, at]: [TreeNode, TreeNode | undefined] = [anchor, anchor];
      at;
      [branch, at] = [at, at.parent]
    ) {
      const branches = holders.get(at) ?? new Map<TreeNode, number>();
      holders.set(at, branches.set(branch, Math.max(quality, branches.get(branch) ?? 0)));
    }
  }
  const placed = matches.flatMap((node) => {
    let branch = node;
    while (!holders.has(branch) && branch.parent && !holders.has(branch.parent))
      branch = branch.parent;
    const holder = holders.has(branch) ? branch : branch.parent;
    const anchorBranches = [...((holder && holders.get(holder)) ?? [])].filter(
      ([other]) => holder === branch || !areRivals(branch, other, node),
    );
    if (!holder || !anchorBranches.length) return [];
    const siblings = holder.children ?? [];
    const distances = anchorBranches.map(([other]) =>
      other.role === "heading" ? siblings.indexOf(branch) - siblings.indexOf(other) : 0,
    );
    return [
      {
        node,
        holder,
        branch,
        distances,
        quality: Math.max(...anchorBranches.map(([, quality]) => quality)),
      },
    ];
  });
  const holding = new Set(placed.map(({ holder }) => holder));
  const outer = new Set(
    [...holding].map((holder) => closest(holder.parent, (at) => holding.has(at))),
  );
  const smallest = placed.filter(
    ({ holder, branch, distances }) =>
      !outer.has(holder) && distances.some((distance) => isInSection(holder, branch, distance)),
  );
  return best(smallest, ({ quality }) => quality).map(({ node }) => node);
}

/** Under a heading, a section runs up to the next heading of its rank. */
function isInSection({ children = [] }: TreeNode, branch: TreeNode, distance: number): boolean {
  if (distance === 0) return true;
  const index = children.indexOf(branch);
  const level = children[index - distance]?.level ?? 0;
  const rivals = children.filter(
    (child) => child.role === "heading" && (child.level ?? 0) <= level,
  );
  if (rivals.length === 1) return true;
  return (
    distance > 0 &&
    !children.slice(index - distance + 1, index).some((child) => rivals.includes(child))
  );
}

/** A target in one row never belongs to the text of another row. */
function areRivals(targetBranch: TreeNode, anchorBranch: TreeNode, target: TreeNode): boolean {
  const row = closest(
    target,
    (at) => at === targetBranch || /^(row|listitem|article)$/.test(at.role),
  );
  if (row && /^(row|listitem|article)$/.test(row.role) && anchorBranch.item) return true;
  return (
    !!targetBranch.item &&
    !!anchorBranch.item &&
    targetBranch !== target &&
    proseOf(targetBranch, 1, target) !== "" &&
    !isField(target)
  );
}

function anchorsFor(root: TreeNode, text: string): Map<TreeNode, number> {
  const match = matcherFor(text);
  const anchors = new Map<TreeNode, number>();
  const collect = (quality: (node: TreeNode) => number) =>
    findAll(root, (node) => {
      const value = Math.min(quality(node), Match.exact);
      return value >= Match.words && anchors.set(node, value);
    });
  collect((node) =>
    node.role === "text"
      ? 0
      : Math.max(match(node.name), match(node.value), ...ownTexts(node).map(match)),
  );
  // The text may run across cells.
  const across = matcherFor(text.replaceAll("|", " "));
  if (!anchors.size)
    collect((node) => (node.item ? across(proseOf(node, LONGEST_ROW).replaceAll("|", " ")) : 0));
  return anchors;
}
