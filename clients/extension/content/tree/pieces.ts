// A tree as a flat list of what it says, for comparing two drawings of a page.

import { FIELD_ROLES, normalizeSpace, type PageNode } from "../../protocol/tree.ts";

export interface Piece {
  text: string;
  /** A control's value, and whether it is the chosen one. */
  state: string;
  /** `rows` stands for the rows that were left out. */
  kind: "prose" | "heading" | "control" | "rows";
  /** The control that it is, or is in. */
  control?: PageNode;
  /** The element that it is, or that holds it. */
  holder: PageNode;
}

const CHOSEN = /^(checked|mixed|pressed|selected|current|active)$/;
const RUNNING_CLOCK = /\b\d+:\d\d:\d\d\b/g;

export function labelOf({ role, name = "" }: PageNode): string {
  return `${role} ${name}`;
}

export function isField({ role }: PageNode): boolean {
  return FIELD_ROLES.has(role);
}

export function isChosen({ states }: PageNode): boolean {
  return !!states?.some((state) => CHOSEN.test(state));
}

/** `edited` are fields that the agent has set, and so their values say nothing of the record. */
export function piecesOf(root: PageNode, edited: Set<string>, without?: Set<PageNode>): Piece[] {
  const pieces: Piece[] = [];
  let hasRows = false;
  const visit = (
    node: PageNode,
    kind: Piece["kind"],
    parent: PageNode,
    around?: PageNode,
  ): void => {
    if (without?.has(node)) {
      if (!hasRows) pieces.push({ text: "", state: "", kind: "rows", holder: parent });
      hasRows = true;
      return;
    }
    const control = node.control ? node : around;
    const holder = node.id === undefined ? parent : node;
    const text = textIn(node);
    if (node.control) {
      const state = edited.has(editKeyOf(node)) ? "" : `${isChosen(node)} ${node.value ?? ""}`;
      pieces.push({ text, state, kind: "control", control, holder });
      // What a field holds is its value.
      if (node.value !== undefined) return;
    } else if (text) {
      pieces.push({ text, state: isChosen(node) ? "chosen" : "", kind, control, holder });
    }
    for (const child of node.children ?? [])
      visit(child, node.role === "heading" ? "heading" : kind, holder, control);
  };
  visit(root, "prose", root);
  return pieces;
}

/** Choosing one radio button changes the others. */
export function editKeyOf(field: PageNode): string {
  return field.role === "radio" ? field.role : labelOf(field);
}

function textIn(node: PageNode): string {
  if (node.role === "text") return normalizeSpace(node.name ?? "").replace(RUNNING_CLOCK, "");
  // Nobody can say whether a new canvas shows the same.
  if (node.role === "canvas") return `canvas ${node.id}`;
  // Such as a progress bar's, which may be all that tells a wizard's steps apart.
  const detail = node.href ?? (node.control ? "" : node.value);
  const says = node.control || node.name || detail || isChosen(node);
  return says ? `${labelOf(node)} ${detail ?? ""}` : "";
}

export function controlsIn(root: PageNode, found: PageNode[] = []): PageNode[] {
  if (root.control) found.push(root);
  for (const child of root.children ?? []) controlsIn(child, found);
  return found;
}
