// What a canvas draws cannot be read, but its fallback content may describe it. That content has no
// layout, so it gets a plain walk of its own, and nothing in it is a control.

import { HIDDEN } from "../../protocol/hidden-text.ts";
import { normalizeSpace, type PageNode } from "../../protocol/tree.ts";
import { idOf } from "../lib/element-ids.ts";
import { describePlace, describeTable } from "./grids.ts";
import { readable } from "./names.ts";
import { roleOf } from "./roles.ts";

// As for a name that only a screen reader gets: a sentence could be meant for a model alone.
const MAX_UNMARKED_LENGTH = 40;
const MAX_UNMARKED_CELL_LENGTH = 200;

export function fallbackOf(parent: Element): PageNode[] {
  return [...parent.childNodes].flatMap((child): PageNode[] => {
    if (child instanceof Text) return textNodes(child.data, MAX_UNMARKED_LENGTH);
    if (!(child instanceof Element) || child.matches("script, style, template, [hidden]"))
      return [];
    const role = roleOf(child) ?? "";
    if (/^(cell|columnheader|rowheader)$/.test(role) || child.localName === "th")
      return [cellOf(child, role || "columnheader")];
    const children = fallbackOf(child);
    if (!children.length || !/^(table|row|list|listitem)$/.test(role)) return children;
    const node: PageNode = { role, id: idOf(child), children };
    if (role === "row" || role === "listitem") node.item = true;
    if (role === "row") describePlace(child, node);
    if (role === "table") describeTable(child, node);
    return [node];
  });
}

function cellOf(element: Element, role: string): PageNode {
  const node: PageNode = { role, id: idOf(element) };
  const children = textNodes(element.textContent, MAX_UNMARKED_CELL_LENGTH);
  if (children.length) node.children = children;
  describePlace(element, node);
  return node;
}

function textNodes(data: string, maxUnmarked: number): PageNode[] {
  const text = normalizeSpace(readable(data));
  const name = text.length > maxUnmarked ? HIDDEN + text : text;
  return text ? [{ role: "text", name, inline: true }] : [];
}
