// The trees that the content script built for the pages in tests/pages/trees.
// tests/extension/record_trees.py records them again.

import { type Entry, formatEntry } from "../../../../clients/extension/background/view/lines.ts";
import type { TreeNode } from "../../../../clients/extension/background/view/nodes.ts";
import article from "../../../pages/trees/article.json" with { type: "json" };
import form from "../../../pages/trees/form.json" with { type: "json" };
import list from "../../../pages/trees/list.json" with { type: "json" };
import modal from "../../../pages/trees/modal.json" with { type: "json" };
import nonLatin from "../../../pages/trees/non-latin.json" with { type: "json" };
import table from "../../../pages/trees/table.json" with { type: "json" };

// Browsers have this, and Node has it only from version 21.
Map.groupBy ??= <Key, Item>(items: Iterable<Item>, keyOf: (item: Item, index: number) => Key) => {
  const groups = new Map<Key, Item[]>();
  for (const [index, item] of [...items].entries()) {
    const key = keyOf(item, index);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
};

const PAGES: Record<string, Record<string, object>> = {
  article,
  form,
  list,
  modal,
  nonLatin,
  table,
};

/** As the worker holds it: each node knows its parent and its document. */
export function savedTree(page: string, state = "loaded"): TreeNode {
  const document = { tabId: 1, key: page };
  const link = (node: TreeNode, parent?: TreeNode): TreeNode => {
    for (const child of node.children ?? []) link(child, node);
    return Object.assign(node, { parent, document });
  };
  return link(structuredClone(PAGES[page]?.[state]) as TreeNode);
}

/** What an agent reads, without the refs. */
export function textsOf(entries: Entry[]): string[] {
  return entries.map((entry) => formatEntry(entry, () => "").trimStart());
}
