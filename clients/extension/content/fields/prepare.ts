// The page's side of entering text. In a form of plain fields, one message leaves a field and
// prepares the next, so each field costs the worker one request.

import { isFromPerson } from "../input/attribution.ts";
import { hitTest } from "../input/hit-test.ts";
import { ListenerGroup, onDisconnect } from "../lib/connection.ts";
import { contains, focusedElement, isTextInput } from "../lib/dom.ts";
import { elementOf, findElement } from "../lib/element-ids.ts";
import { assertNotInterrupted } from "../person/turns.ts";
import { isNamedAsBefore, readsAsBefore } from "../tree/recheck.ts";
import { version } from "../watch/activity.ts";
import { takeRedrawn, watchEcho } from "./echo.ts";
import { selectAll } from "./editing.ts";
import { focus } from "./focusing.ts";
import { leaveFocused } from "./handover.ts";
import { type Field, inspect, sanitized } from "./index.ts";
import { FIELDS, findField } from "./rerendered.ts";

export interface FieldText {
  id: number;
  text: string;
}

/** How the worker found a field. */
export interface Found {
  treeVersion: number;
  /** The text around it told it from others of its name. */
  byItsRow: boolean;
}

/** `outdated`: the field has to be found in a new tree. `unusual`: it needs more care. */
export type Prepared = { field: Field; wasFocused: boolean } | "outdated" | "unusual";

const strayKeys = new ListenerGroup();
/** The fields that were on show in the tree of this version. */
let known: { treeVersion: number; fields: Element[] } | undefined;
onDisconnect(() => (known = undefined));

/** Leaves the field if it holds exactly the text, and returns whether it did. */
export function leaveField(entered: FieldText): boolean {
  assertNotInterrupted();
  if (!holds(entered)) return false;
  takeRedrawn();
  if (findField(entered.id) === focusedElement()) leaveFocused();
  return true;
}

function holds({ id, text }: FieldText): boolean {
  const field = findField(id);
  return isTextInput(field) && field.value === text;
}

/**
 * Checks a plain text field, focuses it and selects its text. It touches nothing unless the
 * `previous` field still holds its text, since the worker has to see to that one first.
 */
export function prepareField(
  { id, text }: FieldText,
  found: Found,
  previous: FieldText | undefined,
): Prepared {
  assertNotInterrupted();
  if (previous && !holds(previous)) return "outdated";
  if (!isAsInTree(id, found, !!previous)) return "outdated";
  const field = inspect(id);
  if (field.id !== id || !takesAtOnce(field, text)) return "unusual";
  const hit = hitTest(id, true);
  if (!("point" in hit) || hit.moving) return "unusual";
  const wasFocused = focus(id);
  selectForText(id, text);
  return { field, wasFocused };
}

/** Forms restyle a field as it is edited. That leaves the tree good for finding the next one. */
function isAsInTree(id: number, { treeVersion, byItsRow }: Found, followsField: boolean): boolean {
  const root = findElement(id)?.getRootNode() as ParentNode | undefined;
  if (!root) return false;
  const fields = [...root.querySelectorAll(FIELDS)].filter((field) => field.checkVisibility());
  if (treeVersion === version()) known = { treeVersion, fields };
  else if (!followsField) return false;
  const before = known?.treeVersion === treeVersion ? known.fields : undefined;
  const areSame =
    before?.length === fields.length && before.every((at, index) => at === fields[index]);
  return areSame && (byItsRow ? readsAsBefore : isNamedAsBefore)(id);
}

function takesAtOnce(field: Field, text: string): boolean {
  if (field.kind !== "text" || field.disabled || field.readonly || field.isCombobox) return false;
  if (field.mayBeCode || field.isOutOfSight) return false;
  if (field.maySuggest || field.boxes || text.length > (field.maxLength ?? Infinity)) return false;
  if (text.includes("\n")) return field.multiline && !field.isTerminal;
  return field.type !== "number" || !!sanitized(field.id, text);
}

/** Call before text replaces what the field holds. */
export function selectForText(id: number, text: string): void {
  assertNotInterrupted();
  const field = elementOf(id);
  selectAll(id);
  watchEcho(field, text);
  // A blank key follows the text. If the page has moved the focus by then, it is for nobody.
  const signal = strayKeys.restart();
  let hasText = false;
  for (const type of ["beforeinput", "input", "paste"])
    addEventListener(type, () => (hasText = true), { capture: true, signal });
  const holdIfStray = (event: KeyboardEvent) => {
    if (event.code || event.key.length === 1 || isFromPerson(event)) return;
    // A redraw took the field before the text came. The receipt holds this key back, as a miss.
    if (event.type === "keydown" && !hasText && !field.isConnected) return;
    const [now, focused] = [findField(id), focusedElement()];
    if (!now || !focused || !contains(now, focused)) event.stopImmediatePropagation();
    if (event.type === "keyup") strayKeys.stop();
  };
  for (const type of ["keydown", "keyup"] as const)
    addEventListener(type, holdIfStray, { capture: true, signal });
}

/** Call before text is typed at the caret. */
export function watchTyping(id: number, text: string): void {
  watchEcho(elementOf(id), text);
}
