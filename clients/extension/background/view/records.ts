// Tells a record, such as a row or a card, from the parts of a page's layout. The tree marks both as
// items, since the halves of a toolbar are also built alike.

import { closest, findAll, proseOf, type TreeNode } from "./nodes.ts";

const MAX_LENGTH = 300;
const MAX_CONTROLS_OF_CARD = 3;

/** Whether the text around a control may say which record it acts on. In doubt, it does. */
export function isInRecord(control: TreeNode): boolean {
  const isRecord = (item: TreeNode) =>
    !!(item.name || proseOf(item, MAX_LENGTH, control)) &&
    (/^(row|listitem|article|option|treeitem)$/.test(item.role) || isCard(item));
  return !!closest(control.parent, (at) => at.item && isRecord(at));
}

/** It has few controls, or much the same ones as an item next to it. */
function isCard(item: TreeNode): boolean {
  const own = controlsIn(item);
  if (own.length <= MAX_CONTROLS_OF_CARD) return true;
  const items = item.parent?.children?.filter((at) => at.item) ?? [];
  const index = items.indexOf(item);
  const rolesOf = (controls: TreeNode[]) => controls.map(({ role }) => role).join();
  return [items[index - 1], items[index + 1]].some((neighbour) => {
    const others = neighbour ? controlsIn(neighbour) : [];
    const names = new Set(others.map(({ name }) => name));
    const shared = own.filter(({ name }) => name && names.has(name));
    return rolesOf(others) === rolesOf(own) || 3 * shared.length >= own.length;
  });
}

function controlsIn(item: TreeNode): TreeNode[] {
  return findAll(item, (at) => at.control);
}
