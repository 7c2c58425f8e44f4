// Tracks the fields that hold what the person entered and has not sent. This outlives the
// connection, as their input does. For the time when nothing listened, the browser's event counts
// say whether anybody typed, and the fields say where.

import { onPersonInput } from "../input/attribution.ts";
import {
  allElements,
  ancestry,
  contains,
  focusedElement,
  isEditable,
  isTextInput,
} from "../lib/dom.ts";

const FIELDS =
  "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), textarea, select, [contenteditable]";
const SEARCH = "[type=search], [role=searchbox], :is(search, [role=search]) *";
const EDITS = ["beforeinput", "input"];
// An editor takes these over, so that no edit event follows.
const EDITOR_INPUT = [...EDITS, "keydown", "contextmenu", "drop"];
const ANY_INPUT = [...EDITOR_INPUT, "pointerdown"];
const SENT_WITHIN_MS = 1000;

/** Each field that the person edited, with what it held before, if that is known. */
const edited = new Map<Element, string | undefined>();
let isUsed = false;
/** When each field was last handed to the page's script, by its form or by a choice, and with what. */
const offered = new WeakMap<Element, { at: number; value: string }>();
/** As they stood when we last stopped listening. */
const earlierCounts = new Map<string, number>();
const earlierValues = new WeakMap<Element, string>();

export function watchUnsentInput(signal: AbortSignal): void {
  findMissedEdits();
  onPersonInput(noteInput, signal);
  addEventListener("submit", noteSubmit, { capture: true, signal });
  signal.addEventListener("abort", () => {
    for (const type of ANY_INPUT) earlierCounts.set(type, countOf(type));
    for (const field of document.querySelectorAll(FIELDS)) earlierValues.set(field, valueIn(field));
  });
}

export function unsentFields(): Element[] {
  for (const field of edited.keys()) if (!field.isConnected) edited.delete(field);
  return [...edited].flatMap(([field, before]) => {
    const value = valueIn(field);
    if (field.matches(SEARCH) || wasSent(field)) return [];
    return drawsElsewhere(field) || (value.trim() && value !== before) ? field : [];
  });
}

export function hasBeenActive(): boolean {
  return navigator.userActivation.hasBeenActive;
}

/** `used`: the person has typed or clicked here, and no field shows anything of it. */
export function personsUse(): "input" | "used" | "none" {
  return unsentFields().length ? "input" : isUsed ? "used" : "none";
}

/** The person has agreed to lose it. */
export function discardUnsentInput(): void {
  edited.clear();
}

function noteInput(event: Event): void {
  isUsed = true;
  if (/^(keydown|pointerdown)$/.test(event.type)) return;
  // From outside a closed shadow root, an event shows only the host.
  const field = fieldAround(event.composedPath()[0]) ?? fieldAround(focusedElement());
  if (field && !edited.has(field))
    edited.set(field, event.type === "input" ? undefined : valueIn(field));
  // A switch or a list outside any form can only save itself.
  if (field?.matches(":is([type=checkbox], [type=radio], select):not(form *)")) offer(field);
}

function noteSubmit({ target }: Event): void {
  for (const field of edited.keys()) if (contains(target as Element, field)) offer(field);
}

function offer(field: Element): void {
  offered.set(field, { at: performance.now(), value: valueIn(field) });
}

/** A request followed and succeeded. A long text is too valuable to give up on that alone. */
function wasSent(field: Element): boolean {
  const { at, value } = offered.get(field) ?? {};
  if (at === undefined || value !== valueIn(field)) return false;
  if (!field.matches(":is(input, select):not([aria-invalid=true])")) return false;
  return (performance.getEntriesByType("resource") as PerformanceResourceTiming[]).some(
    ({ initiatorType, startTime, responseStatus }) =>
      /^(fetch|xmlhttprequest)$/.test(initiatorType) &&
      startTime >= at &&
      startTime < at + SENT_WITHIN_MS &&
      responseStatus >= 200 &&
      responseStatus < 300,
  );
}

function findMissedEdits(): void {
  isUsed ||= wereMissed(ANY_INPUT);
  if (!wereMissed(EDITOR_INPUT)) return;
  const wasEdited = wereMissed(EDITS);
  for (const field of allElements().filter(isField)) {
    const before = earlierValues.get(field);
    const isEditor = isEditable(field) || drawsElsewhere(field);
    const mayBeTheirs = isEditor || (wasEdited && (before !== undefined || isDirty(field)));
    if (mayBeTheirs && !edited.has(field)) edited.set(field, before);
  }
}

function wereMissed(types: string[]): boolean {
  return types.some((type) => countOf(type) > (earlierCounts.get(type) ?? 0));
}

function countOf(type: string): number {
  return performance.eventCounts.get(type) ?? 0;
}

function fieldAround(target: unknown): Element | undefined {
  return target instanceof Element ? ancestry(target).find(isField) : undefined;
}

function isField(element: Element): boolean {
  if (isEditable(element)) return !isEditable(element.parentElement);
  return hasEditContext(element) || (element.matches(FIELDS) && "value" in element);
}

/** React keeps the default value in step with the value, so the other two signs are needed. */
function isDirty(field: Element): boolean {
  if (field.matches(":user-valid, :user-invalid")) return true;
  if (field.matches(":disabled, [readonly]") || field instanceof HTMLSelectElement) return false;
  const { value, defaultValue, checked, defaultChecked, type } = field as HTMLInputElement;
  if (/^(checkbox|radio)$/.test(type)) return checked !== defaultChecked;
  return isTextInput(field) && (value !== defaultValue || field === focusedElement());
}

/** A code editor takes keys through a concealed field, and keeps the text where we cannot see. */
function drawsElsewhere(field: Element): boolean {
  if (hasEditContext(field)) return true;
  if (!field.matches("textarea:read-write") || !field.checkVisibility({ visibilityProperty: true }))
    return false;
  const boxes = [field, field.parentElement].map((at) => at?.getBoundingClientRect());
  return boxes.some((box) => box && box.width > 0 && (box.width < 4 || box.height < 1));
}

function hasEditContext(element: Element): boolean {
  return !!(element as { editContext?: object }).editContext;
}

function valueIn(field: Element): string {
  if (field instanceof HTMLSelectElement)
    return String([...field.selectedOptions].map(({ index }) => index));
  if (isEditable(field))
    return field.textContent + "\ufffc".repeat(field.querySelectorAll("img[src]").length);
  const { type, checked, value = "" } = field as HTMLInputElement;
  return /^(checkbox|radio)$/.test(type) ? String(checked) : value;
}
