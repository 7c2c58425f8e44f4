// Submits a form, and finds the fields that the browser or the page rejected.

import { BridgeError } from "../../protocol/errors.ts";
import { normalizeSpace } from "../../protocol/tree.ts";
import { ListenerGroup, onDisconnect } from "../lib/connection.ts";
import { ancestry, isTextInput, isVisible, referencedBy, shadowRootOf } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { listInPlaceOf } from "../tree/backing-fields.ts";
import { visibleText } from "../tree/index.ts";
import { accessibleName } from "../tree/names.ts";
import { ValidationMessages } from "./validation-messages.ts";

export interface InvalidField {
  id: number;
  name: string;
  reason: string;
}

interface Attempt {
  form: Element;
  refused: Set<Element>;
  filled: Element[];
  submit?: Event;
  /** How things stood before a click on a button that sends the form by script alone. */
  before?: { fields: Element[]; flagged: Element[] };
  messages: ValidationMessages;
}

const SUBMITS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
const FIELDS =
  "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea";
const FLAGGED =
  "[aria-invalid=true], .is-invalid, .field_with_errors > :not(label), .input-validation-error";
// Any other button may clear a field, add one or only take the focus, and so set off an error.
const SENDING_WORDS =
  /^(submit|send|save( changes)?|ok|confirm|apply|create( account)?|register|continue|next( step)?|finish|done|(sign|log) ?(in|up))$/i;
const ASKS_FOR_A_VALUE = /^$|required|fill (out|in)|empty|blank/i;

const listeners = new ListenerGroup();
let attempt: Attempt | undefined;
onDisconnect(() => (attempt = undefined));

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

/** Returns the names of its fields, which tell the form again if the server sends it back. */
export function watchForm(id: number, by: "click" | "enter" | "submit"): string[] | undefined {
  listeners.stop();
  attempt = undefined;
  const element = elementOf(id);
  const own = formOf(element);
  const sends =
    by === "submit" || element.closest(SUBMITS) || (by === "enter" && element.matches("input"));
  const isByScript = !(own && sends);
  const form = isByScript ? formSentByScript(element) : own;
  // A button such as "Save draft" sends the form with its faults.
  if (!form || element.closest("[formnovalidate]")) return undefined;
  const filled = partsOf(form).filter((part) => isTextInput(part) && part.value);
  const options = { capture: true, signal: listeners.restart() };
  const current: Attempt = {
    form,
    refused: new Set(),
    filled,
    messages: new ValidationMessages(form, shownFieldsOf(form), options.signal),
  };
  if (isByScript)
    current.before = { fields: shownFieldsOf(form), flagged: partsOf(form).filter(isFlagged) };
  const root = form.getRootNode();
  const noteInvalid = (event: Event) => current.refused.add(event.target as Element);
  // This event does not leave a shadow root.
  for (const each of new Set([root, ...partsOf(form).map((part) => part.getRootNode())]))
    each.addEventListener("invalid", noteInvalid, options);
  root.addEventListener("submit", (event) => (current.submit = event), options);
  attempt = current;
  return isByScript ? [] : fieldNamesOf(form);
}

/** The form or dialog around a plain button whose words say that it sends it. */
function formSentByScript(element: Element): Element | undefined {
  const around = ancestry(element);
  const button = around.find((at) => at.matches("button, input[type=button], [role=button]"));
  if (!button || !SENDING_WORDS.test(accessibleName(button))) return undefined;
  return formOf(button) ?? around.find((at) => at.matches("dialog, [role$=dialog]"));
}

/** The fields that the browser or the page's own script rejected since `watchForm`. */
export function invalidFields(madeRequest: boolean): InvalidField[] {
  if (!attempt) return [];
  const { form, refused, filled, submit, before, messages } = attempt;
  listeners.stop();
  attempt = undefined;
  const shown = form.isConnected ? form : formWith(fieldNamesOf(form));
  if (!shown?.checkVisibility()) return [];
  const faulty = [...new Set([...descendantsOf(shown), ...partsOf(shown)])]
    .filter((part) => refused.has(part) || isFlagged(part))
    .map(fieldOf);
  // A form that was sent and emptied may flag its required fields again.
  const wasEmptied =
    !!submit && filled.length > 0 && filled.every((part) => !(part as HTMLInputElement).value);
  const wasLetThrough = submit && !submit.defaultPrevented;
  const stated = wasLetThrough
    ? []
    : messages.current(shown, shownFieldsOf(shown), madeRequest || wasEmptied);
  const faults = [...new Set([...faulty, ...stated.map(({ field }) => field)])].map((field) => {
    const fault = describe(field);
    fault.reason ||= stated.find((each) => each.field === field)?.text ?? "";
    return fault;
  });
  if (before && !submit) {
    // With no submit event to go by, only a form that stands as it stood was surely not sent.
    const stands =
      !madeRequest &&
      before.fields.every((field) => field.checkVisibility()) &&
      filled.every((part) => (part as HTMLInputElement).value);
    const wasThere = (field: Element) => before.fields.includes(field);
    const isAnswer = (field: Element) =>
      wasThere(field) && (!before.flagged.includes(field) || messages.isPageTextTheSame);
    if (!stands || !(faulty.some(isAnswer) || stated.some(({ field }) => wasThere(field))))
      return [];
  }
  return wasEmptied ? faults.filter(({ reason }) => !ASKS_FOR_A_VALUE.test(reason)) : faults;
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
  return part.matches(FLAGGED) && part.checkVisibility();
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
