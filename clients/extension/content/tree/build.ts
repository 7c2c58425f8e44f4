// One walk over the rendered DOM, which keeps what a person can see or operate.

import { FIELD_ROLES, type PageNode, textOf } from "../../protocol/tree.ts";
import { shadowRootOf } from "../dom.ts";
import { idOf } from "../elements.ts";
import { agentsFocus } from "../lent-focus.ts";
import { isLongList, keepRow, keptRow } from "./kept-rows.ts";
import { intersection, layoutOf, overlaps, runsAcross } from "./layout.ts";
import { isItem, RowSpan, statedRowCount } from "./lists.ts";
import {
  drawingOf,
  isDraggable,
  isLooseControl,
  isMarkedActive,
  wrapsOneControl,
} from "./loose-controls.ts";
import { controlName, readable } from "./names.ts";
import { isStandby } from "./originals.ts";
import { isControlRole, roleOf } from "./roles.ts";
import { describeState } from "./states.ts";
import { describeFrame, describeStructure, isDataTable } from "./structure.ts";
import { asStyled, generatedText } from "./typography.ts";
import { Legibility } from "./visibility.ts";

const NEVER_SHOWN = new Set(
  "head script style noscript template defs title desc symbol datalist".split(" "),
);
const NO_CONTENT = new Set(
  "input select textarea iframe frame video audio object embed canvas progress meter".split(" "),
);
const KEEPS_ITS_ROLE = new Set<string | undefined>(
  "row cell columnheader img canvas frame".split(" "),
);
const COUNTS_WHEN_EMPTY = new Set<string | undefined>(
  "img canvas video frame cell columnheader progressbar".split(" "),
);
// Messages nest no deeper than this, and neither does a page that a person can follow.
const DEEPEST = 400;

export interface Placed {
  element: Element;
  node: PageNode;
  rect: DOMRect;
}

export interface Reading {
  nodes: PageNode[];
  shadowRoots: ShadowRoot[];
  /** What may lie over the page, and what it may cover. */
  layers: Placed[];
  controlsInView: Placed[];
}

/** What an element takes over from those around it. */
interface Surroundings {
  depth: number;
  /** The part of the viewport that its scrollers leave open; none inside a row out of view. */
  view: DOMRect | undefined;
  concealed: boolean;
  pointer: boolean;
  /** A `loose` one is clickable without a role, and may hold actions of its own. */
  inControl?: "widget" | "loose";
  keepsSpace: boolean;
  labels?: number;
  rows?: RowSpan;
}

export function readElement(element: Element): Reading {
  const walk = new Walk();
  const start = { depth: 0, concealed: false, pointer: false, keepsSpace: false };
  walk.visit(element, { ...start, view: walk.viewport }, walk.reading.nodes);
  return walk.reading;
}

class Walk {
  readonly reading: Reading = { nodes: [], shadowRoots: [], layers: [], controlsInView: [] };
  readonly viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  private readonly legibility = new Legibility();
  private readonly focused = agentsFocus();

  visit(element: Element, around: Surroundings, siblings: PageNode[]): void {
    const tag = element.localName;
    if (NEVER_SHOWN.has(tag) || around.depth > DEEPEST) return;
    if (tag === "br") return void siblings.push({ role: "break", inline: true });
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none") return;

    const isPage = tag === "body" || tag === "html";
    const layout = layoutOf(element, style, display, isPage);
    const { visible, inline, floats } = layout;
    const label = element instanceof HTMLLabelElement ? element.control : null;
    const stated = visible ? roleOf(element, tag) : undefined;
    const isWidget = isControlRole(stated);
    const mayTakeClicks = visible && !isWidget && !isPage && !label && !around.labels;
    const looksClickable = mayTakeClicks && layout.pointer && !around.pointer && !around.inControl;
    const item = !inline && isItem(element, stated);
    const scrolls = layout.scrolls && !NO_CONTENT.has(tag);
    const concealed = around.concealed || layout.concealed;

    const view = floats ? this.viewport : around.view;
    const needsRect = item || (view && (!inline || stated || looksClickable));
    const rect = needsRect ? element.getBoundingClientRect() : undefined;
    const inView = !!rect && !!view && !concealed && overlaps(rect, view);
    const isRowOutOfView = !inView && (stated === "row" || stated === "listitem");
    const rows = RowSpan.startAt(element, scrolls, around.rows);
    const inside: Surroundings = {
      depth: around.depth + 1,
      view: isRowOutOfView ? undefined : rect && view && scrolls ? intersection(rect, view) : view,
      concealed,
      pointer: layout.pointer,
      inControl:
        isWidget && stated !== "listbox" ? "widget" : looksClickable ? "loose" : around.inControl,
      keepsSpace: around.keepsSpace || tag === "pre",
      labels: label ? idOf(label) : isWidget ? undefined : around.labels,
      rows: rows ?? around.rows,
    };
    const children = this.visitChildren(element, tag, style, visible, inside);
    if (label && visible) this.standInFor(label, element, inside, children);

    const isLoose =
      (looksClickable ||
        (mayTakeClicks && isLooseControl(element, children, item, around.inControl))) &&
      !(wrapsOneControl(children) && !isDraggable(element));
    const control = isWidget || isLoose;
    const role = visible
      ? settleRole(element, stated, { isLoose, scrolls, inline }, children)
      : undefined;
    if (concealed && (control ? isStandby(element) : role === "img" || role === "frame")) return;
    const countsWhenEmpty =
      control || floats || (role === "group" ? !concealed : COUNTS_WHEN_EMPTY.has(role));
    if (!children.length && !countsWhenEmpty) return;

    if (rect && item) around.rows?.add(rect);
    const wrapsOneBlock = children.length === 1 && !children[0]?.inline && !item && !rows;
    if (
      !role &&
      !floats &&
      !isPage &&
      (inline || wrapsOneBlock || groupsCells(element, children))
    ) {
      for (const child of children) append(siblings, child);
      return;
    }

    const node: PageNode = { role: role ?? "block", id: idOf(element) };
    if (children.length) node.children = children;
    if (inline) node.inline = true;
    if (item) node.item = true;
    if (inView) node.inView = true;
    if (runsAcross(style, display, item)) node.across = true;
    if (rows?.leavesRowsOut()) node.totalRows = -1;
    if (control) this.describeControl(element, node, concealed);
    else if (role) describeStructure(element, node);
    if (role === "frame") describeFrame(element as HTMLIFrameElement, node);
    if (rect && inView) this.noteInView({ element, node, rect }, floats);
    siblings.push(node);
  }

  private visitRow(row: Element, around: Surroundings, siblings: PageNode[]): void {
    const rect = row.getBoundingClientRect();
    const kept = keptRow(row, rect, around.view);
    if (kept) {
      around.rows?.add(rect);
      siblings.push(kept);
      return;
    }
    const { shadowRoots, layers, controlsInView } = this.reading;
    const noted = () => shadowRoots.length + layers.length + controlsInView.length;
    const [notedBefore, place] = [noted(), siblings.length];
    this.visit(row, around, siblings);
    const node = siblings[place];
    if (node?.item && !node.inView && node.id === idOf(row) && noted() === notedBefore)
      keepRow(row, node, rect);
  }

  private noteInView(placed: Placed, floats: boolean): void {
    if (floats || placed.node.role.endsWith("dialog")) this.reading.layers.push(placed);
    if (placed.node.control) this.reading.controlsInView.push(placed);
  }

  private visitChildren(
    element: Element,
    tag: string,
    style: CSSStyleDeclaration,
    visible: boolean,
    inside: Surroundings,
  ): PageNode[] {
    const children: PageNode[] = [];
    if (NO_CONTENT.has(tag)) return children;
    if (tag !== "td" && tag !== "tr" && style.contentVisibility === "hidden") return children;
    const generated = visible && !inside.concealed && generatedText(element);
    if (generated && this.legibility.shows(element, getComputedStyle(element, "::before"))) {
      appendText(children, readable(generated), inside);
    }
    let legible: boolean | undefined;
    const rendered = this.renderedChildren(element, tag);
    const keepsRows = visible && !inside.concealed && isLongList(element, rendered.length);
    for (const child of rendered) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        if (keepsRows) this.visitRow(child as Element, inside, children);
        else this.visit(child as Element, inside, children);
      } else if (child.nodeType === Node.TEXT_NODE && visible && !inside.concealed) {
        const text = (child as Text).data;
        if (!inside.keepsSpace && !text.trim()) {
          const last = children.at(-1);
          if (last?.inline || (!last && style.display === "inline"))
            appendText(children, " ", inside);
          continue;
        }
        legible ??= this.legibility.shows(element, style);
        if (!legible) continue;
        const breaksLines =
          !inside.keepsSpace && text.includes("\n") && /^(pre|break)/.test(style.whiteSpace);
        for (const [index, line] of (breaksLines ? text.split("\n") : [text]).entries()) {
          if (index) children.push({ role: "break", inline: true });
          const plain = readable(inside.keepsSpace ? line : line.replace(/\s+/g, " "));
          appendText(children, asStyled(plain, tag, style), inside);
        }
      }
    }
    return children;
  }

  private renderedChildren(element: Element, tag: string): Node[] {
    if (tag === "slot" && element instanceof HTMLSlotElement) {
      const assigned = element.assignedNodes();
      if (assigned.length) return assigned;
    }
    if (tag === "details" && !element.hasAttribute("open")) {
      return [...element.children].filter((child) => child.localName === "summary").slice(0, 1);
    }
    const root = shadowRootOf(element);
    if (root) this.reading.shadowRoots.push(root);
    const children = [];
    for (let child = (root ?? element).firstChild; child; child = child.nextSibling) {
      children.push(child);
    }
    return children;
  }

  /** A styled checkbox or file button is often a visible label for an input that is not rendered. */
  private standInFor(input: Element, label: Element, inside: Surroundings, children: PageNode[]) {
    if (!input.matches("[type=checkbox], [type=radio], [type=file]")) return;
    if (input.checkVisibility({ visibilityProperty: true })) return;
    const node: PageNode = { role: roleOf(input, "input") ?? "", id: idOf(input), inline: true };
    this.describeControl(input, node, inside.concealed);
    node.name = textOf(children) || node.name;
    if (inside.view && overlaps(label.getBoundingClientRect(), inside.view)) node.inView = true;
    children.unshift(node);
  }

  private describeControl(element: Element, node: PageNode, concealed: boolean): void {
    node.control = true;
    describeState(element, node);
    if (!node.states && isMarkedActive(element)) node.states = ["active"];
    node.name = controlName(element, node);
    if (node.role === "listbox") node.totalRows = statedRowCount(element) ?? node.totalRows;
    if (element === this.focused) node.focused = true;
    if (!concealed) return;
    // A styled checkbox conceals its input and shows its label.
    const label =
      FIELD_ROLES.has(node.role) &&
      ((element as HTMLInputElement).labels?.[0] ?? drawingOf(element));
    const shownByLabel =
      label && node.type !== "select" && label.checkVisibility({ opacityProperty: true });
    if (!shownByLabel) node.unseen = true;
    else if (overlaps(label.getBoundingClientRect(), this.viewport)) node.inView = true;
  }
}

/** `isLoose`: only a handler, a cursor or `draggable` makes it a control. */
function settleRole(
  element: Element,
  stated: string | undefined,
  { isLoose, scrolls, inline }: { isLoose: boolean; scrolls: boolean; inline: boolean },
  children: PageNode[],
): string | undefined {
  if (isLoose && !KEEPS_ITS_ROLE.has(stated))
    return isDraggable(element) ? "draggable" : "clickable";
  if (stated && (stated !== "table" || isDataTable(children))) return stated;
  if (scrolls) return "scroller";
  return !inline && element.hasAttribute("aria-label") ? "group" : undefined;
}

/** A grid wraps its pinned and its scrolling cells apart, but they are cells of one row. */
function groupsCells(element: Element, children: PageNode[]): boolean {
  const isCell = ({ role }: PageNode) => role === "cell" || role === "columnheader";
  return children.every(isCell) && !!element.parentElement?.closest("[role=row]");
}

function appendText(siblings: PageNode[], text: string, inside: Surroundings): void {
  if (text) append(siblings, { role: "text", name: text, inline: true, labels: inside.labels });
}

function append(siblings: PageNode[], node: PageNode): void {
  const last = siblings.at(-1);
  if (node.role === "text" && last?.role === "text" && last.labels === node.labels) {
    last.name = `${last.name}${node.name}`;
  } else {
    siblings.push(node);
  }
}
