// One drawing of a page: where each of its controls stands, and what tells it from the others.

import type { PageNode } from "../../protocol/tree.ts";
import { controlsIn, editKeyOf, isField, labelOf, type Piece, piecesOf } from "./pieces.ts";

export interface Appearance {
  title: string;
  /** `within` has the ids of the elements around the picture. */
  pictures: { source: string; within: number[] }[];
  lookOf(node: PageNode): string;
  keysOf(control: PageNode): string;
}

const TITLE: PageNode = { role: "title" };

export class Drawing {
  readonly controls: PageNode[];
  private readonly parents = new Map<PageNode, PageNode>();
  private readonly places = new Map<PageNode, number>();
  private readonly pictures = new Map<number | undefined, string>();
  private readonly repeated = new Map<PageNode, Set<string>>();
  private readonly records = new Map<PageNode, string>();

  constructor(
    readonly root: PageNode,
    readonly shown: Appearance,
    private readonly edited: Set<string>,
  ) {
    this.controls = controlsIn(root);
    const visit = (node: PageNode): void => {
      this.places.set(node, this.places.size);
      for (const child of node.children ?? []) {
        this.parents.set(child, node);
        visit(child);
      }
    };
    visit(root);
    for (const { source, within } of shown.pictures)
      for (const id of within) this.pictures.set(id, (this.pictures.get(id) ?? "") + source);
  }

  /** All that the page says, from its title on. */
  pieces(without?: Set<PageNode>): Piece[] {
    const title: Piece = { text: this.shown.title, state: "", kind: "prose", holder: TITLE };
    return [title, ...piecesOf(this.root, this.edited, without)];
  }

  picturesOutside(nodes: Iterable<PageNode>): string {
    const ids = new Set([...nodes].map(({ id }) => id));
    const outside = this.shown.pictures.filter(({ within }) => !within.some((id) => ids.has(id)));
    return outside.map(({ source }) => source).join("\n");
  }

  isAfter({ holder }: Piece, node: PageNode): boolean {
    return (this.places.get(holder) ?? 0) > (this.places.get(node) ?? Infinity);
  }

  textIn(row: PageNode): string {
    const pieces = piecesOf(row, this.edited);
    return pieces
      .map(({ text, kind, holder }) => (kind === "control" ? holder.value : text))
      .join(" ");
  }

  /** The controls of the form that a field is in, or of the nearest block with another field. */
  formOf(field: PageNode): PageNode[] {
    const isOther = (at: PageNode) => isField(at) && editKeyOf(at) !== editKeyOf(field);
    const path = this.pathOf(field);
    const form =
      path.find(({ role }) => role === "form") ?? path.find((at) => controlsIn(at).some(isOther));
    return form ? controlsIn(form) : [];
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
      record = [...said, this.pictures.get(row.id)].join("\n");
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
  keyOf(control: PageNode, record: string | undefined): string {
    const layer = this.pathOf(control).find((at) => at.layer || /dialog$|^menu$/.test(at.role));
    const { type, href } = control;
    return [labelOf(control), type, href, layer?.id, record].join("\n");
  }
}
