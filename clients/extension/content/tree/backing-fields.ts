// A custom widget often keeps its value in a hidden native field, so that its form can submit it.

import { ancestry } from "../lib/dom.ts";
import { datePartsOf } from "./date-parts.ts";

const WIDGETS = "[role=combobox], [role=checkbox], [role=radio], [role=switch]";
const EDITORS = "[role=textbox][contenteditable]";
const TAKES_CLICKS = "[type=checkbox], [type=radio], [type=file], [type=range]";
const MAX_WRAPPERS = 2;

/** Whether this concealed field is only a widget's copy of its value. The widget is the control. */
export function isBackingField(field: Element): boolean {
  if (!field.matches(":is(input, select)[tabindex='-1']")) return false;
  const before = field.previousElementSibling;
  if (field.ariaHidden === "true" && before?.matches(WIDGETS)) return true;
  if (field.matches(TAKES_CLICKS) || datePartsOf(field)) return false;
  if (before?.querySelector(EDITORS)) return true;
  const wrappers = ancestry(field).slice(1, MAX_WRAPPERS + 1);
  return wrappers.some((at) => at.ariaHidden === "true") && !labelFor(field);
}

/** The list that a person sees in place of this field. */
export function listInPlaceOf(field: Element): Element | undefined {
  if (!field.matches("select") || !isBackingField(field)) return undefined;
  return ancestry(field)
    .slice(1, MAX_WRAPPERS + 2)
    .map((at) => at.querySelector("[role=combobox], [aria-haspopup=listbox]"))
    .find((list): list is Element => !!list);
}

/** The label that still points at the hidden field whose place this one took. */
export function inheritedLabel(widget: Element): string {
  if (!widget.matches("input, [role=combobox], [role=textbox]")) return "";
  const backing = selectInside(widget) ?? widget.previousElementSibling;
  const isReplaced = backing?.matches("input, select, textarea") && !backing.checkVisibility();
  return backing && isReplaced ? labelFor(backing) : "";
}

/** It holds what the combobox around it has chosen. */
export function selectInside(widget: Element | null): HTMLSelectElement | undefined {
  const select = widget?.matches("[role=combobox]") && widget.querySelector("select");
  return select && !select.checkVisibility() ? select : undefined;
}

export function labelFor(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const selector = `label[for="${CSS.escape(element.id)}"]`;
  return (element.id && root.querySelector<HTMLElement>(selector)?.innerText) || "";
}
