// The tree as the worker holds it: across frames, and linked upwards.

import { FIELD_ROLES, normalizeSpace, type PageNode, textOf } from "../../protocol/tree.ts";
import { clip } from "../privacy/clip.ts";
import type { DocumentId } from "./refs.ts";

export interface TreeNode extends PageNode {
  children?: TreeNode[];
  parent?: TreeNode;
  document: DocumentId;
  /** The same for as long as the page keeps the node. Only for comparing: it is not masked. */
  sent?: object;
}

export function findAll(root: TreeNode, wanted: (node: TreeNode) => unknown): TreeNode[] {
  const found: TreeNode[] = [];
  const visit = (node: TreeNode): void => {
    if (wanted(node)) found.push(node);
    node.children?.forEach(visit);
  };
  visit(root);
  return found;
}

/** The node itself, or the nearest around it, that is wanted. */
export function closest(
  node: TreeNode | undefined,
  wanted: (node: TreeNode) => unknown,
): TreeNode | undefined {
  let at = node;
  while (at && !wanted(at)) at = at.parent;
  return at;
}

export function isInside(node: TreeNode, outer: TreeNode): boolean {
  return closest(node, (at) => at === outer) !== undefined;
}

export function isField(node: TreeNode): boolean {
  return FIELD_ROLES.has(node.role);
}

export function hasState(node: TreeNode, state: string): boolean {
  return node.states?.includes(state) ?? false;
}

export function keyOf(node: TreeNode): string {
  return `${node.document.key}:${node.id}`;
}

/** The modal on top: the last in the page, and the innermost. */
export function topModal(root: TreeNode): TreeNode | undefined {
  return findAll(root, (node) => node.layer === "modal" && node.document === root.document).at(-1);
}

/** The text of a node apart from its buttons and fields. It stops early, so a huge node is cheap. */
export function proseOf(node: TreeNode, maxLength: number, without?: TreeNode): string {
  const pieces = [""];
  let length = 0;
  const add = (at: TreeNode): void => {
    if (length > maxLength || at === without) return;
    if (at.role === "text") {
      pieces[pieces.length - 1] += at.name ?? "";
      length += at.name?.trim().length ?? 0;
    } else if (at === node || !(at.role === "button" || isField(at))) {
      if (!at.inline || at.role === "break") pieces.push("");
      at.children?.forEach(add);
      if (!at.inline) pieces.push("");
    }
  };
  add(node);
  return clip(pieces.map(normalizeSpace).filter(Boolean).join(" | "), maxLength);
}

/** A heading stands for its section: what follows it, up to the next heading of its rank. */
export function subtreeOf(node: TreeNode): TreeNode {
  if (node.role !== "heading") return node;
  const isPeer = (at: TreeNode) => at.role === "heading" && (at.level ?? 0) <= (node.level ?? 0);
  let start = node;
  while (start.parent?.parent && start.parent.children?.at(-1) === start) start = start.parent;
  const siblings = start.parent?.children ?? [];
  const after = siblings.slice(siblings.indexOf(start) + 1);
  const end = after.findIndex((other) => findAll(other, isPeer).length > 0);
  const children = [node, ...(end < 0 ? after : after.slice(0, end))];
  return { role: "block", id: start.parent?.id, document: node.document, children };
}

/** Each run of neighbouring inline nodes as one array, and the nodes between them as they are. */
export function groupRuns(nodes: TreeNode[], isInline: (node: TreeNode) => unknown) {
  const parts: (TreeNode | TreeNode[])[] = [];
  for (const node of nodes) {
    const last = parts.at(-1);
    if (!isInline(node)) parts.push(node);
    else if (Array.isArray(last)) last.push(node);
    else parts.push([node]);
  }
  return parts;
}

/** Each run of inline text directly in a node. A label's text is matched as its field. */
export function ownTexts({ children }: TreeNode): string[] {
  if (!children?.some((child) => child.role === "text" && !child.labels)) return [];
  // Most cells of a long table are one text.
  if (children.length === 1) {
    const text = normalizeSpace(children[0]?.name ?? "");
    return text ? [text] : [];
  }
  return groupRuns(children, (child) => child.inline && child.role !== "break")
    .filter((part) => Array.isArray(part))
    .filter((run) => run.some((part) => part.role === "text" && part.name?.trim()))
    .map((run) => textOf(run))
    .slice(0, 1000);
}
