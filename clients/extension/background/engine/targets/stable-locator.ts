// Makes a locator of words, which will find an element again on another day. A ref or a point would
// not.

import { candidatesFor, type Preference, type TargetText } from "../../view/candidates.ts";
import { contextsOf } from "../../view/hints.ts";
import { closest, isField, ownTexts, proseOf, type TreeNode } from "../../view/nodes.ts";
import { isRef } from "../../view/refs.ts";
import type { Locator } from "./targets.ts";

const MAX_WORDING_LENGTH = 200;
const MAX_ROW_LENGTH = 400;

/** The plainest locator that means this node and no other. */
export function stableLocator(node: TreeNode, prefers: Preference): Locator | undefined {
  const root = closest(node, (at) => !at.parent) as TreeNode;
  let shared: [TargetText, TreeNode[]] | undefined;
  for (const wording of wordingsOf(node)) {
    const matches = candidatesFor(root, wording, prefers);
    if (isOnly(node, matches)) return wording;
    if (matches.includes(node)) shared ??= [wording, matches];
  }
  if (!shared) return undefined;
  const [wording, matches] = shared;
  const within = usable(contextsOf(node)).find((text) =>
    isOnly(node, candidatesFor(root, wording, prefers, text)),
  );
  return within ? { ...wording, within } : { ...wording, nth: matches.indexOf(node) };
}

/** The text that means this node alone, as the end of a drag is named. */
export function stableText(node: TreeNode): string | undefined {
  const root = closest(node, (at) => !at.parent) as TreeNode;
  const texts = usable([node.name, ...ownTexts(node)]);
  return texts.find((text) =>
    isOnly(node, candidatesFor(root, { text }, "content", undefined, "whole")),
  );
}

function isOnly(node: TreeNode, matches: TreeNode[]): boolean {
  return matches.length === 1 && matches[0] === node;
}

function wordingsOf(node: TreeNode): TargetText[] {
  const { role } = node;
  const labels = usable([node.name, node.placeholder]);
  const byName = labels.map((name) => ({ role, name }));
  // What a field shows may be the person's own input.
  if (isField(node))
    return labels.length ? [...labels.map((label) => ({ label })), ...byName] : [{ role }];
  const texts = usable([node.name, ...ownTexts(node), ...piecesOf(node)]).slice(0, 2);
  const byText = texts.map((text) => ({ text }));
  const hasOwnRole = !/^(block|clickable|draggable|scroller)$/.test(role);
  if (!hasOwnRole) return texts.length || role === "block" ? byText : [{ role }];
  return texts.length ? [...byName, ...byText] : [{ role }];
}

function piecesOf(node: TreeNode): string[] {
  return proseOf(node, MAX_ROW_LENGTH).split(" | ");
}

function usable(texts: (string | undefined)[]): string[] {
  return [...new Set(texts)].filter(
    (text): text is string =>
      !!text?.trim() && text.length <= MAX_WORDING_LENGTH && !isRef(text) && !text.endsWith("…"),
  );
}
