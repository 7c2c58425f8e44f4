// Puts a mask in place of each secret in a document's tree, before anything reads that tree. So no
// view, query, target or expectation can depend on a masked value.

import type { SecretPlace } from "../../protocol/content-messages.ts";
import { findSecrets, MASK, maskText, merged } from "../../protocol/find-secrets.ts";
import { HIDDEN as UNSEEN, withoutMarks } from "../../protocol/hidden-text.ts";
import { SECTION_BREAK } from "../../protocol/labelled-secrets.ts";
import type { Span } from "../../protocol/secret-values.ts";
import { mentionsIn } from "../../protocol/secret-words.ts";
import { textOf } from "../../protocol/tree.ts";
import { flowSecretSpans, SECRET_MASK } from "../privacy/flow-secret-mask.ts";
import { maskUrl, URL_MASK } from "../privacy/urls.ts";
import { closest, isField, type TreeNode } from "./nodes.ts";

export interface MaskedSecret {
  name: string;
  value: string;
  /** The element that shows its start. */
  node: TreeNode;
  /** Empty for a link's URL, which is not visible. */
  places: SecretPlace[];
}

/** A text node, or a field's value, as a part of the document's text. */
interface Piece {
  node: TreeNode;
  start: number;
  text: string;
}

// A shorter value is not looked for elsewhere, or an agent could test guesses by typing them.
const MIN_REPEATED_LENGTH = 12;
const MAX_REPEATED_VALUES = 100;
const MAX_NAME_LENGTH = 300;

// A step reads the tree several times, and mostly finds the same text.
const lastSearch = new WeakMap<MaskedSecret[], { text: string; found: Span[] }>();

/** `earlier` is of the document's last tree. Those values stay masked if their label goes. */
export function maskTree(root: TreeNode, earlier: MaskedSecret[] = []): MaskedSecret[] {
  const { text, pieces, named, columns } = new PageText(root);
  const last = lastSearch.get(earlier);
  const found = last?.text === text ? last.found : findSecrets(text);
  const known = [
    ...earlier.filter(({ places }) => places.length),
    ...found.map(({ start, end, name }) => ({ name, value: text.slice(start, end) })),
  ];
  const repeated = [...new Map(known.map(({ value, name }) => [value, name]))]
    .filter(([value]) => value.length >= MIN_REPEATED_LENGTH)
    .slice(0, MAX_REPEATED_VALUES);
  const ofFlows = flowSecretSpans(text).map((span) => ({ ...span, name: SECRET_MASK }));
  const spans = merged([
    ...found,
    ...repeated.flatMap(([value, name]) => occurrences(text, value, name)),
    ...stillInFields(pieces, earlier),
    ...columns.flatMap((cells) => besideSecrets(text, cells, found)),
    ...ofFlows,
  ]);
  const masked = maskPieces(text, pieces, spans);
  maskAncestorNames(masked);
  const values = repeated.map(([value]) => value);
  for (const node of named) maskAttributes(node, values, masked);
  lastSearch.set(masked, { text, found });
  return masked;
}

export function maskTitle(title: string, masked: MaskedSecret[]): string {
  const values = masked.map(({ value }) => value).filter((value) => value.length > 5);
  return maskText(maskValues(title, values.slice(0, MAX_REPEATED_VALUES)));
}

function maskValues(text: string, values: string[], mask = MASK): string {
  return values.reduce((rest, value) => rest.replaceAll(value, mask), text);
}

/** The document as lines, in which a label stands before or above its value. */
class PageText {
  readonly text: string;
  readonly pieces: Piece[] = [];
  /** The elements that have a text of their own, apart from their content. */
  readonly named: TreeNode[] = [];
  /** The cells of each column whose header says something about secrets. */
  readonly columns: Span[][] = [];
  private readonly parts: string[] = [];
  private length = 0;
  /** Those of the table's column headers that say something about secrets. */
  private headers: string[] = [];
  private cellsByColumn: (Span[] | undefined)[] = [];

  constructor(root: TreeNode) {
    this.visit(root);
    this.text = this.parts.join("");
  }

  private add(text: string, node?: TreeNode): void {
    if (node) this.pieces.push({ node, start: this.length, text });
    else if (text === "\n" && this.parts.at(-1) === "\n") return;
    this.parts.push(text);
    this.length += text.length;
  }

  private visit(node: TreeNode): void {
    const { role, children } = node;
    if (role === "text") return void this.add(withoutMarks(node.name ?? ""), node);
    if (node.name || node.href || node.value || node.placeholder || node.options)
      this.named.push(node);
    const isInLine = node.inline && role !== "break" && (!node.control || role === "link");
    const gap = isInLine ? (role === "link" ? " " : "") : "\n";
    const isTyped = isField(node) && (node.type === "editable" || !children);
    if (gap) this.add(gap);
    if (isTyped && node.name) this.add(`${node.name.replace(/[\s*:：]{1,9}$/, "")}:\n`);
    if (role === "table") this.headers = [];
    if (role === "row" && children) this.visitRow(children);
    else if (children) for (const child of children) this.visit(child);
    else if (isTyped && node.value) this.add(node.value, node);
    if (role === "table") this.headers = [];
    if (gap) this.add(gap);
    if (isTyped) this.add(`${SECTION_BREAK}\n`);
  }

  private visitRow(row: TreeNode[]): void {
    const cells = row.filter(({ role }) => role !== "text");
    const isHeader = cells.every(({ role }) => role === "columnheader");
    const headers = !isHeader && this.headers.length === cells.length ? this.headers : undefined;
    let column = 0;
    for (const cell of row) {
      if (headers && cell.role !== "text") {
        // The first cell may name the second. Any other goes by its column alone.
        if (column > 1) this.add(`\n${SECTION_BREAK}\n`);
        if (headers[column]) this.add(`\n${headers[column]}\n`);
        column++;
      }
      const start = this.length;
      this.visit(cell);
      const name = cell.role !== "text" && headers?.[column - 1];
      if (name) this.cellsByColumn[column - 1]?.push({ start, end: this.length, name });
    }
    if (cells.length > 1) this.add(`\n${SECTION_BREAK}\n`);
    if (!isHeader) return;
    this.headers = cells
      .map((cell) => textOf([cell]))
      .map((text) => (mentionsIn(text)[0] ? text : ""));
    this.cellsByColumn = this.headers.map((header) => (header ? [] : undefined));
    this.columns.push(...this.cellsByColumn.filter((column) => column !== undefined));
  }
}

function occurrences(text: string, value: string, name: string, offset = 0): Span[] {
  const spans = [];
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
    spans.push({ start: offset + at, end: offset + at + value.length, name });
  return spans;
}

/** A plain word may be a state, such as "required". In a column that holds secrets, it is one too. */
function besideSecrets(text: string, cells: Span[], found: Span[]): Span[] {
  const values = cells.map(({ start, end, name }) => {
    const whole = text.slice(start, end);
    const first = start + whole.length - whole.trimStart().length;
    return { start: first, end: first + whole.trim().length, name };
  });
  const starts = new Set(found.map(({ start }) => start));
  if (!values.some(({ start }) => starts.has(start))) return [];
  return values.filter(({ start, end }) => /^\p{L}{8,}$/u.test(text.slice(start, end)));
}

/** An agent can edit a label away where the value is in a field. */
function stillInFields(pieces: Piece[], earlier: MaskedSecret[]): Span[] {
  const byField = Map.groupBy(earlier, ({ node }) => closest(node, isField)?.id);
  byField.delete(undefined);
  if (!byField.size) return [];
  return pieces.flatMap(({ node, start, text }) =>
    (byField.get(closest(node, isField)?.id) ?? [])
      .filter(({ value }) => value.length < MIN_REPEATED_LENGTH)
      .slice(0, MAX_REPEATED_VALUES)
      .flatMap(({ value, name }) => occurrences(text, value, name, start)),
  );
}

/** The first piece of a value gets the mask, and the others lose their part of it. */
function maskPieces(text: string, pieces: Piece[], spans: Span[]): MaskedSecret[] {
  const masked = new Map<Span, MaskedSecret>();
  let first = 0;
  for (const { node, start, text: whole } of spans.length ? pieces : []) {
    while ((spans[first]?.end ?? Number.POSITIVE_INFINITY) <= start) first++;
    let [result, copied] = ["", 0];
    for (let at = first; (spans[at]?.start ?? text.length) < start + whole.length; at++) {
      const span = spans[at] as Span;
      const from = Math.max(0, span.start - start);
      const to = Math.min(whole.length, span.end - start);
      const element = closest(node, ({ id }) => id !== undefined) as TreeNode;
      result += whole.slice(copied, from);
      copied = to;
      if (!masked.has(span)) {
        const value = text.slice(span.start, span.end).replaceAll(`${SECTION_BREAK}\n`, "");
        masked.set(span, { name: span.name, value, node: element, places: [] });
        result += span.name === SECRET_MASK ? SECRET_MASK : MASK;
      }
      const part = node.role === "text" ? whole.slice(from, to) : undefined;
      if (part?.trim() !== "")
        masked.get(span)?.places.push({ id: element.id as number, text: part });
    }
    // The search is made without the marks, so that none can split a secret.
    const mark = node.role === "text" && node.name?.includes(UNSEEN) ? UNSEEN : "";
    if (copied) node[node.role === "text" ? "name" : "value"] = mark + result + whole.slice(copied);
  }
  return [...masked.values()];
}

/** A name or a value may have been made from the text inside, and cut in the middle of a secret. */
function maskAncestorNames(masked: MaskedSecret[]): void {
  const done = new Set<TreeNode>();
  for (const { node, value } of masked) {
    for (let at: TreeNode | undefined = node; at; at = at.parent) {
      at.parts = at.spans = undefined;
      if (!at.children) continue;
      if (at.value && !done.has(at))
        at.value = textOf(at.children, at.type === "editable" ? "\n" : " ");
      done.add(at);
      if (at.name?.includes(value)) at.name = at.name.replaceAll(value, MASK);
      else if (at.control && !isField(at) && at.name?.includes(value.slice(0, 3)))
        at.name = textOf(at.children).slice(0, MAX_NAME_LENGTH);
    }
  }
}

function maskAttributes(node: TreeNode, repeated: string[], masked: MaskedSecret[]): void {
  const mask = (text: string) =>
    maskText(text.length < MIN_REPEATED_LENGTH ? text : maskValues(text, repeated));
  const { name, placeholder, options, href, children } = node;
  // Most names are the one text inside, which has been read with the text around it.
  if (name && name !== children?.[0]?.name) node.name = mask(name);
  if (node.name !== name) node.parts = undefined;
  node.parts &&= node.parts.map(mask);
  if (placeholder) node.placeholder = mask(placeholder);
  if (options) node.options = options.map(mask);
  const places = [{ id: node.id as number }];
  if (name && node.name !== name && !children) {
    for (const { start, end, name: label } of findSecrets(name))
      masked.push({ name: label, value: name.slice(start, end), node, places });
    // A picture that a secret names, such as a QR code, shows that secret.
    if (node.role === "img")
      masked.find(({ value }) => name.includes(value))?.places.push(...places);
  }
  if (!href) return;
  node.href = maskValues(maskUrl(href), repeated, URL_MASK);
  if (node.href !== href && node.role === "link")
    masked.push({ name: `the address of ${node.name}`, value: href, node, places: [] });
}
