// One drawing of a page: where each of its controls stands, and what tells it from the others.

import type { PageNode } from "../../protocol/tree.ts";
import { controlsIn, labelOf, piecesOf } from "./pieces.ts";

export class Drawing {
  readonly controls: PageNode[];
  private readonly parents = new Map<PageNode, PageNode>();
  private readonly repeated = new Map<PageNode, Set<string>>();
  private readonly records = new Map<PageNode, string>();

  constructor(
    readonly root: PageNode,
    private readonly edited: Set<string>,
  ) {
    this.controls = controlsIn(root);
    const nodes = [root];
    for (const node of nodes) {
      for (const child of node.children ?? []) {
        this.parents.set(child, node);
        nodes.push(child);
      }
    }
  }

  /** The node and those around it, from the inside out. */
  pathOf(node: PageNode): PageNode[] {
    const path = [];
    for (let at: PageNode | undefined = node; at; at = this.parents.get(at)) path.push(at);
    return path;
  }

  /** The control's row, in a list whose rows repeat a control. */
  rowOf(control: PageNode): PageNode | undefined {
    return this.pathOf(control).find((at) => at.item && this.repeatedBeside(at).size > 0);
  }

  listOf(row: PageNode): PageNode {
    return this.parents.get(row) as PageNode;
  }

  rowsOf(list: PageNode): PageNode[] {
    return list.children?.filter((child) => child.item) ?? [];
  }

  /** The controls that several rows of this row's list have. */
  repeatedBeside(row: PageNode): Set<string> {
    const list = this.listOf(row);
    let labels = this.repeated.get(list);
    if (!labels) {
      const all = this.rowsOf(list).flatMap((each) => [...new Set(controlsIn(each).map(labelOf))]);
      const seen = new Set<string>();
      labels = new Set(all.filter((label) => seen.has(label) || !seen.add(label)));
      this.repeated.set(list, labels);
    }
    return labels;
  }

  /** All that a row says. Whether it is ticked or selected does not make it another record. */
  recordOf(row: PageNode): string {
    let record = this.records.get(row);
    if (record === undefined) {
      const pieces = piecesOf(row, this.edited).filter(({ state }) => state !== "chosen");
      const said = pieces.map(
        ({ text, state, control }) => text + (state && (control?.value ?? "")),
      );
      record = said.join("\n");
      this.records.set(row, record);
    }
    return record;
  }

  /** The controls of its kind that stand beside it, itself among them: a list of options, a bar. */
  peersOf(control: PageNode): PageNode[] {
    const holder = this.pathOf(control).find((at) => controlsIn(at).length > 1);
    const each = (holder?.children ?? []).map((child) => controlsIn(child));
    const peers = each.flatMap((inChild) => (inChild.length === 1 ? inChild : []));
    return peers.includes(control) ? peers.filter(({ role }) => role === control.role) : [];
  }

  /** A dialog or a menu is about what opened it, which it need not say. So a new one is another. */
  keyOf(control: PageNode, row: PageNode | undefined): string {
    const layer = this.pathOf(control).find((at) => at.layer || /dialog$|^menu$/.test(at.role));
    const { type, href } = control;
    return [labelOf(control), type, href, layer?.id, row && this.recordOf(row)].join("\n");
  }
}
