// One walk over the rendered DOM, which keeps what a person can see or operate.

import { HIDDEN } from "../../protocol/hidden-text.ts";
import { type PageNode, textOf } from "../../protocol/tree.ts";
import { codeEditorAt } from "../editors/libraries.ts";
import { isTextInput } from "../lib/dom.ts";
import { idOf } from "../lib/element-ids.ts";
import type { ClipState } from "../visibility/clips.ts";
import type { Visibility } from "../visibility/index.ts";
import { intersect, overlaps, type Rect, viewportRect } from "../visibility/rects.ts";
import type { Surface } from "../visibility/surface.ts";
import { isBackingField } from "./backing-fields.ts";
import { fallbackOf } from "./canvas-fallback.ts";
import { describeCodeEditor, isEditorDecoration } from "./code-editors.ts";
import type { BuiltTree, Context, PlacedNode } from "./context.ts";
import { type ContentCounts, clipStateOfControl, describeControl } from "./controls.ts";
import { GeneratedText } from "./generated-text.ts";
import { describePlace, describeTable, groupsCells, isCell, isColumnHandle } from "./grids.ts";
import { HiddenNames, markValue } from "./hidden-names.ts";
import { clipStateOfBoxlessIcon, isIcon } from "./icons.ts";
import type { RowKeeper } from "./kept/rows.ts";
import { layoutOf, renderedChildren, runsAcross } from "./layout.ts";
import { inDisplayOrder, isItem, RowSpan } from "./lists.ts";
import { NameParts } from "./name-parts.ts";
import { isDraggable, isRolelessControl, wrapsOneControl } from "./roleless-controls.ts";
import { isControlRole, isEditorRoot, roleOf } from "./roles.ts";
import { describeFrame, describeStructure, finalRole } from "./structure.ts";
import { append, appendStyledText, appendText, drawsSpace, spacingOf } from "./text.ts";

const NEVER_SHOWN = new Set(
  "head script style noscript template defs title desc symbol datalist".split(" "),
);
const NO_CONTENT = new Set(
  "input select textarea iframe frame video audio object embed canvas progress meter".split(" "),
);
const PICTURES = new Set<string | undefined>("img icon canvas video frame".split(" "));
const COUNTS_WHEN_EMPTY = new Set<string | undefined>(
  "img icon canvas video frame cell columnheader rowheader progressbar".split(" "),
);
// Messages nest no deeper than this, and neither does a page that a person can follow.
const MAX_DEPTH = 400;

export class TreeBuilder {
  readonly tree: BuiltTree = {
    nodes: [],
    shadowRoots: [],
    layers: [],
    controlsInView: [],
    frames: [],
    editors: [],
  };
  readonly names = new HiddenNames();
  private readonly parts = new NameParts();
  private readonly generated = new GeneratedText();
  private readonly viewport = viewportRect();
  private readonly counts: ContentCounts = { shown: 0, marked: 0, lost: 0 };
  private items = 0;

  constructor(
    root: Element,
    readonly visibility: Visibility,
    private readonly focused: Element | null,
    private readonly keeper?: RowKeeper,
  ) {
    const start = {
      depth: 0,
      pointer: false,
      inPre: false,
      inEditor: false,
      view: this.viewport,
      placed: [],
    };
    this.visit(root, { ...start, surface: visibility.enterAround(root) }, this.tree.nodes);
    const labels = this.parts.describeLabels();
    keeper?.needLabels(labels);
  }

  private visit(element: Element, around: Context, siblings: PageNode[]): void {
    if (!around.isRestyled && this.takeOver(element, around, siblings)) return;
    const tag = element.localName;
    if (NEVER_SHOWN.has(tag) || around.depth > MAX_DEPTH) return;
    if (tag === "br") {
      this.parts.noteBreak();
      const spacing = around.surface && spacingOf(around.surface.style, around);
      return void siblings.push({ role: "break", inline: true, spacing });
    }
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none" || isEditorDecoration(element)) return;

    const isPage = tag === "body" || tag === "html";
    const surface = this.visibility.enter(element, style, display, around.surface);
    const layout = layoutOf(surface);
    const { visible, inline, floats } = layout;
    if (visible) this.visibility.notePaint(surface, tag);
    const label = element instanceof HTMLLabelElement ? element.control : null;
    const stated = visible ? (codeEditorAt(element) ? "textbox" : roleOf(element, tag)) : undefined;
    const isWidget = isControlRole(stated);
    const mayTakeClicks = visible && !isWidget && !isPage && !label && !around.labels;
    const looksClickable = mayTakeClicks && layout.pointer && !around.pointer && !around.inControl;
    const item = !inline && isItem(element, stated);
    const scrolls = layout.scrolls && !NO_CONTENT.has(tag);

    const view = floats ? this.viewport : around.view;
    const needsRect =
      item || surface.position === "absolute" || (view && (!inline || stated || looksClickable));
    const rect = needsRect ? surface.rect : undefined;
    const inView = !!rect && !!view && !surface.isConcealed && overlaps(rect, view);
    const isRowOutOfView = !inView && (stated === "row" || stated === "listitem");
    const rows = RowSpan.startAt(element, scrolls, around.rows);
    const inControl = looksClickable ? "roleless" : around.inControl;
    const inside: Context = {
      depth: around.depth + 1,
      view: isRowOutOfView ? undefined : rect && view && scrolls ? partIn(rect, view) : view,
      surface,
      pointer: layout.pointer,
      inControl: isWidget && stated !== "listbox" ? "widget" : inControl,
      inPre: around.inPre || tag === "pre",
      inEditor: around.inEditor || (isWidget && isEditorRoot(element, tag)),
      labels: label ? idOf(label) : isWidget ? undefined : around.labels,
      button: stated === "button" ? element : around.button,
      rows: rows ?? around.rows,
      placed: [],
      isRestyled: around.isRestyled || this.keeper?.changes?.restyled.has(element),
    };
    const { shown, marked, lost } = this.counts;
    const start = item && !inView && !rows && this.keeper && this.position();
    const firstText = this.parts.count;
    const children = inDisplayOrder(
      this.visitChildren(surface, tag, visible, inside),
      inside.placed,
    );
    if (label && visible) this.addHiddenInput(label, element, inside, children);

    const isRoleless =
      (looksClickable ||
        (mayTakeClicks && isRolelessControl(element, children, item, around.inControl))) &&
      !(wrapsOneControl(children) && !isDraggable(element)) &&
      !(!children.length && isColumnHandle(surface));
    const control = isWidget || isRoleless;
    if (control || label || stated === "heading" || tag === "p") this.keeper?.needRowsIn(surface);
    const mayBeIcon = mayTakeClicks && !control && !around.inControl;
    const kind = mayBeIcon && isIcon(surface, stated, children) ? "icon" : stated;
    const role = visible
      ? finalRole(element, kind, { isRoleless, scrolls, inline }, children)
      : undefined;
    const { counts } = this;
    const hidesText = counts.lost > lost;
    const own = {
      shown: counts.shown - shown,
      marked: counts.marked - marked,
      lost: counts.lost - lost,
    };
    const isPicture = PICTURES.has(role) && !children.length;
    const place =
      control || (role === "group" && !children.length)
        ? clipStateOfControl(surface, own, this.visibility)
        : isPicture
          ? this.clipStateOfPicture(surface)
          : "shown";
    if (place === "gone" && (control ? isBackingField(element) : isPicture)) return;
    const countsWhenEmpty =
      control || floats || (role === "group" ? place !== "gone" : COUNTS_WHEN_EMPTY.has(role));
    if (!children.length && !countsWhenEmpty) return;

    if (rect && item) around.rows?.add(element, rect);
    if (item) this.items++;
    const wrapsOneBlock = children.length === 1 && !children[0]?.inline && !item && !rows;
    const isPlain = !role && !floats && !isPage;
    if (isPlain && (inline || wrapsOneBlock || groupsCells(element, children))) {
      for (const child of children) append(siblings, child);
      return;
    }

    const node: PageNode = { role: role ?? "block", id: idOf(element) };
    if (role === "canvas" && place === "shown") children.push(...fallbackOf(element));
    if (children.length) node.children = children;
    if (inline && !(role === "canvas" && children.length)) node.inline = true;
    if (item) node.item = true;
    if (inView && place === "shown") node.inView = true;
    if (runsAcross(style, display, item)) node.across = true;
    if (rows?.leavesRowsOut()) node.totalRows = -1;
    if (control) describeControl(element, node, place);
    else if (role) describeStructure(element, node);
    if (role === "table" && !control && describeTable(element, node))
      this.keeper?.needRowsIn(surface);
    if (role === "pre") node.start = this.generated.firstLineNumberOf(element);
    if (role === "row" || isCell(node)) describePlace(element, node);
    if (this.parts.describe(element, node, firstText)) this.keeper?.noteMeasured(element);
    if (role === "frame") {
      describeFrame(element as HTMLIFrameElement, node);
      this.tree.frames.push({ element, node });
    }
    if (control && element === this.focused) node.focused = true;
    if (!control && surface.appearsOnScroll) node.unseen = true;
    if (!control && place === "clipped" && node.name) node.name = HIDDEN + node.name;
    const isWritten = node.value && place === "shown" && isTextInput(element);
    if (isWritten && this.visibility.ofFieldText(surface) === "gone") markValue(element, node);
    const widgets = control ? describeCodeEditor(element, node, own, this.focused) : [];
    if (node.type === "code" || (node.type === "textarea" && node.value?.includes("\n")))
      this.tree.editors.push(node);
    if (node.name) this.names.note(element, node, hidesText);
    if (rect && inView && place === "shown") this.noteInView({ element, node, rect }, floats);
    if (rect && (item || isCell(node)) && surface.position === "absolute")
      around.placed.push({ element, node, rect });
    siblings.push(node, ...widgets);
    if (start && !own.lost && !own.marked && start.dependent === this.dependent) {
      const texts = this.names.texts.slice(start.texts);
      const reading = { node, stated, texts, shown: own.shown, items: this.items - start.items };
      this.keeper?.offer(reading, surface, start.candidates);
    }
  }

  /** Counts the texts that depend on those before or after them. */
  private get dependent(): number {
    return this.names.named.length + this.generated.counted;
  }

  private position() {
    const { items, dependent, names, visibility } = this;
    return {
      items,
      dependent,
      texts: names.texts.length,
      candidates: visibility.candidates.length,
    };
  }

  /** Gives whether a row of the last tree could stand in for the element. */
  private takeOver(element: Element, around: Context, siblings: PageNode[]): boolean {
    const taken = around.surface && this.keeper?.take(element, around.surface);
    if (!taken) return false;
    const { node, texts, shown, items } = taken.row;
    this.names.texts.push(...texts);
    this.counts.shown += shown;
    this.items += items;
    around.rows?.add(element, taken.box, items);
    siblings.push(node);
    return true;
  }

  private clipStateOfPicture(surface: Surface): ClipState {
    const boxless = clipStateOfBoxlessIcon(surface, this.visibility);
    if (boxless) return boxless;
    const verdict = this.visibility.ofPicture(surface);
    if (verdict === "gone") return verdict;
    this.counts[verdict === "shown" ? "shown" : "marked"]++;
    return verdict === "shown" ? verdict : "clipped";
  }

  private noteInView(placed: PlacedNode, floats: boolean): void {
    if (floats || placed.node.role.endsWith("dialog")) this.tree.layers.push(placed);
    if (placed.node.control) this.tree.controlsInView.push(placed);
  }

  private visitChildren(
    surface: Surface,
    tag: string,
    visible: boolean,
    inside: Context,
  ): PageNode[] {
    const { element, style } = surface;
    const children: PageNode[] = [];
    if (NO_CONTENT.has(tag)) return children;
    if (tag !== "td" && tag !== "tr" && surface.contentVisibility === "hidden") return children;
    const isOnShow = visible && !surface.isConcealed;
    const rendered = renderedChildren(element, tag, this.tree.shadowRoots);
    if (isOnShow && (element.firstChild || !rendered.length)) {
      const shows = (pseudo: CSSStyleDeclaration) =>
        this.visibility.ofPseudo(surface, pseudo) === "shown";
      this.generated.append(children, surface, inside, shows);
    }
    for (const child of rendered) {
      const type = child.nodeType;
      if (type === Node.ELEMENT_NODE) {
        this.visit(child as Element, inside, children);
      } else if (type === Node.TEXT_NODE && isOnShow) {
        const text = (child as Text).data;
        if (text.trim()) this.visitText(child as Text, text, surface, tag, inside, children);
        else if (drawsSpace(surface, inside))
          appendStyledText(children, text, undefined, { tag, style }, inside);
        else if (children.at(-1)?.inline ?? (!children.length && style.display === "inline"))
          appendText(children, " ", inside);
      }
    }
    return children;
  }

  private visitText(
    text: Text,
    data: string,
    surface: Surface,
    tag: string,
    inside: Context,
    siblings: PageNode[],
  ): void {
    const verdict = this.visibility.ofText(text, data, surface);
    this.counts[verdict === "gone" ? "lost" : verdict === 0 ? "marked" : "shown"]++;
    if (verdict === "gone") return;
    const hiddenFrom = verdict === "shown" ? undefined : verdict;
    this.names.noteText(data.slice(0, hiddenFrom));
    const box = this.visibility.boxOfText(text);
    if (box) this.parts.noteText(text, data, box, surface, inside.button);
    appendStyledText(siblings, data, hiddenFrom, { tag, style: surface.style }, inside);
  }

  /** A styled checkbox or file button is often the label of an input that is not rendered. */
  private addHiddenInput(input: Element, label: Element, inside: Context, children: PageNode[]) {
    if (!input.matches("[type=checkbox], [type=radio], [type=file]")) return;
    if (input.checkVisibility({ visibilityProperty: true })) return;
    const node: PageNode = { role: roleOf(input, "input") ?? "", id: idOf(input), inline: true };
    describeControl(input, node, inside.surface?.isConcealed ? "gone" : "shown");
    node.name = textOf(children) || node.name;
    if (inside.view && overlaps(label.getBoundingClientRect(), inside.view)) node.inView = true;
    this.parts.describe(input, node, this.parts.count);
    children.unshift(node);
  }
}

function partIn(rect: Rect, view: Rect): Rect | undefined {
  return overlaps(rect, view) ? intersect(rect, view) : undefined;
}
