// Text fields that offer suggestions without saying so in ARIA, and the hidden inputs in which such
// fields keep the ID of what was chosen.

import { ancestry, isLink } from "../lib/dom.ts";
import { findElement } from "../lib/element-ids.ts";
import { findField } from "./rerendered.ts";

const SUGGESTS = "[aria-autocomplete]:not([aria-autocomplete=none]), [class*=autocomplete i]";
const FIELDS = "input:not([type=hidden]), select, textarea";
const ID_NAME = /^(.+?)(Id|ID|[-_.]id|\[id\])$/;
const MAX_WRAPPERS = 3;
// Between a field and its first suggestion, there is room for a hint or a heading.
const MAX_GAP = 80;

/** A page with suggestions of its own turns the browser's off, or keeps an ID beside the text. */
export function maySuggest(field: Element): boolean {
  if (!(field instanceof HTMLInputElement) || !/^(text|search|email)$/.test(field.type))
    return false;
  if (field.list || field.readOnly || field.closest("[role=combobox]")) return false;
  return hasOwnSuggestions(field) || hiddenInputsOf(field).length > 0;
}

function hasOwnSuggestions(field: HTMLInputElement): boolean {
  return field.matches(`${SUGGESTS}, [autocomplete=off], [role=combobox]`);
}

/** Those that are named after the field, or else the only one that stands by it. */
function hiddenInputsOf(field: HTMLInputElement): HTMLInputElement[] {
  const hiddenIn = (scope: Element | null | undefined) => [
    ...(scope?.querySelectorAll<HTMLInputElement>("input[type=hidden]") ?? []),
  ];
  // A form's own `order_id` is named like `order_note`, but it does not stand beside that field.
  const wrapper = ancestry(field)
    .slice(1, MAX_WRAPPERS + 1)
    .findLast((at) => !at.matches("form, body, html") && at.querySelectorAll(FIELDS).length === 1);
  const neighbours = [field, ...(field.labels ?? [])].map((at) => at.nextElementSibling);
  const named = hiddenIn(field.form ?? wrapper ?? field.parentElement).filter((hidden) => {
    const isNear = wrapper?.contains(hidden) || neighbours.includes(hidden);
    const stem = ID_NAME.exec(hidden.name || hidden.id)?.[1];
    const isOurs = (own: string) => stem && (isNear ? own.startsWith(stem) : own === stem);
    return [field.name, field.id].some(isOurs);
  });
  if (named.length || !hasOwnSuggestions(field)) return named;
  const inWrapper = wrapper?.querySelector("form") ? [] : hiddenIn(wrapper);
  const next = hiddenIn(field.form ?? field.parentElement).filter((at) => neighbours.includes(at));
  const beside = [...new Set([...inWrapper, ...next])];
  return beside.length === 1 ? beside : [];
}

/** Whether the hidden input that goes with the field holds something. Undefined if it has none. */
export function hasHiddenValue(id: number): boolean | undefined {
  const field = findField(id);
  const hidden = field instanceof HTMLInputElement ? hiddenInputsOf(field) : [];
  return hidden.length ? hidden.some(({ value }) => value) : undefined;
}

/** Those of the rows that hang on the field as a list does, and lead to no other page. */
export function rowsAttachedTo(id: number, rowIds: number[]): number[] {
  const box = findField(id)?.getBoundingClientRect();
  if (!box) return [];
  const rows = rowIds.flatMap((rowId) => {
    const row = findElement(rowId);
    return row && !leadsAway(row) ? { rowId, rect: row.getBoundingClientRect() } : [];
  });
  const inLine = rows.filter(({ rect }) => rect.left < box.right && box.left < rect.right);
  const isNear = ({ top, bottom }: DOMRect) =>
    Math.max(top - box.bottom, box.top - bottom) <= MAX_GAP;
  return inLine.some(({ rect }) => isNear(rect)) ? inLine.map(({ rowId }) => rowId) : [];
}

function leadsAway(row: Element): boolean {
  const link = row.closest("a[href]") ?? row.querySelector("a[href]");
  return isLink(link) && !/^(#|javascript:|$)/.test(link.getAttribute("href") ?? "");
}

/** Whether the row lies over the page, in a layer that the field is not part of. */
export function floatsBeside(id: number, rowId: number): boolean {
  const [field, row] = [findField(id), findElement(rowId)];
  if (!field || !row) return false;
  const shared = ancestry(field);
  return ancestry(row).some(
    (at) => !shared.includes(at) && /absolute|fixed/.test(getComputedStyle(at).position),
  );
}
