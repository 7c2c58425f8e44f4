// Which fields a button may send, and what to put in each. Asked again after the page has refused
// the form, it gives another value for each field that the page complains about.

import { boxAround } from "../fields/combobox.ts";
import { ancestry, isEditable, isVisible, plainText } from "../lib/dom.ts";
import { findElement, idOf } from "../lib/element-ids.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { datePartsOf, isoValueOf } from "../tree/date-parts.ts";
import { isDisabled, optionLabel, shownValue } from "../tree/states.ts";
import { dateFor, samplesFor } from "./sample-values.ts";

/** As `SampleField`. */
export interface Sample {
  id: number;
  value?: string;
  spare?: true;
}

export const NATIVE_FIELDS =
  "select, textarea, input:not([type=hidden], [type=button], [type=submit], [type=image], [type=reset])";
export const SUBMITS = "button:not([type=button], [type=reset]), [type=submit], [type=image]";
export const DIALOGS = "dialog, [role$=dialog]";
export const LISTS = "[role=combobox], [aria-haspopup=listbox]";
const RADIOS = "[type=radio], [role=radio]";
export const TOGGLES = "[type=checkbox], [role=checkbox], [role=switch]";
const CHECKED = ":checked, [aria-checked=true]";
// Only a click tells whether it opens a calendar.
const PICKERS = "button[aria-haspopup=dialog], button[id]";
const EDITORS = "[contenteditable=true], [contenteditable='']";
const FIELDS = `${NATIVE_FIELDS}, ${LISTS}, ${RADIOS}, ${TOGGLES}, ${EDITORS}`;
export const ROWS = "li, tr, [role=row]";
const MARKED = /(^|[\s_-])(invalid|error|danger)($|\s)/i;
// How far from a button the fields may be that belong to it without a form.
const MAX_LEVELS = 4;
const MAX_FIELDS = 50;
const MAX_QUOTE_LENGTH = 80;

// How many letters stood by a field when it was first seen. A message adds to them.
const lettersAtFirst = new WeakMap<Element, number>();
const tried = new WeakMap<Element, Set<string>>();

const chosen = new WeakSet<Element>();

export function noteChosen(id: number): void {
  const field = findElement(id);
  if (field) chosen.add(field);
}

export function fieldsIn(scope: Element): Element[] {
  const inside = Element.prototype.querySelectorAll.call(scope, `${FIELDS}, ${PICKERS}`);
  // A field with such a name would hide the form's own property.
  const owned =
    scope instanceof HTMLFormElement
      ? [...Reflect.get(HTMLFormElement.prototype, "elements", scope)]
      : [];
  return [...new Set([...inside, ...owned.filter((at) => at.matches(FIELDS))])].filter(
    (at) => at.matches(FIELDS) || isPicker(at),
  );
}

function isPicker(element: Element): boolean {
  if (element.matches("[aria-haspopup=dialog]")) return true;
  return !!(element as HTMLButtonElement).labels?.length;
}

export function hasSubmitButton(form: Element): boolean {
  return [...form.querySelectorAll(SUBMITS)].some(isVisible);
}

/** For a button that submits no form: those of its form or its dialog, or else the nearest. */
export function fieldsBeside(button: Element): Element[] {
  const isOurs = (field: Element) => {
    const form = field.closest("form");
    const row = field.closest(ROWS);
    const isInOtherRow = row && !row.contains(button) && !field.closest(`form, ${DIALOGS}`);
    return (
      field !== button &&
      !isInOtherRow &&
      !field.matches("[type=search]") &&
      (!form || form.contains(button) || !hasSubmitButton(form))
    );
  };
  const whole = button.closest(`form, ${DIALOGS}`);
  for (const [level, around] of ancestry(button).slice(1).entries()) {
    if (!whole && level >= MAX_LEVELS) break;
    if (around.matches("nav, [role=menu], [role=grid]")) break;
    const isEdge = whole
      ? around === whole
      : around.matches(ROWS) || /fixed|absolute/.test(getComputedStyle(around).position);
    if (whole && !isEdge) continue;
    const fields = fieldsIn(around).filter(isOurs);
    if (isEdge || fields.some((field) => field.matches(FIELDS) && isOnShow(field))) return fields;
  }
  return [];
}

/** A styled field may be transparent, or stand behind what is drawn for it. */
export function isOnShow(field: Element): boolean {
  if (field.ariaHidden === "true" && !datePartsOf(field)) return false;
  if (!field.matches(`${RADIOS}, ${TOGGLES}, ${LISTS}, [aria-hidden=true]`))
    return isVisible(field);
  return !!field.parentElement?.checkVisibility({ visibilityProperty: true });
}

export function samplesOf(all: Element[]): Sample[] {
  const shown = all.filter(
    (field) =>
      isOnShow(field) &&
      !isDisabled(field) &&
      !isSecret(field) &&
      !field.matches("[type=file], [type=range], [type=color], [role=spinbutton]:not(input)") &&
      !field.parentElement?.closest(LISTS),
  );
  const samples = shown.slice(0, MAX_FIELDS).flatMap((field) => {
    const sample = sampleOf(field, shown);
    return sample ? [{ id: idOf(field), ...sample }] : [];
  });
  // A form may refuse to save while nothing has changed.
  const filled = shown.find((field) => isTyped(field) && shownValue(field));
  if (!filled || samples.some(({ spare }) => !spare)) return samples;
  const value = quoteFor(filled) ?? nextValue(filled);
  return value ? [...samples, { id: idOf(filled), value, spare: true }] : samples;
}

function sampleOf(field: Element, others: Element[]): Omit<Sample, "id"> | undefined {
  const isRefused = hasComplaint(field);
  if (field.matches(RADIOS)) {
    const group = others.filter((other) => other.matches(RADIOS) && isSameGroup(field, other));
    const isOpen = group[0] === field && !group.some((radio) => radio.matches(CHECKED));
    return isOpen ? { value: "true" } : undefined;
  }
  if (field.matches(TOGGLES)) {
    if (field.matches(CHECKED)) return undefined;
    const isNeeded = isRefused || field.matches("[required], [aria-required=true]");
    return isNeeded ? { value: "true" } : { value: "true", spare: true };
  }
  if (field instanceof HTMLSelectElement) {
    const value = !field.value || isRefused ? otherOption(field) : undefined;
    return value ? { value } : undefined;
  }
  const [parts] = datePartsOf(field) ?? [];
  if (parts) {
    if (isoValueOf([parts])) return undefined;
    const value = dateFor(parts.year ? (parts.hour ? "datetime-local" : "date") : "time");
    return {
      value: datePartsOf(field)
        ?.map(() => value)
        .join("/"),
    };
  }
  if (isList(field)) {
    // The text that a list shows may be its placeholder.
    const isSet = chosen.has(field) || (field instanceof HTMLInputElement && !!field.value);
    return isSet && !isRefused ? undefined : {};
  }
  if (chosen.has(field)) return undefined;
  const isLabelled = field instanceof HTMLButtonElement && field.labels.length > 0;
  if (!isTyped(field)) return isRefused || isLabelled ? {} : { spare: true };
  const value = !shownValue(field) || isRefused ? nextValue(field) : undefined;
  return value ? { value } : undefined;
}

export function isList(field: Element): boolean {
  return (
    field.matches(LISTS) &&
    !field.matches("select, input[aria-haspopup=dialog]:not([readonly], [aria-autocomplete=list])")
  );
}

function isTyped(field: Element): boolean {
  if (isEditable(field)) return true;
  const others = `select, [readonly], [aria-hidden=true], ${RADIOS}, ${TOGGLES}`;
  return field.matches(NATIVE_FIELDS) && !field.matches(others) && !isList(field);
}

function isSameGroup(one: Element, other: Element): boolean {
  const [name, otherName] = [one, other].map((radio) => radio.getAttribute("name"));
  const groupOf = (radio: Element) => radio.closest("[role=radiogroup], fieldset");
  return name ? name === otherName : groupOf(one) === groupOf(other);
}

export function otherOption(select: HTMLSelectElement): string | undefined {
  const option = [...select.options].find((at) => at.value && !at.matches(":checked, :disabled"));
  return option && optionLabel(option);
}

/** The first that the field has not held yet. */
export function nextValue(field: Element): string | undefined {
  const held = tried.get(field) ?? new Set();
  const now = shownValue(field);
  if (!now) held.clear();
  tried.set(field, held.add(now));
  return samplesFor(field).find((value) => !held.has(value));
}

/** A dialog may ask for a name to be typed, which it sets apart from its sentence. */
function quoteFor(field: Element): string | undefined {
  const quotes = field.closest(DIALOGS)?.querySelectorAll("b, strong, code, kbd, em") ?? [];
  const texts = [...quotes].filter(isVisible).map(plainText);
  return texts.findLast((text) => text && text.length <= MAX_QUOTE_LENGTH);
}

/** By ARIA, the browser's own check, a class, or a message that has come up beside the field. */
export function hasComplaint(field: Element): boolean {
  const box = boxAround(field);
  const letters = box.textContent.replace(shownValue(field), "").replace(/\P{L}/gu, "").length;
  if (!lettersAtFirst.has(field)) lettersAtFirst.set(field, letters);
  const path = ancestry(field);
  return (
    field.matches("[aria-invalid=true], :user-invalid") ||
    path.slice(0, path.indexOf(box) + 1).some(({ classList }) => MARKED.test(classList.value)) ||
    (isTyped(field) && letters > (lettersAtFirst.get(field) ?? 0))
  );
}
