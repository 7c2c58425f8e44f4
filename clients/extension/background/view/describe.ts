// One node in a few words.

import { normalizeSpace } from "../../protocol/tree.ts";
import { clip } from "../privacy/clip.ts";
import { closest, findAll, proseOf, type TreeNode } from "./nodes.ts";
import { refs } from "./refs.ts";
import { describeRowCount, describeSize } from "./table.ts";

export const MAX_NAME_LENGTH = 100;
const MAX_VALUE_LENGTH = 120;
export const MAX_CONTEXT_LENGTH = 44;
const MAX_OPTIONS = 6;
const SHOWN_INPUT_TYPES = /^(date|time|datetime-local|month|week|color)$/;

export function describeControl(node: TreeNode, maxNameLength = MAX_NAME_LENGTH): string {
  const states = [...(node.states ?? []), ...(node.unseen ? ["hidden"] : [])];
  if (SHOWN_INPUT_TYPES.test(node.type ?? "")) states.unshift(node.type as string);
  if (node.totalRows)
    states.push(describeRowCount(node, findAll(node, (at) => at.role === "option").length));
  const others = node.options?.filter((option) => option && option !== node.value) ?? [];
  const offered = others.slice(0, MAX_OPTIONS).map((option) => clip(option, 30));
  if (others.length > MAX_OPTIONS) offered.push(`+${others.length - MAX_OPTIONS}`);
  return words(
    node.role,
    clip(node.name ?? "", maxNameLength),
    node.value &&
      node.value !== node.name &&
      `= ${clip(normalizeSpace(node.value.slice(0, 1000).replaceAll("\n", " ⏎ ")), MAX_VALUE_LENGTH)}`,
    bracketed(states),
    offered.length > 0 && `(options: ${offered.join(", ")})`,
  );
}

export function describeRegion(node: TreeNode): string {
  const states = [...(node.states ?? [])];
  let role = node.role;
  if (node.layer && role === "block") role = node.layer;
  else if (node.layer === "modal") states.push("modal");
  if (role === "block") role = "list";
  if (role === "table") states.push(describeSize(node));
  else if (node.totalRows) {
    const isOwnItem = (at: TreeNode) =>
      at.item && closest(at.parent, (outer) => outer.item || outer === node) === node;
    states.push(describeRowCount(node, findAll(node, isOwnItem).length));
  }
  return words(
    role,
    clip(node.name ?? "", MAX_NAME_LENGTH),
    node.value && `= ${normalizeSpace(node.value)}`,
    bracketed(states),
  );
}

/** Enough of a node's row, card or section to tell it from others of the same name. */
export function contextOf(node: TreeNode, maxLength = MAX_CONTEXT_LENGTH): string {
  let nearest = "";
  let at = node.parent;
  for (let depth = 0; at && depth < 8; depth++, at = at.parent) {
    if (at.role === "cell") continue;
    const text = at.name && !at.control ? clip(at.name, maxLength) : proseOf(at, maxLength, node);
    if (!/[\p{L}\p{N}]/u.test(text)) continue;
    if (at.item || at.name) return text;
    // The start of a large container says nothing about this node.
    if (text.endsWith("…")) return nearest || (depth < 2 ? text : "");
    nearest ||= text;
  }
  return nearest;
}

export function refTo(node: TreeNode): string {
  const element = closest(node, (at) => at.id !== undefined) as TreeNode;
  return refs.refOf(element.document, element.id as number);
}

/** For error messages: `e12 button Save`. */
export function describeBriefly(node: TreeNode): string {
  const name = node.name || proseOf(node, MAX_CONTEXT_LENGTH);
  const role = node.role === "block" ? (node.layer ?? "text") : node.role;
  return words(refTo(node), role, clip(name, MAX_CONTEXT_LENGTH));
}

function bracketed(states: string[]): string {
  return states.length ? `[${states.join(", ")}]` : "";
}

function words(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}
