// One walk over the rendered DOM, which keeps what a person can see or operate.

import { FIELD_ROLES, type PageNode, textOf } from "../../protocol/tree.ts";
import { focusedElement, shadowRootOf } from "../dom.ts";
import { idOf } from "../elements.ts";
import { hasHandler } from "./handlers.ts";
import { isItem, RowSpan, statedRowCount } from "./lists.ts";
import { controlName, readable, statedName } from "./names.ts";
import { isControlRole, roleOf } from "./roles.ts";
import { describeState, rangeValue } from "./states.ts";
import { isConcealed, Legibility } from "./visibility.ts";

const NEVER_SHOWN = new Set(
  "head script style noscript template defs title desc symbol datalist".split(" "),
);
const NO_CONTENT = new Set(
  "input select textarea iframe frame video audio object embed canvas progress meter".split(" "),
);
// Messages nest no deeper than this, and neither does a page that a person can follow.
const DEEPEST = 400;
const LONGEST_HANDLER_TEXT = 400;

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
  inControl: boolean;
  keepsSpace: boolean;
  labels?: number;
  rows?: RowSpan;
}

export function readElement(element: Element): Reading {
  const walk = new Walk();
  const start = { depth: 0, concealed: false, pointer: false, inControl: false, keepsSpace: false };
  walk.visit(element, { ...start, view: walk.viewport }, walk.reading.nodes);
  return walk.reading;
}

class Walk {
  readonly reading: Reading = { nodes: [], shadowRoots: [], layers: [], controlsInView: [] };
  readonly viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  private readonly legibility = new Legibility();
  private readonly focused = focusedElement();

  visit(element: Element, around: Surroundings, siblings: PageNode[]): void {
    const tag = element.localName;
    if (NEVER_SHOWN.has(tag) || around.depth > DEEPEST) return;
    if (tag === "br") return void siblings.push({ role: "break", inline: true });
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none") return;

    const isPage = tag === "body" || tag === "html";
    const box = {
      display,
      position: style.position,
      overflow: isPage ? "visible" : style.overflow,
    };
    const visible = style.visibility === "visible";
    const pointer = style.cursor === "pointer";
    const label = element instanceof HTMLLabelElement ? element.control : null;
    let role = visible ? roleOf(element, tag) : undefined;
    const isWidget = isControlRole(role);
    const offersClick = visible && !isWidget && !isPage && !label && !around.labels;
    const looksClickable = offersClick && pointer && !around.pointer && !around.inControl;
    const floats = box.position === "fixed";
    const inline = !floats && (display.startsWith("inline") || /^(contents|ruby)/.test(display));

    const inside: Surroundings = {
      ...around,
      depth: around.depth + 1,
      view: floats ? this.viewport : around.view,
      concealed: around.concealed || isConcealed(element, style, box),
      pointer,
      inControl: looksClickable || (isWidget ? role !== "listbox" : around.inControl),
      keepsSpace: around.keepsSpace || tag === "pre",
      labels: label ? idOf(label) : isWidget ? undefined : around.labels,
    };
    const item = !inline && isItem(element, role);
    const needsRect = item || (inside.view && (!inline || role || looksClickable));
    const rect = needsRect ? element.getBoundingClientRect() : undefined;
    const inView = !!rect && !!inside.view && !inside.concealed && overlaps(rect, inside.view);
    const scrolls = /auto|scroll/.test(box.overflow) && !NO_CONTENT.has(tag) && overflows(element);
    if (rect && inside.view && scrolls) inside.view = intersection(rect, inside.view);
    else if (!inView && (role === "row" || role === "listitem")) inside.view = undefined;
    const rows = RowSpan.startAt(element, scrolls, around.rows);
    if (rows) inside.rows = rows;

    const children = this.visitChildren(element, tag, style, visible, inside);
    if (label && visible) this.standInFor(label, element, inside, children);

    const draggable = offersClick && element.getAttribute("draggable") === "true";
    const control =
      isWidget ||
      draggable ||
      looksClickable ||
      (offersClick && !around.inControl && hasHandler(element) && isOneTarget(children, item));
    if (control && !isWidget && !/^(row|cell|columnheader|img|canvas|frame)$/.test(role ?? "")) {
      role = draggable ? "draggable" : "clickable";
    }
    if (inside.concealed && control && isStandby(element)) return;
    if (inside.concealed && !control && (role === "img" || role === "frame")) return;
    if (scrolls && visible) role ??= "scroller";
    if (role === "table" && !isDataTable(children)) role = undefined;
    if (!role && !inline && visible && element.hasAttribute("aria-label")) role = "group";

    const stands =
      control ||
      floats ||
      /^(img|canvas|video|frame|cell|columnheader|progressbar)$/.test(role ?? "");
    if (!stands && !children.length && !(role === "group" && !inside.concealed)) return;
    if (rect && item) around.rows?.add(rect);
    const [only] = children;
    const isWrapper = children.length === 1 && only && !only.inline && only.role !== "text";
    if (!role && !floats && !isPage && (inline || (isWrapper && !item && !rows))) {
      for (const child of children) append(siblings, child);
      return;
    }

    const node: PageNode = { role: role ?? "block", id: idOf(element) };
    if (children.length) node.children = children;
    if (inline) node.inline = true;
    if (item) node.item = true;
    if (inView) node.inView = true;
    if (display === "flex" ? style.flexDirection.startsWith("row") : item && display === "grid") {
      node.across = true;
    }
    if (rows?.leavesRowsOut()) node.totalRows = -1;
    if (control) this.describeControl(element, node, inside.concealed);
    else if (role) describeStructure(element, node);
    if (role === "frame") describeFrame(element as HTMLIFrameElement, node);
    if (rect && inView) {
      if (floats || /dialog$/.test(node.role)) this.reading.layers.push({ element, node, rect });
      if (control) this.reading.controlsInView.push({ element, node, rect });
    }
    siblings.push(node);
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
    let legible: boolean | undefined;
    for (const child of this.renderedChildren(element, tag)) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        this.visit(child as Element, inside, children);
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
          appendText(
            children,
            readable(inside.keepsSpace ? line : line.replace(/\s+/g, " ")),
            inside,
          );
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
    node.name = controlName(element, node);
    if (node.role === "listbox") node.totalRows = statedRowCount(element) ?? node.totalRows;
    if (element === this.focused) node.focused = true;
    if (!concealed) return;
    // A styled checkbox conceals its input and shows its label.
    const label = FIELD_ROLES.has(node.role) && (element as HTMLInputElement).labels?.[0];
    const shownByLabel =
      label && node.type !== "select" && label.checkVisibility({ opacityProperty: true });
    if (!shownByLabel) node.unseen = true;
    else if (overlaps(label.getBoundingClientRect(), this.viewport)) node.inView = true;
  }
}

/** A widget's own copy of its value for the form. The widget beside it is the control. */
function isStandby(field: Element): boolean {
  const widgets = "[role=combobox], [role=checkbox], [role=radio], [role=switch]";
  if (!field.matches("input, select") || !field.matches("[aria-hidden=true][tabindex='-1']"))
    return false;
  return !!field.previousElementSibling?.matches(widgets);
}

function describeStructure(element: Element, node: PageNode): void {
  if (node.role === "cell" || node.role === "columnheader") {
    const span = (element as HTMLTableCellElement).colSpan;
    if (span > 1) node.columnSpan = span;
    return;
  }
  const name = statedName(element);
  if (name) node.name = name;
  if (node.role === "heading") {
    node.level = Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2;
  } else if (node.role === "progressbar") {
    node.value = rangeValue(element);
  } else if (node.role === "table" || node.role === "list" || node.role === "tree") {
    node.totalRows = statedRowCount(element) ?? node.totalRows;
    if (element.localName === "ol") node.type = "ordered";
  } else if (element instanceof HTMLImageElement && element.currentSrc.startsWith("http")) {
    node.href = element.currentSrc;
  }
}

function describeFrame(element: HTMLIFrameElement, node: PageNode): void {
  node.name ||= readable(element.title);
  node.href = element.src;
  node.frameIndex = Array.from({ length }, (_, index) => window[index]).indexOf(
    element.contentWindow ?? undefined,
  );
  delete node.inline;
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

/** A handler on a container usually serves its children, and the container is no target. */
function isOneTarget(children: PageNode[], item: boolean): boolean {
  const holdsTargets = (nodes: PageNode[]): boolean =>
    nodes.some(
      (node) =>
        node.control ||
        node.role === "list" ||
        node.role === "row" ||
        holdsTargets(node.children ?? []),
    );
  return (item || !holdsTargets(children)) && textOf(children).length <= LONGEST_HANDLER_TEXT;
}

/** Tables that only lay out a page have one column, or tables inside. */
function isDataTable(children: PageNode[]): boolean {
  const rows = (nodes: PageNode[]): PageNode[] =>
    nodes.flatMap((node) => (node.role === "row" ? [node] : rows(node.children ?? [])));
  const nests = (node: PageNode): boolean =>
    node.role === "row" || node.role === "heading" || !!node.children?.some(nests);
  const sample = rows(children).slice(0, 10);
  if (sample[0]?.children?.every((cell) => cell.role === "columnheader")) return true;
  return (
    sample.some((row) => (row.children?.length ?? 0) > 1) &&
    !sample.some((row) => row.children?.some(nests))
  );
}

function overflows(element: Element): boolean {
  return (
    element.scrollHeight > element.clientHeight + 4 || element.scrollWidth > element.clientWidth + 4
  );
}

function overlaps(rect: DOMRect, view: DOMRect): boolean {
  return (
    rect.bottom > view.top &&
    rect.top < view.bottom &&
    rect.right > view.left &&
    rect.left < view.right
  );
}

function intersection(one: DOMRect, other: DOMRect): DOMRect | undefined {
  if (!overlaps(one, other)) return undefined;
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  return new DOMRect(
    left,
    top,
    Math.min(one.right, other.right) - left,
    Math.min(one.bottom, other.bottom) - top,
  );
}
