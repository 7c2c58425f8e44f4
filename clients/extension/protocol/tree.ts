// The semantic tree of one document, as the content script hands it to the worker.

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface PageNode {
  /** An ARIA role, or `text`, `break`, `block`, `clickable`, `draggable`, `scroller`, `frame`, `pre`. */
  role: string;
  /** The accessible name; for `text`, the text. */
  name?: string;
  /** The element, within its document. Text has none. */
  id?: number;
  children?: PageNode[];
  /** The separate texts in its name or label, each without its badge, icon or hint. */
  parts?: string[];
  /** A list whose name is only its element's ID. */
  unlabelled?: true;
  /** A control that has no accessible name, so that `name` is a guess. */
  guessed?: true;
  /** For a paragraph: the words that are an element of their own, which a script may listen on. */
  spans?: string[];

  /** Something that a person can operate. */
  control?: true;
  /** Flows with the text around it. */
  inline?: true;
  /** One of several siblings that are built alike: a row, a card. */
  item?: true;
  /** Its children stand side by side. */
  across?: true;
  inView?: true;
  focused?: true;
  /** A control that is in the page but not visible, such as one that appears on hover. */
  unseen?: true;
  /** Lies over the page: a `modal` blocks all of it, an `overlay` some of its controls. */
  layer?: "modal" | "overlay";
  /** For text whose spaces count. `code` is also in a fixed-width font, or in a `<pre>`. */
  spacing?: "kept" | "code";
  /** For text in an editor: the Markdown marks of its bold and italics. */
  emphasis?: "*" | "**" | "***";
  /** For text in a `<label>`: the control that it names. */
  labels?: number;

  states?: string[];
  /** Never set on a secret field. */
  value?: string;
  placeholder?: string;
  /** An input's type, or `select`, `textarea`, `editable`, `code`. */
  type?: string;
  /** How `value` falls short of the field's whole text. */
  caveat?: string;
  options?: string[];
  href?: string;
  level?: number;
  /** The first number of an ordered list, or of the numbered lines of a `pre`. */
  start?: number;
  /** Where a grid says that a row or a cell stands, from 1. Header rows count. */
  rowIndex?: number;
  columnIndex?: number;
  columnSpan?: number;
  rowSpan?: number;
  /** The rows that a list says it has; -1 when it only shows that some are not loaded. */
  totalRows?: number;
  totalColumns?: number;
  /** For a frame: its `frameIndexOf`, which in Chromium is -1 inside a shadow root. */
  frameIndex?: number;
  /** For a frame: the colours that may lie under it, as red, green, blue and alpha. */
  backdrop?: readonly (readonly [number, number, number, number])[];
}

/** The role of a stand-in for the node with this id in the tree that the worker holds. */
export const KEPT = "kept";

export interface DocumentTree {
  root: PageNode;
  /** Names this reading of the document, so that the next can leave out what is the same. */
  serial?: number;
  url: string;
  title: string;
  /** Goes up whenever the tree may have changed shape. */
  version: number;
}

export const FIELD_ROLES = new Set([
  "textbox",
  "searchbox",
  "combobox",
  "listbox",
  "checkbox",
  "radio",
  "switch",
  "slider",
  "spinbutton",
  "file",
]);

export const LANDMARK_ROLES = new Set([
  "banner",
  "navigation",
  "main",
  "complementary",
  "contentinfo",
  "search",
  "form",
  "region",
  "dialog",
  "alertdialog",
]);

export function normalizeSpace(text: string): string {
  // Replacing each single space by itself is most of the cost.
  return (/[^\S ]| {2}/.test(text) ? text.replace(/\s+/g, " ") : text).trim();
}

/** The text that a person reads in these nodes, with `gap` between blocks. */
export function textOf(nodes: PageNode[], gap = " "): string {
  const [only] = nodes;
  // Most cells and controls are one text.
  if (nodes.length === 1 && only?.role === "text") return normalizeSpace(only.name ?? "");
  const pieces = [""];
  const add = (node: PageNode): void => {
    if (node.role === "text") {
      pieces[pieces.length - 1] += node.name ?? "";
      return;
    }
    const apart = !node.inline || node.role === "break" || (node.control && node.role !== "link");
    if (apart) pieces.push("");
    if (node.type !== "editable") node.children?.forEach(add);
    if (apart) pieces.push("");
  };
  nodes.forEach(add);
  return pieces.map(normalizeSpace).filter(Boolean).join(gap);
}
