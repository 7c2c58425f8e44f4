// A style rule can change what an element says, and leave no mutation behind. So before a step acts
// on a target from an earlier tree, that part of the page is read again.

import { type PageNode, textOf } from "../../protocol/tree.ts";
import { ancestry } from "../lib/dom.ts";
import { findElement, knownIds } from "../lib/element-ids.ts";
import { readElement } from "./index.ts";
import { lastPageNodes } from "./kept/index.ts";

// Enough for a row or a card, whose text may have told the target from others.
const MAX_NODES = 100;

/** Whether the element and what is around it still say what they did in the last tree. */
export function readsAsBefore(id: number): boolean {
  const path = pathTo(id);
  const [node] = path;
  const row = path.find((at) => at.item && at !== node);
  // A walk from the root would read the whole page.
  const parts = path.filter((at) => findElement(at.id ?? 0) !== document.documentElement);
  const scope = [row, parts[1]].find((at) => at && isSmall(at)) ?? parts[0];
  const element = findElement(scope?.id ?? 0);
  if (!node || !scope || !element) return false;
  const now = readElement(element, null).nodes;
  const isNamed = !node.control || find(now, node.id)[0]?.name === node.name;
  return isNamed && textOf(now) === textOf([scope]);
}

/** The same for a name alone. What is around a field changes while its form is filled in. */
export function isNamedAsBefore(id: number): boolean {
  const [node] = pathTo(id);
  const element = findElement(node?.id ?? 0);
  if (!node || !element) return false;
  if (!node.control) return true;
  // A hidden checkbox is found through the label around it.
  const now = readElement(element.closest("label") ?? element, null).nodes;
  return find(now, node.id)[0]?.name === node.name;
}

/** The node that stands for the element in the last tree, and those around it. */
function pathTo(id: number): PageNode[] {
  const element = findElement(id);
  const around = knownIds(element ? ancestry(element) : []);
  // Nearly always the nodes around it stand for its ancestors, and then no others are searched.
  const direct = find(lastPageNodes(), id, new Set(around));
  if (direct.length) return direct;
  for (const at of around) {
    const path = find(lastPageNodes(), at);
    if (path.length) return path;
  }
  return [];
}

function find(nodes: PageNode[], id: number | undefined, through?: Set<number>): PageNode[] {
  for (const node of nodes) {
    if (node.id === id) return [node];
    if (through && !through.has(node.id ?? 0)) continue;
    const path = node.children && find(node.children, id, through);
    if (path?.length) return [...path, node];
  }
  return [];
}

function isSmall(root: PageNode): boolean {
  const nodes = [root];
  for (const { children = [] } of nodes) {
    if (nodes.length + children.length > MAX_NODES) return false;
    nodes.push(...children);
  }
  return true;
}
