// Comboboxes and other lists that a page builds itself.

import { normalizeSpace } from "../../protocol/tree.ts";
import { clickPointOf } from "../input/hit-test.ts";
import {
  ancestry,
  contains,
  isTextInput,
  kindOf,
  plainText,
  referencedBy,
  textNodesIn,
} from "../lib/dom.ts";
import { elementOf, findElement, idOf } from "../lib/element-ids.ts";
import { listInPlaceOf, selectInside } from "../tree/backing-fields.ts";
import { accessibleName } from "../tree/names.ts";
import { noteActedOn } from "../tree/recycling.ts";
import { optionLabel } from "../tree/states.ts";
import { findField } from "./rerendered.ts";

const NOT_THE_CHOICE =
  "[role=listbox], [role=menu], [role=option], [aria-live], [role=log], label, legend";
const OTHER_FIELDS =
  "input, select, textarea, [contenteditable]:not([contenteditable=false]), [role=combobox]";
const LISTS = "[role=combobox], [aria-haspopup=listbox]";
const BUTTONS = "button, a, [role=button]";
const CROSSES = /[×✕✖✗⨯]/g;
const PRECEDING_OR_INSIDE = Node.DOCUMENT_POSITION_PRECEDING | Node.DOCUMENT_POSITION_CONTAINED_BY;
const MAX_WRAPPERS = 4;
const TALLEST_WIDGET = 150;
const MAX_NEIGHBOURS = 50;

/** The lists that a combobox says it controls. */
export function popupsOf(id: number): number[] {
  const element = findField(id);
  if (!element) return [];
  const owners = [element, element.closest("[role=combobox]") ?? element];
  const popups = owners.flatMap((owner) => referencedBy(owner, "aria-controls", "aria-owns"));
  return [...new Set(popups)].map(idOf);
}

/** The list that a page draws beside or around a <select> that it hides. */
function widgetFor(select: Element): Element | undefined {
  const { width, height } = select.getBoundingClientRect();
  if (select.ariaHidden !== "true" && Math.min(width, height) > 1) return undefined;
  const next = select.nextElementSibling;
  const beside = next?.matches(LISTS) ? next : next?.querySelector(LISTS);
  // The next box may be another field, with a select of its own.
  const isOwn = beside && !next?.querySelector("select, label");
  const widget = select.parentElement?.closest(LISTS) ?? (isOwn ? beside : listInPlaceOf(select));
  return widget?.checkVisibility() ? widget : undefined;
}

/** What to click to open the list. Its input may be tiny, and only hold the focus. */
export function openerOf(id: number): number {
  const element = elementOf(id);
  if (element instanceof HTMLSelectElement) return idOf(widgetFor(element) ?? element);
  if (!isTextInput(element) || clickPointOf(id)) return id;
  const box = ancestry(element)
    .slice(0, MAX_WRAPPERS)
    .find(
      (at) =>
        at.getBoundingClientRect().width > 30 && at.checkVisibility({ opacityProperty: true }),
    );
  return box ? idOf(box) : id;
}

/** Its box now shows another choice, which must not pass for a row that was recycled. */
export function keepRefOf(id: number): void {
  const list = findField(id);
  if (list) noteActedOn(list);
}

/** The texts that a list shows as chosen: its value, and what else is in its box. */
export function shownChoices(list: Element): string[] {
  const select = selectInside(list.closest("[role=combobox]"));
  if (select) return [...select.selectedOptions].map(optionLabel);
  if (list.matches("[role=listbox]") && list.querySelector("[role=option]")?.checkVisibility()) {
    const chosen = list.querySelectorAll(
      "[role=option]:is([aria-selected=true], [aria-checked=true])",
    );
    return [...chosen].map((option) => accessibleName(option) || plainText(option));
  }
  const pieces = textNodesIn(boxAround(list)).flatMap(({ parentElement: parent, data }) => {
    const apart = parent?.closest(NOT_THE_CHOICE);
    return parent?.checkVisibility() && (!apart || apart.contains(list)) ? data : [];
  });
  const texts = [isTextInput(list) ? list.value : "", ...pieces];
  const listed = texts.flatMap((text) => text.split(/[,;] /));
  return [...new Set([...texts, ...listed, pieces.join(" ")].map(normalizeSpace))].filter(Boolean);
}

/** Each text between a field and the fields around it, apart from suggestions and errors. */
export function textsBeside(field: Element): string[] {
  const texts: string[] = [];
  const notes: Element[] = referencedBy(field, "aria-errormessage");
  const add = (node: Node) => {
    if (node instanceof Text) texts.push(normalizeSpace(node.data.replace(CROSSES, "")));
    else if (node instanceof Element && mayBeChip(node) && !notes.includes(node))
      node.childNodes.forEach(add);
  };
  for (const at of ancestry(field).slice(0, MAX_WRAPPERS)) {
    if (at.matches("form, body, main, dialog, tr, [role=row]")) break;
    let metField = false;
    for (const side of ["previousSibling", "nextSibling"] as const) {
      let node = at[side];
      for (let count = 0; node && count < MAX_NEIGHBOURS; count++, node = node[side]) {
        if (node instanceof Element && showsField(node)) {
          metField = true;
          break;
        }
        add(node);
      }
    }
    if (metField) break;
  }
  return texts.filter(Boolean);
}

function mayBeChip(element: Element): boolean {
  const others = "[role=alert], [role=menu], [role=option]:not([aria-selected=true])";
  return !element.matches(others) && !isSentence(element) && element.checkVisibility();
}

/** A message may quote the text, as in "<b>ann@</b> is no address". */
function isSentence({ childNodes }: Element): boolean {
  const worded = [...childNodes].filter((node) => /\p{L}/u.test(node.textContent ?? ""));
  const isQuote = (node: Node) =>
    node instanceof Element &&
    !node.matches(BUTTONS) &&
    getComputedStyle(node).display === "inline";
  return worded.some((node) => node instanceof Text) && worded.some(isQuote);
}

function showsField(element: Element): boolean {
  return [element, ...element.querySelectorAll(OTHER_FIELDS)].some(
    (part) => part.matches(OTHER_FIELDS) && part.checkVisibility({ opacityProperty: true }),
  );
}

interface Chip {
  text: string;
  remover: number;
  /** The same for the chips of one list. */
  look: string;
}

/** The texts in a list's box that have a button to remove them. */
export function chipsOf(id: number): Chip[] {
  const list = findField(id);
  if (!list) return [];
  const box = boxAround(list);
  const popups = popupsOf(id).map(elementOf);
  return [...box.querySelectorAll("*")].flatMap((chip) => {
    if (contains(chip, list) || popups.some((popup) => contains(popup, chip))) return [];
    const remover = [...chip.children].findLast(isRemover);
    if (!remover || (chip.closest(NOT_THE_CHOICE) && !remover.matches(BUTTONS))) return [];
    const pieces = textNodesIn(chip).filter((text) => !remover.contains(text) && isDrawn(text));
    const text = normalizeSpace(pieces.map(({ data }) => data.replace(CROSSES, "")).join(""));
    const look = ancestry(chip).map(kindOf).join();
    return text ? { text, remover: idOf(remover), look } : [];
  });
}

/** A cross, or an icon that takes clicks. A button that shows words does something else. */
function isRemover(part: Element): boolean {
  if (!part.checkVisibility()) return false;
  if (part.matches("[role=option][aria-selected=true] > button")) return true;
  const texts = textNodesIn(part).filter(isDrawn);
  const shown = normalizeSpace(texts.map(({ data }) => data).join(""));
  if (shown) return /^x?$/i.test(shown.replace(CROSSES, ""));
  if (part.matches("button, [role=button]")) return true;
  // An avatar stands before the name. An icon in a link or a button does what that does.
  const isLast = textNodesIn(part.parentElement ?? part).every(
    (text) => !text.data.trim() || part.compareDocumentPosition(text) & PRECEDING_OR_INSIDE,
  );
  const isPartOfControl = part.parentElement?.closest("a[href], button");
  return isLast && !isPartOfControl && getComputedStyle(part).cursor === "pointer";
}

/** Words for screen readers are shrunk to nothing, or pushed out of their element. */
function isDrawn(text: Text): boolean {
  const range = document.createRange();
  range.selectNode(text);
  const [own, around] = [
    range.getBoundingClientRect(),
    text.parentElement?.getBoundingClientRect(),
  ];
  if (!text.data.trim()) return true;
  return !!around && own.width > 1 && around.width > 1 && own.right > around.left;
}

/** The widget: the largest low wrapper that holds no other field and no other cell. */
export function boxAround(element: Element): Element {
  let box = element;
  for (const parent of ancestry(element).slice(1, MAX_WRAPPERS + 1)) {
    const holdsOther = [...parent.querySelectorAll(OTHER_FIELDS)].some(
      (other) =>
        !contains(element, other) &&
        !contains(other, element) &&
        other.getAttribute("aria-hidden") !== "true" &&
        other.checkVisibility({ opacityProperty: true }),
    );
    const isLayout = parent.matches("form, body, main, dialog, tr, [role=row]");
    if (holdsOther || isLayout || parent.getBoundingClientRect().height > TALLEST_WIDGET) break;
    box = parent;
  }
  return box;
}

/**
 * Scrolls a list that leaves options out: to its start on the first call, and on from there.
 * Returns whether it moved.
 */
export function revealMoreOptions(optionIds: number[], fromStart: boolean): boolean {
  const options = optionIds.flatMap((id) => findElement(id) ?? []);
  // The list has drawn its rows again since they were read, so there is more to look at.
  if (optionIds.length && !options.length) return true;
  const scrolls = (at: Element) =>
    at.scrollHeight > at.clientHeight + 1 &&
    getComputedStyle(at).overflowY !== "visible" &&
    !at.matches("html, body");
  const scroller = options[0] && ancestry(options[0]).slice(1, 8).find(scrolls);
  if (!scroller) return false;
  const rects = options.map((option) => option.getBoundingClientRect());
  const bottom = Math.max(...rects.map((rect) => rect.bottom));
  const span = bottom - Math.min(...rects.map((rect) => rect.top));
  if (scroller.scrollHeight - span < scroller.clientHeight / 4) return false;
  const { scrollTop } = scroller;
  const next =
    scrollTop +
    Math.max(scroller.clientHeight * 0.8, bottom - scroller.getBoundingClientRect().top - 8);
  scroller.scrollTo({ top: fromStart && scrollTop ? 0 : next, behavior: "instant" });
  if (scroller.scrollTop === scrollTop) return false;
  // A hidden tab paints no frame, so the browser would hold this event back.
  // See test_a_virtual_list_is_scrolled_to_the_option.
  scroller.dispatchEvent(new Event("scroll"));
  return true;
}
