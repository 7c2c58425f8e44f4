// All the words of a tree in plain text, to tell which site a text came from. It is never shown.

import { textOf } from "../../protocol/tree.ts";
import { closest, findAll, type TreeNode } from "./nodes.ts";

/** The text of one document, without that of its frames. */
export function documentText(root: TreeNode): string {
  const own = findAll(root, (node) => node.document.key === root.document.key);
  const [texts, others] = [own.filter(isText), own.filter((node) => !isText(node))];
  return [texts.map(({ name }) => name).join(" "), ...others.flatMap(labelsOf)].join("\n");
}

/** What a picture of the viewport shows, or with `isWhole` one of all of the node. */
export function picturedText(scope: TreeNode, isWhole: boolean): string {
  const isShown = (node: TreeNode) =>
    isWhole || closest(node, (at) => !isText(at) && !at.inline)?.inView;
  const shown = findAll(scope, (node) => !isText(node) && isShown(node));
  return shown
    .flatMap((node) => [
      node.name,
      node.value,
      textOf(node.children?.filter((child) => isText(child) || child.inline) ?? []),
    ])
    .join("\n");
}

function isText({ role }: TreeNode): boolean {
  return role === "text";
}

function labelsOf({ name, value, placeholder, href, options = [] }: TreeNode): string[] {
  return [name, value, placeholder, href, ...options].filter((text) => text !== undefined);
}
