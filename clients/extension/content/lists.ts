// Comboboxes and other lists that a page builds itself.

import { squash } from "../protocol/tree.ts";
import { pointOf } from "./aim.ts";
import { holds, isTextInput, lineage } from "./dom.ts";
import { elementOf, idOf } from "./elements.ts";
import { FIELDS } from "./fields.ts";

const NOT_THE_CHOICE = "[role=listbox], [role=menu], [role=option], [aria-live], label, legend";
const DEEPEST_WRAPPING = 4;

/** The lists that a combobox says it controls. */
export function popupsOf(id: number): number[] {
  const element = elementOf(id);
  const root = element.getRootNode() as Document | ShadowRoot;
  return [element, element.closest("[role=combobox]")]
    .flatMap((owner) =>
      ["aria-controls", "aria-owns"].flatMap(
        (name) => owner?.getAttribute(name)?.split(/\s+/) ?? [],
      ),
    )
    .flatMap((popupId) => root.getElementById(popupId) ?? [])
    .map(idOf);
}

/** What to click to open the list. Its input may be a speck that only holds the focus. */
export function openerOf(id: number): number {
  const element = elementOf(id);
  if (!isTextInput(element) || pointOf(id)) return id;
  const box = lineage(element)
    .slice(0, DEEPEST_WRAPPING)
    .find((at) => at.getBoundingClientRect().width > 30 && getComputedStyle(at).opacity !== "0");
  return box ? idOf(box) : id;
}

/** The texts that a list shows as chosen: its value, and what else is in its box. */
export function shownChoice(id: number): string[] {
  const element = elementOf(id);
  const texts = [isTextInput(element) ? element.value : ""];
  const box = boxAround(element);
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const pieces = [];
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement;
    const apart = parent?.closest(NOT_THE_CHOICE);
    if (parent?.checkVisibility() && (!apart || apart.contains(element)))
      pieces.push(walker.currentNode.textContent ?? "");
  }
  return [...texts, ...pieces, pieces.join(" ")].map(squash).filter(Boolean);
}

/** The widget: the largest low wrapper that holds no other field. */
function boxAround(element: Element): Element {
  let box = element;
  for (const parent of lineage(element).slice(1, DEEPEST_WRAPPING + 1)) {
    const holdsOther = [...parent.querySelectorAll(`${FIELDS}, [role=combobox]`)].some(
      (other) =>
        !holds(element, other) &&
        !holds(other, element) &&
        other.checkVisibility({ opacityProperty: true }),
    );
    if (
      holdsOther ||
      parent.matches("form, body, main") ||
      parent.getBoundingClientRect().height > 150
    )
      break;
    box = parent;
  }
  return box;
}
