// Submits a form, and finds the fields that the browser or the page rejected.

import type { InvalidField } from "../../protocol/activity.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { normalizeSpace } from "../../protocol/tree.ts";
import { ListenerGroup } from "../lib/connection.ts";
import { ancestry, isTextInput, isVisible, referencedBy, shadowRootOf } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { listInPlaceOf } from "../tree/backing-fields.ts";
import { visibleText } from "../tree/index.ts";
import { accessibleName } from "../tree/names.ts";
import { noteActivity, reportForm } from "../watch/reports.ts";

interface Attempt {
  form: Element;
  /** The fields that were on show, and those of them that held text. */
  fields: Element[];
  filled: Element[];
  /** By the browser's own validation. */
  refused: Set<Element>;
  /** For a button that sends no form by itself: what the page marked as invalid after its click. */
  marked?: Set<Node>;
  /** And what it gave another class. */
  restyled: Set<Node>;
}

const SUBMITS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
const FIELDS =
  "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea";
const OPENS_OR_TOGGLES =
  "[type=reset], [aria-haspopup], [aria-expanded], [aria-pressed], [role=tab]";

const listeners = new ListenerGroup();

function formOf(element: Element): Element | undefined {
  const owner = (element as HTMLInputElement).form;
  return owner instanceof HTMLFormElement
    ? owner
    : ancestry(element).find((at) => at.matches("form, [role=form]"));
}

function partsOf(form: Element): Element[] {
  const root = form.getRootNode() as Document | ShadowRoot;
  const id = form.getAttribute("id");
  const outside = id ? root.querySelectorAll(`[form="${CSS.escape(id)}"]`) : [];
  const inside = descendantsOf(form).filter((part) =>
    part.matches("input, select, textarea, button, [aria-invalid], [role=button]"),
  );
  return [...new Set([...inside, ...outside])];
}

/** Components keep their fields and buttons in shadow roots. */
function descendantsOf(parent: ParentNode): Element[] {
  return [...parent.querySelectorAll("*")].flatMap((element) => {
    const root = shadowRootOf(element);
    return root ? [element, ...descendantsOf(root)] : element;
  });
}

function shownFieldsOf(form: Element): Element[] {
  return partsOf(form).filter((part) => part.matches(FIELDS) && part.checkVisibility());
}

/** The button that a person would press, or nothing if the form shows none. */
export function submitterOf(id: number): number | undefined {
  const element = elementOf(id);
  const form = formOf(element);
  if (element.matches(form ? SUBMITS : "[type=submit]")) return id;
  const buttons = partsOf(form ?? element).filter((part) => part.checkVisibility());
  if (form instanceof HTMLFormElement) {
    // A component's button belongs to no form, and sends one only if it says so.
    const button = buttons.find((part) =>
      part.matches(part.getRootNode() === form.getRootNode() ? SUBMITS : "[type=submit]"),
    );
    return button && idOf(button);
  }
  const [only, ...others] = buttons.filter((part) =>
    // Outside a form, the only button on the page could be anything.
    part.matches(form ? `${SUBMITS}, [role=button]` : "[type=submit]"),
  );
  if (only && !others.length) return idOf(only);
  throw new BridgeError(
    "unsupported_action",
    "The target is in no <form>. Click the button that sends it, or press Enter in a field.",
  );
}

export function requestSubmit(id: number): void {
  // A field named "requestSubmit" would shadow the method.
  HTMLFormElement.prototype.requestSubmit.call(formOf(elementOf(id)));
}

/** Call before a click on the element, or Enter in it. The step's reports then cover its form. */
export function watchForm(id: number, by: "click" | "enter" | "submit"): void {
  listeners.stop();
  reportForm(undefined);
  const element = elementOf(id);
  const own = formOf(element);
  const sends =
    by === "submit" || element.closest(SUBMITS) || (by === "enter" && element.matches("input"));
  const isByScript = !(own && sends);
  const form = isByScript ? formAroundButton(element) : own;
  // A button such as "Save draft" sends the form with its faults.
  if (!form || element.closest("[formnovalidate]")) return;
  const fields = shownFieldsOf(form);
  const filled = fields.filter((field) => isTextInput(field) && field.value);
  const attempt: Attempt = { form, fields, filled, refused: new Set(), restyled: new Set() };
  const options = { capture: true, signal: listeners.restart() };
  const noteInvalid = (event: Event) => {
    attempt.refused.add(event.target as Element);
    noteActivity();
  };
  // This event does not leave a shadow root.
  for (const root of new Set([form, ...partsOf(form)].map((part) => part.getRootNode())))
    root.addEventListener("invalid", noteInvalid, options);
  if (isByScript) watchMarks(attempt, options);
  const fieldNames = isByScript ? [] : fieldNamesOf(form);
  reportForm(() => ({ fieldNames, invalid: invalidFields(attempt) }));
}

/** The form or dialog around a plain button, which a script may send. */
function formAroundButton(element: Element): Element | undefined {
  const around = ancestry(element);
  const button = around.find((at) => at.matches("button, input[type=button], [role=button]"));
  if (!button || button.matches(OPENS_OR_TOGGLES)) return undefined;
  return formOf(button) ?? around.find((at) => at.matches("dialog, [role$=dialog]"));
}

/** Any button takes the focus from a field as it goes down, so only what follows its click counts. */
function watchMarks(attempt: Attempt, options: { capture: boolean; signal: AbortSignal }): void {
  const marked = new Set<Node>();
  attempt.marked = marked;
  const observer = new MutationObserver((records) => {
    for (const { target, attributeName } of records)
      (attributeName === "class" ? attempt.restyled : marked).add(target);
  });
  const observe = () => {
    for (const part of [attempt.form, ...attempt.fields])
      observer.observe(part, { attributeFilter: ["aria-invalid", "class"] });
  };
  addEventListener("click", observe, options);
  attempt.form.addEventListener("submit", () => (attempt.marked = undefined), options);
  options.signal.addEventListener("abort", () => observer.disconnect());
}

/** The fields that the browser or the page's own script has rejected. */
function invalidFields(attempt: Attempt): InvalidField[] {
  const { form, fields, filled, refused, marked, restyled } = attempt;
  const shown = form.isConnected ? form : formWith(fieldNamesOf(form));
  if (!shown?.checkVisibility()) return [];
  const faulty = [...new Set([...descendantsOf(shown), ...partsOf(shown)])].filter(
    (part) => refused.has(part) || isFlagged(part),
  );
  const isEmpty = (field: Element) => !(field as HTMLInputElement).value;
  // A form that was sent and emptied may flag its required fields again.
  if (filled.length > 0 && filled.every(isEmpty)) return [];
  if (marked) {
    // The button may be one that clears a field, or adds or removes some.
    const stands = !filled.some(isEmpty) && sameItems(fields, shownFieldsOf(shown));
    // A script that only asks with checkValidity() fires `invalid` too. One that refuses points
    // the field out: by its style, or through the browser, which gives it the focus.
    const isPointedOut = (part: Element) =>
      hasFocus(part) || (part.matches(":invalid") && (restyled.has(part) || restyled.has(form)));
    const isRejected = (part: Element) =>
      marked.has(part) || (refused.has(part) && isPointedOut(part));
    if (!stands || !faulty.some(isRejected)) return [];
  }
  return [...new Set(faulty.map(fieldOf))].map(describe);
}

function hasFocus(part: Element): boolean {
  return (part.getRootNode() as Document | ShadowRoot).activeElement === part;
}

function sameItems(one: Element[], other: Element[]): boolean {
  return one.length === other.length && one.every((item, index) => item === other[index]);
}

/** The fields that are marked as wrong in the form that has these fields. */
export function invalidFieldsAfterLoad(fieldNames: string[]): InvalidField[] {
  const form = formWith(fieldNames);
  return form ? partsOf(form).filter(isFlagged).map(describe) : [];
}

function fieldNamesOf(form: Element): string[] {
  return [...form.querySelectorAll("input:not([type=hidden]), select, textarea")].flatMap(
    (field) => field.getAttribute("name") ?? [],
  );
}

function formWith(fieldNames: string[]): Element | undefined {
  if (!fieldNames.length) return undefined;
  return [...document.querySelectorAll("form")].find((form) => {
    const names = fieldNamesOf(form);
    return fieldNames.every((name) => names.includes(name));
  });
}

/** A form-associated component stands for the field that it holds. */
function fieldOf(part: Element): Element {
  return shadowRootOf(part)?.querySelector(FIELDS) ?? part;
}

function isFlagged(part: Element): boolean {
  return part.ariaInvalid === "true" && part.checkVisibility();
}

function describe(field: Element): InvalidField {
  const root = field.getRootNode();
  const textsOf = (attribute: string) =>
    referencedBy(field, attribute).filter(isVisible).map(visibleText).join(" ");
  // The browser's own message quotes the value or its length.
  const native = isSecret(field) ? "" : (field as HTMLInputElement).validationMessage;
  const stated = isFlagged(field) && (textsOf("aria-errormessage") || textsOf("aria-describedby"));
  const shown = listInPlaceOf(field) ?? field;
  return {
    id: idOf(shown),
    name:
      accessibleName(shown) ||
      (root instanceof ShadowRoot && accessibleName(root.host)) ||
      (field.getAttribute("placeholder") ?? field.getAttribute("name") ?? ""),
    reason: normalizeSpace(stated || native || ""),
  };
}
