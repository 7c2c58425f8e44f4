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

interface Search {
  target: TargetText;
  prefers: Preference;
  isStrict: boolean;
  modal: TreeNode | undefined;
}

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
  const scope = findAll(typeof within === "object" ? within : root, ({ role }) => role !== "text");
  const modal = typeof within === "object" ? undefined : topModal(root);
  const search = (isStrict: boolean, isWanted?: (node: TreeNode) => boolean) => {
    const scored = scoresOf(isWanted ? scope.filter(isWanted) : scope, target, prefers, isStrict);
    const found = [...scored.keys()];
    const matches =
      typeof within === "string" ? narrowWithin(scope, within, found, precision !== "any") : found;
    return best(matches, scored, { target, prefers, isStrict, modal });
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
    if (control)
      return control.type === "code" || (control.type === "editable" && control !== node);
    return precision === "words" || !!node.spans?.some(isSpan);
  });
}

/** Those of the nodes that match at all, and how well. */
export function scoresOf(
  nodes: TreeNode[],
  target: TargetText,
  prefers: Preference,
  isStrict: boolean,
): Map<TreeNode, number> {
  const score = scorerFor(target, prefers, isStrict);
  const scores = new Map<TreeNode, number>();
  for (const node of nodes) {
    const value = node.id === undefined ? 0 : score(node);
    if (value >= Match.wordStart) scores.set(node, value);
  }
  return scores;
}

export function best(
  found: TreeNode[],
  scores: Map<TreeNode, number>,
  { target, prefers, isStrict, modal }: Search,
): TreeNode[] {
  let matches = modal ? preferring(found, (node) => isInside(node, modal)) : found;
  // The link "Inbox (3)" is meant, and not the heading "Inbox".
  if (isStrict && prefers === "control" && matches.some((node) => node.control && !node.unseen))
    matches = preferring(matches, (node) => node.role !== "heading");
  if (prefers === "field") matches = preferring(matches, takesValue);
  matches = bestMatches(matches, (node) => scores.get(node) ?? 0);
  matches = preferring(matches, (node) => !node.unseen);
  if (target.text) matches = withoutFieldsNamedAfter(matches);
  if (prefers !== "content") matches = preferring(matches, (node) => !!node.control);
  else if (target.label) matches = preferring(matches, (node) => node.role !== "heading");
  if (target.role) matches = preferring(matches, (node) => node.role === target.role);
  if (target.label) matches = preferring(matches, isField);
  return withoutWrappers(matches);
}

/** The words stand on a button, on the link beside a field or over a column. A field that has them as its name goes by `label`. */
function withoutFieldsNamedAfter(nodes: TreeNode[]): TreeNode[] {
  const isIn = (node: TreeNode, role: string) => closest(node, (at) => at.role === role);
  if (nodes.some((node) => isIn(node, "columnheader")))
    return preferring(nodes, (node) => !(isField(node) && isIn(node, "cell")));
  const commands = nodes.filter(({ role }) => role === "button" || role === "link");
  const hasButton = commands.some(({ role }) => role === "button");
  const parents = new Set(commands.map(({ parent }) => parent));
  return nodes.filter(
    (node) =>
      !(isField(node) && parents.has(node.parent)) &&
      !(hasButton && /^(textbox|searchbox)$/.test(node.role)),
  );
}

function preferring(nodes: TreeNode[], wanted: (node: TreeNode) => boolean): TreeNode[] {
  return nodes.some(wanted) ? nodes.filter(wanted) : nodes;
}

export function takesValue(node: TreeNode): boolean {
  return (
    isField(node) ||
    /^(radiogroup|menuitemcheckbox|menuitemradio)$/.test(node.role) ||
    (node.role === "group" && !!node.name)
  );
}

function isPicture({ role }: TreeNode): boolean {
  return role === "img" || role === "icon";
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
  const byLines = ({ type, value = "" }: TreeNode) =>
    (type === "code" ? value.split("\n") : []).reduce(
      (most, line) => Math.max(most, match(line)),
      Match.none as number,
    );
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
      return isPicture(node) && prefers === "field" ? Match.none : byName(node);
    };
  return (node) => {
    if (node.control) {
      const shown = isField(node)
        ? match(node.role === "combobox" ? node.value : undefined) - 0.5
        : match(textOf(node.children ?? []));
      return Math.max(byName(node), shown, byLines(node) - 0.5);
    }
    if (node.role === "img") return byName(node);
    if (node.role === "icon") return Math.max(byName(node), ...ownTexts(node).map(match));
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
