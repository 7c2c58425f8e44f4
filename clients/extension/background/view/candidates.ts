// Which nodes a target means. Pure: a tree and a target in, the equally good matches out.

import type { Step } from "../../protocol/generated.ts";
import { textOf } from "../../protocol/tree.ts";
import { bestMatches, hasRole, Match, matcherFor, partScore, strictMatcherFor } from "./match.ts";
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

/**
 * How much of a name a target has to give. `any` part will do for looking. A step that acts needs a
 * `whole` name. One that can select text may also name some `words` of a passage.
 */
export type Precision = "any" | "words" | "whole";

type Scorer = (node: TreeNode) => number;

const MAX_ROW_LENGTH = 2000;
// A control with more text than this is a card or a panel, and each block in it stands alone.
const MAX_PHRASE_LENGTH = 120;

export function candidatesFor(
  root: TreeNode,
  target: TargetText,
  prefers: Preference,
  within?: TreeNode | string,
  precision: Precision = prefers === "content" ? "any" : "whole",
): TreeNode[] {
  const search = (isStrict: boolean, isWanted: (node: TreeNode) => boolean = () => true) => {
    const score = scorerFor(target, prefers, isStrict);
    const scores = new Map<TreeNode, number>();
    const found = findAll(typeof within === "object" ? within : root, (node) => {
      const value = node.id === undefined ? 0 : score(node);
      return value >= Match.wordStart && isWanted(node) && scores.set(node, value);
    });
    let matches =
      typeof within === "string" ? narrowWithin(root, within, found, precision !== "any") : found;
    const modal = typeof within === "object" ? undefined : topModal(root);
    if (modal) matches = preferring(matches, (node) => isInside(node, modal));
    // The link "Inbox (3)" is meant, and not the heading "Inbox".
    if (isStrict && prefers === "control" && matches.some((node) => node.control && !node.unseen))
      matches = preferring(matches, (node) => node.role !== "heading");
    return best(matches, target, prefers, (node) => scores.get(node) ?? 0);
  };
  if (precision === "any") return search(false);
  const matches = search(true);
  if (!target.text || prefers === "content" || matches.some(({ role }) => role !== "heading"))
    return matches;
  // A title or a passage that has the words never stands in for a control that nearly has the name.
  if (search(false, (node) => !!node.control && !isField(node)).length) return [];
  if (matches.length) return matches;
  const isSpan = strictMatcherFor(target.text);
  return search(false, (node) => {
    const control = closest(node, (at) => at.control);
    if (control) return control.type === "editable" && control !== node;
    return precision === "words" || !!node.spans?.some(isSpan);
  });
}

function best(found: TreeNode[], target: TargetText, prefers: Preference, score: Scorer) {
  let matches = found;
  if (prefers === "field") matches = preferring(matches, takesValue);
  matches = bestMatches(matches, score);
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
  isStrict: boolean,
): Scorer {
  const match = (isStrict ? strictMatcherFor : matcherFor)(label ?? text ?? name ?? "");
  const byParts = (node: TreeNode) => (isStrict ? partScore(node, match) : Match.none);
  const byName = (node: TreeNode) =>
    Math.max(match(node.name), match(node.placeholder) - 0.5, node.name ? byParts(node) : 0);
  const byProse = (node: TreeNode) => {
    const prose = proseOf(node, MAX_ROW_LENGTH);
    const isPiece = prose.split(" | ").some((piece) => match(piece) >= Match.words);
    return Math.max(match(prose), isPiece ? Match.words : Match.none, byParts(node));
  };
  if (role) {
    return (node) => {
      if (!hasRole(node.role, role)) return Match.none;
      return name ? Math.max(byName(node), node.name ? 0 : byProse(node)) : Match.exact;
    };
  }
  if (label)
    return (node) => {
      // A list without a label often shows its purpose where its choice will be.
      if (node.role === "combobox" && (!node.name || node.unlabelled))
        return Math.max(match(node.name), match(node.value) - 0.5);
      return node.role === "img" && prefers === "field" ? Match.none : byName(node);
    };
  return (node) => {
    if (node.control) {
      const shown = isField(node)
        ? match(node.role === "combobox" ? node.value : undefined) - 0.5
        : match(textOf(node.children ?? []));
      return Math.max(byName(node), shown);
    }
    if (node.role === "img") return byName(node);
    const own = Math.max(byParts(node), ...ownTexts(node).map(match));
    if (!own) return Match.none;
    // A control's words are no match for the text around it.
    if (node.children?.some((child) => child.control && match(textOf([child])) >= own))
      return Match.none;
    // The text of a small control is matched as that control.
    const control = closest(node.parent, (at) => at.control);
    if (!control || isField(control)) return own;
    const whole = textOf([control]);
    return (isStrict ? whole.length <= MAX_PHRASE_LENGTH : match(whole) >= own) ? Match.none : own;
  };
}
