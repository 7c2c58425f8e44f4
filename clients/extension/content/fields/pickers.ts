// Lists that stay open after a choice, mark it on the option, and apply it only when they close.

import { normalizeSpace } from "../../protocol/tree.ts";
import { dropFocus } from "../input/focus.ts";
import { ancestry, centreOf, contains, elementAt, plainText, textNodesIn } from "../lib/dom.ts";
import { elementOf, findElement } from "../lib/element-ids.ts";
import { POINTER_INIT } from "../lib/events.ts";
import { boxAround, popupsOf } from "./combobox.ts";
import { findField } from "./rerendered.ts";

/** `selected` may only mean that the keyboard is on the option. `checked` always means a choice. */
export type Mark = "checked" | "selected";

const LISTS = "[role=listbox], [role=menu], [role=option], select";
const MAX_LEVELS = 2;
const MAX_TEXTS = 300;

export function marksOf(optionIds: number[]): (Mark | "none")[] {
  return optionIds.map((id) => markOf(id) ?? "none");
}

function markOf(optionId: number): Mark | undefined {
  const option = findElement(optionId);
  if (!option) return undefined;
  const hasClass = (word: string) =>
    [...option.classList].some((name) => new RegExp(`^(is-|.+--)?${word}$`).test(name));
  const isChecked =
    option.ariaChecked === "true" || option.querySelector("input:checked, [aria-checked=true]");
  if (isChecked || hasClass("checked")) return "checked";
  return option.ariaSelected === "true" || hasClass("selected") ? "selected" : undefined;
}

/** The texts in the part of the page around a list, where it may show what it has applied. */
export function textsAround(id: number): string[] {
  const field = findField(id);
  if (!field) return [];
  const lists = popupsOf(id).map(elementOf);
  const area = ancestry(widgetOf(field))
    .slice(0, MAX_LEVELS + 1)
    .at(-1) as Element;
  return textNodesIn(area, MAX_TEXTS * 10)
    .filter(({ parentElement: at, data }) => {
      if (!data.trim() || !at?.checkVisibility() || at.closest(LISTS)) return false;
      return !lists.some((list) => contains(list, at));
    })
    .slice(0, MAX_TEXTS)
    .flatMap(({ data }) => [...new Set([data, ...data.split(/[,;:，、：]/)])].map(normalizeSpace))
    .filter(Boolean);
}

function widgetOf(field: Element): Element {
  return boxAround(field.closest("[role=combobox]") ?? field);
}

/**
 * Tells the page of a click outside the list. It is sent to an element and not to a point, so it
 * cannot land on a control. See test_a_picker_that_applies_on_close.
 */
export function clickOutside(id: number): void {
  const field = findField(id);
  const outside = field && (backdropOver(field) ?? panelAround(field));
  if (!outside) return;
  const { left, top } = outside.getBoundingClientRect();
  const init = { ...POINTER_INIT, clientX: left + 1, clientY: top + 1, detail: 1 };
  outside.dispatchEvent(new PointerEvent("pointerdown", { ...init, buttons: 1 }));
  outside.dispatchEvent(new MouseEvent("mousedown", { ...init, buttons: 1 }));
  dropFocus();
  outside.dispatchEvent(new PointerEvent("pointerup", init));
  outside.dispatchEvent(new MouseEvent("mouseup", init));
  outside.dispatchEvent(new PointerEvent("click", init));
}

/** The bare sheet that some lists lay over the page, and so over their own field. */
function backdropOver(field: Element): Element | undefined {
  const cover = elementAt(centreOf(field.getBoundingClientRect()));
  if (!cover || contains(cover, field) || plainText(cover)) return undefined;
  const { width, height } = cover.getBoundingClientRect();
  return width > innerWidth * 0.9 && height > innerHeight * 0.9 ? cover : undefined;
}

/** The body, or the inside of the dialog that holds the field, which has to stay open. */
function panelAround(field: Element): Element | undefined {
  const path = ancestry(field.closest("[role=combobox]") ?? field).slice(1);
  const layer = path.findIndex(
    (at) =>
      at.matches("dialog, [role$=dialog], [popover]") || getComputedStyle(at).position === "fixed",
  );
  if (layer < 0) return document.body;
  // A click on the layer itself would pass for one on its backdrop.
  const heading = path[layer]?.querySelector("h1, h2, h3, h4, h5, h6, p");
  const isBare = heading && !heading.closest(`${LISTS}, a, button, label, summary, [onclick]`);
  return isBare && !contains(heading, field) ? heading : path[layer - 1];
}
