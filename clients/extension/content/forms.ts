// Submitting a form, and finding out whether it was turned down.

import { BridgeError } from "../protocol/errors.ts";
import { squash } from "../protocol/tree.ts";
import { isTextInput, lineage } from "./dom.ts";
import { elementOf, idOf } from "./elements.ts";
import { linkSignal } from "./link.ts";
import { isSecret } from "./secrets.ts";
import { accessibleName } from "./tree/names.ts";

export interface InvalidField {
  id: number;
  name: string;
  reason: string;
}

interface Attempt {
  form: Element;
  refused: Set<Element>;
  filled: Element[];
  submitted: boolean;
  listening: AbortController;
}

const SUBMITS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
const FLAGGED =
  "[aria-invalid=true], .is-invalid, .field_with_errors > :not(label), .input-validation-error";
const ASKS_FOR_A_VALUE = /^$|required|fill (out|in)|empty|blank/i;

let attempt: Attempt | undefined;

function formOf(element: Element): Element | undefined {
  const owner = (element as HTMLInputElement).form;
  return owner instanceof HTMLFormElement
    ? owner
    : lineage(element).find((at) => at.matches("form, [role=form]"));
}

function partsOf(form: Element): Element[] {
  const root = form.getRootNode() as Document | ShadowRoot;
  const id = form.getAttribute("id");
  const outside = id ? root.querySelectorAll(`[form="${CSS.escape(id)}"]`) : [];
  return [
    ...new Set([
      ...form.querySelectorAll("input, select, textarea, button, [aria-invalid], [role=button]"),
      ...outside,
    ]),
  ];
}

/** The button that a person would press, or nothing if the form has none on show. */
export function submitterOf(id: number): number | undefined {
  const element = elementOf(id);
  if (element.matches("button, [type=submit], [type=image], [role=button]")) return id;
  const form = formOf(element);
  const buttons = partsOf(form ?? element).filter((part) => part.checkVisibility());
  if (form instanceof HTMLFormElement) {
    const button = buttons.find((part) => part.matches(SUBMITS));
    return button && idOf(button);
  }
  const [only, ...others] = buttons.filter((part) => part.matches(`${SUBMITS}, [role=button]`));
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

export function sendsForm(id: number): boolean {
  return !!elementOf(id).closest<HTMLButtonElement>(SUBMITS)?.form;
}

/** Gives the names of its fields, which tell the form again if the server sends it back. */
export function watchForm(id: number, by: "click" | "enter" | "submit"): string[] {
  attempt?.listening.abort();
  attempt = undefined;
  const element = elementOf(id);
  const form = formOf(element);
  const sends =
    by === "submit" || element.closest(SUBMITS) || (by === "enter" && element.matches("input"));
  // A button such as "Save draft" sends the form with its faults.
  if (!form || !sends || element.closest("[formnovalidate]")) return [];
  const filled = partsOf(form).filter((part) => isTextInput(part) && part.value);
  const current: Attempt = {
    form,
    refused: new Set(),
    filled,
    submitted: false,
    listening: new AbortController(),
  };
  const options = {
    capture: true,
    signal: AbortSignal.any([current.listening.signal, linkSignal()]),
  };
  const root = form.getRootNode();
  root.addEventListener(
    "invalid",
    (event) => current.refused.add(event.target as Element),
    options,
  );
  root.addEventListener(
    "submit",
    () => {
      current.submitted = true;
    },
    options,
  );
  attempt = current;
  return fieldNamesOf(form);
}

/** The fields that the browser or the page's own script turned down since `watchForm`. */
export function refusedFields(): InvalidField[] {
  if (!attempt) return [];
  const { form, refused, filled, submitted, listening } = attempt;
  listening.abort();
  attempt = undefined;
  const shown = form.isConnected ? form : formWith(fieldNamesOf(form));
  if (!shown?.checkVisibility()) return [];
  const faults = partsOf(shown)
    .filter((part) => refused.has(part) || isFlagged(part))
    .map(describe);
  // A form that was sent and emptied may flag its required fields again.
  const wasEmptied =
    submitted && filled.length > 0 && filled.every((part) => !(part as HTMLInputElement).value);
  return wasEmptied ? faults.filter(({ reason }) => !ASKS_FOR_A_VALUE.test(reason)) : faults;
}

/** The fields that are marked as wrong in the form that has these fields. */
export function returnedFields(fieldNames: string[]): InvalidField[] {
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

function isFlagged(part: Element): boolean {
  return part.matches(FLAGGED) && part.checkVisibility();
}

function describe(field: Element): InvalidField {
  const root = field.getRootNode() as Document | ShadowRoot;
  const textsOf = (attribute: string) =>
    (field.getAttribute(attribute)?.split(/\s+/) ?? [])
      .flatMap((id) => root.getElementById(id) ?? [])
      .filter((text) => text.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
      .map((text) => text.innerText)
      .join(" ");
  // The browser's own message quotes the value or its length.
  const native = isSecret(field) ? "" : (field as HTMLInputElement).validationMessage;
  const stated = isFlagged(field) && (textsOf("aria-errormessage") || textsOf("aria-describedby"));
  return {
    id: idOf(field),
    name:
      accessibleName(field) ||
      (field.getAttribute("placeholder") ?? field.getAttribute("name") ?? ""),
    reason: squash(stated || native || ""),
  };
}
