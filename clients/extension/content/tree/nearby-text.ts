// The text that a person takes for the label of a control that has none. It comes from the
// control's own row, or from just above it, and never from the row of another control.

import { ancestry, isVisible, referencedBy } from "../lib/dom.ts";
import { isItem } from "./lists.ts";

type Side = "previousSibling" | "nextSibling";

interface NearbyText {
  text: string;
  node: Node;
  /** The control, or the wrapper of it that the text is a sibling of. */
  beside: Element;
  /** How many wrappers of the control lie between the two. */
  depth: number;
  isOnItsLine: boolean;
}

export const MAX_GUESS_LENGTH = 60;
const MAX_WRAPPERS = 4;
const MAX_WRAPPERS_BELOW_TEXT = 2;
const MAX_PARTS = 20;
const MAX_SECTION_DEPTH = 14;
const TITLE = ":scope > :is(legend, h1, h2, h3, h4, h5, h6)";
const TOGGLES = "[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]";
const FIELDS = `input:not([type=hidden]), select, textarea, [contenteditable], [role=combobox], ${TOGGLES}`;
const CONTROLS = `${FIELDS}, button`;

/** A checkbox, a radio button or a switch may have its text on either side. */
export function textOfToggle(toggle: Element, usualSide: Side): string {
  const [before, after] = (["previousSibling", "nextSibling"] as const).map((side) =>
    nearestText(toggle, side, FIELDS),
  );
  if (before?.isOnItsLine && after?.isOnItsLine) {
    if (before.depth !== after.depth) return (before.depth < after.depth ? before : after).text;
    return (sideInSeries(after.beside) ?? usualSide) === "nextSibling" ? after.text : before.text;
  }
  const onItsLine = [before, after].find((found) => found?.isOnItsLine);
  if (onItsLine) return onItsLine.text;
  if (after && arePair(after)) return after.text;
  return before && isCaption(before) ? before.text : "";
}

/** The text before a field, on its line or above it. */
export function textBefore(field: Element): string {
  const before = captionOf(field);
  return before ? withoutAction(before.text, before.node) : "";
}

/** A label may end in a link or a button of its own, such as "Clear" or "Forgot password?". */
export function withoutAction(text: string, label: Node): string {
  const action = label instanceof HTMLLabelElement && label.querySelector<HTMLElement>("a, button");
  const words = action ? action.innerText.trim() : "";
  return (words && text.endsWith(words) && text.slice(0, -words.length).trim()) || text;
}

/** The same, if it is surely a label, and not the title of a form or the last link of a menu. */
export function labelBefore(field: Element): string {
  const before = captionOf(field);
  if (!before) return "";
  const { node, text, beside, isOnItsLine } = before;
  const holds = (selector: string) =>
    node instanceof Element && (node.matches(selector) || !!node.querySelector(selector));
  if (holds("label, legend, dt, th") || /[:：*]$/.test(text)) return withoutAction(text, node);
  const isProse = /[.!?。]$/.test(text) || holds("a, h3, h4, h5, h6, [role=heading], [role=alert]");
  if (isProse || (node instanceof Element && getComputedStyle(node).cursor === "pointer"))
    return "";
  // A currency sign or the start of an address stands there too.
  if (!/\p{L}{2}|\p{Lo}/u.test(text) || /[/@]$/.test(text)) return "";
  const row = beside.parentElement;
  const isAlone = ![...(row?.querySelectorAll(CONTROLS) ?? [])].some((at) => isAnother(at, field));
  return isAlone && (isOnItsLine || row !== document.body) ? text : "";
}

function captionOf(field: Element): NearbyText | undefined {
  const before = nearestText(field, "previousSibling", CONTROLS);
  if (!before || before.isOnItsLine) return before;
  // Where labels follow their fields, the one above belongs to the field before.
  const earlier = (before.node as Element | Text).previousElementSibling;
  const isTaken =
    earlier?.matches(FIELDS) && shareLine(boxOf(earlier), boxOf(before.node)) && textAfter(field);
  return isCaption(before) && !isTaken ? before : undefined;
}

/** A `<label>` counts at any length. */
export function textAfter(field: Element, minLength = 0): string {
  const after = nearestText(field, "nextSibling", CONTROLS);
  if (!after || (after.text.length < minLength && after.node.nodeName !== "LABEL")) return "";
  return after.isOnItsLine || (!after.depth && arePair(after)) ? after.text : "";
}

/** The title of a section that has no other field. */
export function sectionTitleOf(field: Element): string {
  for (const section of ancestry(field).slice(1, MAX_SECTION_DEPTH)) {
    const others = [...section.querySelectorAll(FIELDS)].filter((at) => isAnother(at, field));
    if (section.matches("body, main") || others.some(isVisible)) return "";
    const [title = section.querySelector<HTMLElement>(TITLE)] = referencedBy(
      section,
      "aria-labelledby",
    );
    const isBefore =
      title && title.compareDocumentPosition(field) === Node.DOCUMENT_POSITION_FOLLOWING;
    const text = isBefore && isVisible(title) ? title.innerText.trim() : "";
    if (text) return text.length <= MAX_GUESS_LENGTH ? text : "";
  }
  return "";
}

/** The first words of a row or list item, for the only toggle in it. */
export function textOfRow(toggle: Element): string {
  const row = toggle.closest<HTMLElement>("tr, li, [role=row], [role=listitem]");
  if (row?.querySelectorAll(TOGGLES).length !== 1) return "";
  const words = row.innerText.split(/[\t\n]/).find((text) => /\p{L}/u.test(text));
  return words?.trim().slice(0, MAX_GUESS_LENGTH) ?? "";
}

/** The text before a small shape, such as a switch that a page draws itself. */
export function textBeforeShape(shape: Element): string {
  const before = nearestText(shape, "previousSibling", CONTROLS);
  // A strip between two cells resizes their column.
  if (!before || (before.node instanceof Element && before.node.matches("[role$=cell]"))) return "";
  return before.isOnItsLine || (!before.depth && arePair(before)) ? before.text : "";
}

/** The nearest text on one side of a control, or of a wrapper that holds none of the `others`. */
function nearestText(control: Element, side: Side, others: string): NearbyText | undefined {
  const wrappers = ancestry(control).slice(0, MAX_WRAPPERS + 1);
  for (const [depth, beside] of wrappers.entries()) {
    if (depth && [...beside.querySelectorAll(others)].some((other) => isAnother(other, control)))
      return undefined;
    for (let node = beside[side]; node; node = node[side]) {
      if (node instanceof Element && (node.matches(others) || node.querySelector(others))) {
        if (isAnother(node, control)) return undefined;
        continue;
      }
      if (node instanceof Element && (node.matches("h1, h2") || labelsAnother(node)))
        return undefined;
      // The first line is the title, and the rest describes it.
      const [text = ""] = shownText(node).filter((line) => /[\p{L}\p{N}]/u.test(line));
      if (!text) continue;
      if (text.length > MAX_GUESS_LENGTH) return undefined;
      // A styled toggle hides its input, and a wrapper draws it.
      const drawn = wrappers.map(boxOf).find((box) => box.height > 1) ?? boxOf(control);
      return { text, node, beside, depth, isOnItsLine: shareLine(drawn, boxOf(node)) };
    }
  }
  return undefined;
}

/** A `for` that points at nothing is a slip, and the label still belongs to its neighbour. */
function labelsAnother(element: Element): boolean {
  const id = element.matches("label:not(:empty)") && element.getAttribute("for");
  return !!id && !!(element.getRootNode() as Document | ShadowRoot).getElementById(id);
}

/** A widget may keep its state in an input that is not rendered, inside or beside it. */
function isAnother(other: Element, control: Element): boolean {
  const isCopy = other.matches("input") && !control.matches("input") && !isVisible(other);
  return !control.contains(other) && !other.contains(control) && !isCopy;
}

function shownText(node: Node): string[] {
  const isShown =
    node instanceof HTMLElement &&
    !node.matches("button") &&
    node.querySelector("button")?.textContent.trim() !== node.textContent.trim() &&
    isVisible(node) &&
    node.offsetWidth > 1;
  const lines = node instanceof Text ? [node.data] : isShown ? node.innerText.split("\n") : [];
  return lines.map((line) => line.replace(/\s+/g, " ").trim());
}

/** Where toggles and texts alternate, the last toggle shows which side the texts are on. */
function sideInSeries(toggle: Element): Side | undefined {
  const isToggle = (node: Element) => node.matches(TOGGLES) || !!node.querySelector(TOGGLES);
  let last = toggle.parentElement?.lastChild;
  while (last && !(last instanceof Element && isToggle(last))) {
    if (last.textContent?.trim()) return undefined;
    last = last.previousSibling;
  }
  return "previousSibling";
}

/** A text above a control names it, unless it is a row of its own. */
function isCaption({ node, beside, depth }: NearbyText): boolean {
  if (depth > MAX_WRAPPERS_BELOW_TEXT) return false;
  if (!(node instanceof Element)) return true;
  const isSameKind = node.localName === beside.localName && node.className === beside.className;
  if (isSameKind && node.firstElementChild && isItem(node, undefined) && isItem(beside, undefined))
    return false;
  if (node.matches("tr, li")) return node.childElementCount < 2;
  const parts = [...node.querySelectorAll(":not(label, label *)")].slice(0, MAX_PARTS);
  return !parts.some(
    (part) =>
      !part.matches("a") &&
      /\p{L}/u.test(part.textContent) &&
      (part.matches("[onclick], [tabindex]") || getComputedStyle(part).cursor === "pointer"),
  );
}

function arePair({ node, beside }: NearbyText): boolean {
  return beside.parentElement?.childElementCount === (node instanceof Element ? 2 : 1);
}

function boxOf(node: Node): DOMRect {
  const range = document.createRange();
  range.selectNode(node);
  return (node instanceof Element ? node : range).getBoundingClientRect();
}

function shareLine(one: DOMRect, other: DOMRect): boolean {
  return one.top < other.bottom - 2 && one.bottom > other.top + 2;
}
