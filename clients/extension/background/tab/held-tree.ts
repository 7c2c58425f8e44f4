// A document's tree as the page sent it, before any mask. The page leaves out of its next tree what
// is the same as in this one.

import { type DocumentTree, KEPT, type PageNode } from "../../protocol/tree.ts";
import type { TreeNode } from "../view/nodes.ts";
import type { DocumentId } from "../view/refs.ts";

export class HeldTree {
  readonly serial: number | undefined;
  private readonly root: PageNode;

  constructor({ root, serial }: DocumentTree, earlier?: HeldTree) {
    this.serial = serial;
    let items: Map<number | undefined, PageNode> | undefined;
    const filled = (node: PageNode): PageNode => {
      if (node.role !== KEPT) {
        node.children &&= node.children.map(filled);
        return node;
      }
      items ??= earlier?.items();
      const kept = items?.get(node.id);
      if (!kept) throw new Error("The page left out a part of its tree that we never had.");
      return kept;
    };
    this.root = root.role === KEPT && earlier ? earlier.root : filled(root);
  }

  isSourceOf(root: TreeNode): boolean {
    return root.sent === this.root;
  }

  /** Masks and frames are written into the copy. */
  copy(document: DocumentId): TreeNode {
    const copyOf = (source: PageNode, parent?: TreeNode): TreeNode => {
      const node = Object.assign(blankNode(source, document, parent), source) as TreeNode;
      if (source.children) node.children = source.children.map((child) => copyOf(child, node));
      return node;
    };
    return copyOf(this.root);
  }

  private items(): Map<number | undefined, PageNode> {
    const items = new Map<number | undefined, PageNode>();
    const collect = (node: PageNode): void => {
      if (node.item) items.set(node.id, node);
      node.children?.forEach(collect);
    };
    collect(this.root);
    return items;
  }
}

/** Every pass over a tree is several times faster if its nodes have one shape. */
function blankNode(sent: PageNode, document: DocumentId, parent: TreeNode | undefined): TreeNode {
  const _ = undefined;
  // biome-ignore format: one line for each kind of field
  return {
    sent, document, parent, role: "", id: _, name: _, children: _, parts: _,
    control: _, inline: _, item: _, across: _, inView: _, unseen: _, layer: _,
    spacing: _, labels: _, states: _, value: _, placeholder: _, type: _, href: _, level: _,
  };
}
