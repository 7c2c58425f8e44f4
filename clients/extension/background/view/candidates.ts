// Which nodes a target means. Pure: a tree and a target in, the equally good matches out.

import type { Step } from "../../protocol/generated.ts";
import { textOf } from "../../protocol/tree.ts";
import { bestMatches, hasRole, Match, matcherFor } from "./match.ts";
import {
  closest,
  findAll,
  isField,
  isInside,
  ownTexts,
  proseOf,
  type TreeNode,
  topModal,
} from "./nodes.ts";
import { narrowWithin } from "./within.ts";

export type TargetText = Pick<Step, "label" | "text" | "role" | "name">;
/** What the step can use, which wins among equal matches. */
export type Preference = "field" | "control" | "content";

const MAX_ROW_LENGTH = 2000;

export function candidatesFor(
  root: TreeNode,
  target: TargetText,
  prefers: Preference,
  within?: TreeNode | string,
): TreeNode[] {
  const score = scorerFor(target, prefers);
  const scores = new Map<TreeNode, number>();
  let matches = findAll(typeof within === "object" ? within : root, (node) => {
    const value = node.id === undefined ? 0 : score(node);
    return value >= Match.wordStart && scores.set(node, value);
  });
  if (typeof within === "string") matches = narrowWithin(root, within, matches);
  const modal = typeof within === "object" ? undefined : topModal(root);
  if (modal) matches = preferring(matches, (node) => isInside(node, modal));
  if (prefers === "field") matches = preferring(matches, takesValue);
  matches = bestMatches(matches, (node) => scores.get(node) ?? 0);
  matches = preferring(matches, (node) => !node.unseen);
  if (prefers !== "content") matches = preferring(matches, (node) => !!node.control);
  else if (target.label) matches = preferring(matches, (node) => node.role !== "heading");
  if (target.role) matches = preferring(matches, (node) => node.role === target.role);
  if (target.label) matches = preferring(matches, isField);
  return withoutWrappers(matches);
}

function preferring(nodes: TreeNode[], wanted: (node: TreeNode) => boolean): TreeNode[] {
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
  { label, text, role, name }: TargetText,
  prefers: Preference,
): (node: TreeNode) => number {
  const match = matcherFor(label ?? text ?? name ?? "");
  const byName = (node: TreeNode) => Math.max(match(node.name), match(node.placeholder) - 0.5);
  if (role) {
    return (node) => {
      if (!hasRole(node.role, role)) return Match.none;
      return name
        ? Math.max(byName(node), node.name ? 0 : match(proseOf(node, MAX_ROW_LENGTH)))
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
    // A control's words are no match for the text around it.
    if (own && node.children?.some((child) => child.control && match(textOf([child])) >= own))
      return Match.none;
    // The text of a small control is matched as that control.
    const control = own && closest(node.parent, (at) => at.control);
    return control && !isField(control) && match(textOf([control])) >= own ? Match.none : own;
  };
}
