// `fields/` reads and prepares form fields, editors and file inputs, and finds a form's validation
// errors. The worker decides what to do with a field, and checks the outcome. This file describes
// one field, and sets the values that cannot be typed.

import { maskText } from "../../protocol/find-secrets.ts";
import { linesOfEditable } from "../editors/editable-lines.ts";
import {
  type CodeEditor,
  codeEditorAround,
  codeEditorAt,
  codeEditorIn,
} from "../editors/libraries.ts";
import { askModel } from "../editors/model.ts";
import { drawingOf, isEditableCode } from "../editors/plain-editors.ts";
import { focusOn } from "../input/focus.ts";
import { withChangeEvents } from "../input/synthetic.ts";
import { isEditable, isTextInput, referencedBy, shadowRootOf } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { isSecret, markSecret } from "../privacy/secret-fields.ts";
import { selectInside } from "../tree/backing-fields.ts";
import { type DateParts, datePartsOf, isoValueOf, mapParts } from "../tree/date-parts.ts";
import { roleOf } from "../tree/roles.ts";
import { isDisabled, optionLabel, shownValue } from "../tree/states.ts";
import { type Chips, chipsAround } from "./chips.ts";
import { shownChoices, textsBeside } from "./combobox.ts";
import { isTerminal } from "./echo.ts";
import { blur } from "./focusing.ts";
import { isOutOfSight, valueBehind } from "./handover.ts";
import { mayOpenList } from "./list-signs.ts";
import { FIELDS, findField, rememberField } from "./rerendered.ts";
import { codeInputsFrom, splitInputsFrom } from "./split-inputs.ts";
import { maySuggest } from "./suggestions.ts";

/** How a control takes a value. A `picker` is a date, time, colour or range input. */
type FieldKind =
  "text" | "rich" | "picker" | "select" | "toggle" | "list" | "slider" | "file" | "none";

export interface Field {
  id: number;
  kind: FieldKind;
  type: string;
  /** For the worker to compare. It must not pass it on when `secret` is set. */
  value: string;
  secret: boolean;
  disabled: boolean;
  readonly: boolean;
  invalid: boolean;
  /** What the page says about an invalid field. Only for comparing, like `value`. */
  complaint?: string;
  multiline: boolean;
  /** It offers suggestions, which would close if it lost the focus. */
  suggests: boolean;
  isCombobox: boolean;
  /** It is no combobox, but may offer suggestions of the page's own. */
  maySuggest: boolean;
  /** Its text is only for searching its options. */
  onlySearches: boolean;
  inForm: boolean;
  /** It is for searching the site, so its suggestions lead away rather than fill it. */
  searchesSite: boolean;
  focusable: boolean;
  maxLength?: number;
  /** This box and those after it, where the field is one box of a code. */
  boxes?: { id: number; value: string; maxLength: number }[];
  /** It takes keys for a command line, which loses a newline. */
  isTerminal?: boolean;
  /** A code editor, which is edited through its model. */
  hasModel?: boolean;
  /** That, or what looks like a code editor. */
  mayBeCode?: boolean;
  /** It may hand the focus to another field, in which the person types. */
  isOutOfSight?: boolean;
  /** The value of the field that handed it the focus. Only for comparing, like `value`. */
  valueBehind?: string;
  /** It has no role of a list, but shows a sign of opening one. */
  mayOpenList?: boolean;
  /** What its placeholder and its language suggest for the format of an amount. */
  placeholder?: string;
  language?: string;
  /** Undefined also for a checkbox that is mixed. */
  checked?: boolean;
  expanded?: boolean;
  /** What a list that the page builds shows as chosen, among other texts beside it. */
  choices?: string[];
  /** Where the chips of a field for tags or recipients would be. */
  textsBeside?: string[];
  chips?: Chips;
  /** Where a date or a time is spread over spin buttons. A range has two. */
  dateParts?: DateParts<number>[];
  range?: { min: number; max: number };
  options?: { label: string; value: string; selected: boolean; disabled: boolean }[];
  multiple?: boolean;
}

const PICKER_TYPES = /date|time|month|week|color|range/;
// It has a calendar or a clock rather than options, and takes its text only when it is left.
const OPENS_A_PICKER =
  "input[aria-haspopup=dialog]:not([readonly], [aria-autocomplete=list], [aria-autocomplete=both])";

/** From now on, the field counts as a password field. */
export function markFieldSecret(id: number): void {
  markSecret(fieldIn(elementOf(id)));
}

export function inspect(id: number): Field {
  const element = fieldIn(elementOf(id));
  const input = element as HTMLInputElement;
  const kind = kindOf(element);
  const isCombobox = !!element.closest("[role=combobox]") && !element.matches(OPENS_A_PICKER);
  const field: Field = {
    id: idOf(element),
    kind,
    type: element instanceof HTMLInputElement ? element.type : element.localName,
    value: kind === "none" ? "" : shownValue(element),
    secret: isSecret(element),
    disabled: isDisabled(element),
    readonly:
      input.readOnly === true ||
      element.matches("[aria-readonly=true], [role=textbox][contenteditable=false]"),
    invalid: element.ariaInvalid === "true",
    multiline: kind === "rich" || element instanceof HTMLTextAreaElement,
    suggests:
      element.matches(
        "[aria-autocomplete]:not([aria-autocomplete=none]), [type=search], [class*=autocomplete i]",
      ) || isCombobox,
    isCombobox,
    maySuggest: maySuggest(element),
    onlySearches: !!selectInside(element.closest("[role=combobox]")),
    inForm: !!input.form,
    searchesSite: element.matches("[name=q], :is(search, [role=search]) [type=search]"),
    focusable: input.tabIndex >= 0,
  };
  const editor = codeEditorAt(element);
  if (editor) return { ...field, ...asCode(editor) };
  rememberField(element);
  if (isEditableCode(element))
    return { ...field, mayBeCode: true, value: linesOfEditable(element).text };
  field.complaint = complaintAbout(element);
  const ends = datePartsOf(element);
  if (ends) {
    const [parts = {}] = ends;
    const dateParts = ends.map((end) => mapParts(end, idOf));
    const invalid = !!(parts.day ?? parts.hour)?.closest("[aria-invalid=true]");
    const type = parts.year && parts.hour ? "datetime-local" : parts.year ? "date" : "time";
    return { ...field, kind: "picker", type, value: isoValueOf(ends), dateParts, invalid };
  }
  const expanded = element.closest("[role=combobox][aria-expanded]") ?? element;
  if (expanded.ariaExpanded) field.expanded = expanded.ariaExpanded === "true";
  if (input.maxLength > 0) field.maxLength = input.maxLength;
  const boxes = kind === "text" ? splitInputsFrom(element) : [];
  if (boxes.length)
    field.boxes = boxes.map((box) => ({
      id: idOf(box),
      value: box.value,
      maxLength: box.maxLength,
    }));
  if (kind === "text") {
    field.isTerminal = isTerminal(element);
    field.mayBeCode = !field.isTerminal && !!drawingOf(element);
    field.isOutOfSight = isOutOfSight(element);
    field.valueBehind = valueBehind(element);
    // Nobody types in it, so any suggestions are those of the input that it stands for.
    if (field.isOutOfSight && !field.focusable && !field.readonly)
      field.isCombobox = field.maySuggest = false;
    field.placeholder = input.placeholder;
    field.language = element.closest("[lang]")?.getAttribute("lang") ?? undefined;
  }
  if (kind === "text" || kind === "none") field.mayOpenList = mayOpenList(element);
  if (/text|list|none/.test(kind))
    field.choices = shownChoices(element).map((choice) => maskText(choice));
  if (kind === "text" || element.ariaMultiLine === "false") {
    field.textsBeside = textsBeside(element);
    field.chips = chipsAround(element);
  }
  if (kind === "slider" && element.ariaValueMin && element.ariaValueMax)
    field.range = { min: Number(element.ariaValueMin), max: Number(element.ariaValueMax) };
  if (kind === "toggle") field.checked = isChecked(element);
  if (element instanceof HTMLSelectElement) {
    field.multiple = element.multiple;
    field.options = [...element.options].map((option) => ({
      label: maskText(optionLabel(option)),
      value: option.value,
      selected: option.selected,
      disabled: option.matches(":disabled"),
    }));
  }
  return field;
}

function asCode(editor: CodeEditor): Partial<Field> {
  const { text = "", readonly = false } = askModel(editor) ?? {};
  const offersNothing = { suggests: false, isCombobox: false, maySuggest: false };
  return {
    kind: "text",
    hasModel: true,
    mayBeCode: true,
    multiline: true,
    value: text,
    readonly,
    ...offersNothing,
  };
}

export function inspectIfPresent(id: number): Field | undefined {
  const element = findField(id);
  return element && inspect(idOf(element));
}

function complaintAbout(field: Element): string | undefined {
  const marked = field.ariaInvalid === "true" ? field : field.querySelector("[aria-invalid=true]");
  if (!marked) return undefined;
  const notes = referencedBy(marked, "aria-errormessage", "aria-describedby");
  const texts = notes.filter((note) => note.checkVisibility()).map((note) => note.textContent);
  return [...texts, (marked as HTMLInputElement).validationMessage].join("").trim();
}

/** A label, or a wrapper around exactly one field or one code in boxes, stands for that field. */
function fieldIn(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  const editor = codeEditorAround(element);
  if (editor) return editor.element;
  if (isEditable(element)) return element.closest("[contenteditable]") ?? element;
  if (datePartsOf(element)) return element;
  if (element.matches(FIELDS) || !/^(none|list)$/.test(kindOf(element))) return element;
  const inner = [...(shadowRootOf(element) ?? element).querySelectorAll(FIELDS)];
  const wrapped = codeEditorIn(element);
  if (wrapped && inner.every((field) => wrapped.outer.contains(field) || !field.checkVisibility()))
    return wrapped.element;
  const [only] = inner;
  const isOne =
    inner.length === 1 || (inner.length > 1 && codeInputsFrom(only).length === inner.length);
  const isWrapper = isOne && !element.matches("form, body, html, [role=listbox]");
  return only && isWrapper && only.getAttribute("aria-hidden") !== "true" ? only : element;
}

function kindOf(element: Element): FieldKind {
  if (isTextInput(element)) return "text";
  if (element instanceof HTMLSelectElement) return "select";
  if (isEditable(element)) return "rich";
  if (element.matches("input[type=file]")) return "file";
  if (element instanceof HTMLInputElement && PICKER_TYPES.test(element.type)) return "picker";
  const role = roleOf(element) ?? "";
  if (/checkbox|radio$|switch/.test(role) || element.matches("[aria-pressed], [aria-checked]"))
    return "toggle";
  if (role === "slider" || role === "spinbutton") return "slider";
  const hasPopup = element.matches("[aria-haspopup]:not([aria-haspopup=false])");
  return /combobox|listbox|radiogroup/.test(role) || hasPopup ? "list" : "none";
}

function isChecked(element: Element): boolean | undefined {
  if (element.matches("[type=checkbox]:indeterminate, [aria-checked=mixed]")) return undefined;
  if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type))
    return element.checked;
  return element.matches("[aria-checked=true], [aria-pressed=true]");
}

/** A picker has no text to type into, so its value is set as the browser's own picker would. */
export function setValue(id: number, value: string): void {
  const input = elementOf(id) as HTMLInputElement;
  focusOn(input);
  withChangeEvents(input, () => (input.value = value));
  blur(id);
}

/** What the browser makes of a value for this input: empty if it is none of its type. */
export function sanitized(id: number, value: string): string {
  const trial = elementOf(id).cloneNode() as HTMLInputElement;
  trial.value = value;
  return trial.value;
}

export function chooseOptions(id: number, indexes: number[]): void {
  const select = elementOf(id) as HTMLSelectElement;
  withChangeEvents(select, () => {
    for (const option of select.options) option.selected = indexes.includes(option.index);
  });
}

export function isDisabledById(id: number): boolean {
  return isDisabled(elementOf(id));
}

/** The radio button that a click on this one would uncheck. */
export function checkedRadioInGroup(id: number): number | undefined {
  const radio = elementOf(id);
  const scope =
    radio instanceof HTMLInputElement
      ? (radio.getRootNode() as ParentNode)
      : radio.closest("[role=radiogroup], [role=group], [role=menu]");
  const radios = "input[type=radio]:checked, [role$=radio][aria-checked=true]";
  const checked = [...(scope?.querySelectorAll<HTMLInputElement>(radios) ?? [])].find(
    (other) =>
      !(radio instanceof HTMLInputElement) ||
      (!!radio.name && other.name === radio.name && other.form === radio.form),
  );
  return checked && idOf(checked);
}
