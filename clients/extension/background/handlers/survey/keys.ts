// Names an action in a way that outlasts a reload, and that controls which are alike share: the same
// button in many rows, and links that differ by an id.

import type { Traits } from "../../../content/inspect/actions.ts";
import { textOf } from "../../../protocol/tree.ts";
import { closest, findAll, proseOf, type TreeNode } from "../../view/nodes.ts";

const ID = /\b(?=[a-f-]*\d)[\da-f-]{7,}\b|\b(?=[a-z]*\d)[a-z\d]{16,}\b|\d+|…/gi;
// Fewer siblings may be the sections of a page, which only look alike.
const LONG_LIST = 6;
const MAX_ROW_TEXT = 500;
const PLACES = /^(dialog|alertdialog|tabpanel|form|region|menu|frame)$/;

export interface Place {
  node: TreeNode;
  traits: Traits;
  /** The last one before it. */
  heading: string;
  href?: string;
}

/** `isShared`: controls with this key are alike, and not merely named the same. */
export function keyOf({ node, traits, heading, href }: Place): { key: string; isShared: boolean } {
  const row = isRecord(node) ? node : rowOf(node);
  const inRow = row && findAll(row, (at) => at.control && at.role === node.role).indexOf(node);
  if (href) {
    const { origin, pathname } = URL.parse(href) ?? {};
    const [, section, ...rest] = pathname?.split("/") ?? [];
    // The rows of a long list may name their records by a word.
    const isNamed = row && isInLongList(row) && rest.length > 0;
    const address = isNamed ? [origin, section, rest.length, inRow] : withoutIds(href);
    return { key: JSON.stringify([address, traits.hazards.includes("download")]), isShared: true };
  }
  const place = closest(row ?? node, (at) => at.layer || PLACES.test(at.role));
  // Days and page numbers are choices too.
  const isChoice =
    /^(option|radio|gridcell)$/.test(node.role) || /^\d+$/.test(textOf(node.children ?? []));
  // A list may be named by its choice, and a row by its record.
  const isNameless = isChoice || node.role === "combobox" || node === row;
  const name = isNameless ? "" : row ? nameWithin(row, node) : node.name;
  const under = row && findAll(row, (at) => at.role === "heading").length ? "" : heading;
  const parts = [node.role, name, traits.form, place?.role, place?.name, under];
  const isShared = !!row || isChoice;
  const text = JSON.stringify(parts);
  // Buttons that are not in rows may well differ by a number alone.
  return { key: isShared ? withoutIds(text) : JSON.stringify([name, withoutIds(text)]), isShared };
}

function withoutIds(text: string): string {
  return text.replace(ID, "0");
}

/** A row or a card that is clicked as a whole. An entry of a menu has just one text. */
function isRecord(node: TreeNode): boolean {
  if (node.role === "row") return true;
  return !!node.item && node.role === "clickable" && proseOf(node, MAX_ROW_TEXT).includes(" | ");
}

/** The record that it belongs to. An entry of a menu is none, as it holds nothing but its control. */
function rowOf(node: TreeNode): TreeNode | undefined {
  const row = closest(node.parent, (at) => at.item || at.role === "row");
  const isPopup = (at: TreeNode) => at.layer || /^(menu|dialog|alertdialog)$/.test(at.role);
  if (!row || closest(node, (at) => isPopup(at) && closest(at, (outer) => outer === row)))
    return undefined;
  const isRow = /^(row|listitem|article)$/.test(row.role) || isInLongList(row) || isRecord(row);
  return isRow && proseOf(row, MAX_ROW_TEXT, node) ? row : undefined;
}

function isInLongList({ parent, role }: TreeNode): boolean {
  const siblings = parent?.children?.filter(
    (at) => at.role === role && (at.item || role === "row"),
  );
  return (siblings?.length ?? 0) >= LONG_LIST;
}

/** "Delete Ada" in Ada's row is "Delete". */
function nameWithin(row: TreeNode, node: TreeNode): string {
  const texts = proseOf(row, MAX_ROW_TEXT, node).split(" | ");
  texts.sort((one, other) => other.length - one.length);
  return texts.reduce((name, text) => name.replace(text, ""), node.name ?? "").trim();
}
