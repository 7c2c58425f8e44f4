// Submitting a form, and finding out whether it was turned down.

import { BridgeError } from "../protocol/errors.ts";
import { squash } from "../protocol/tree.ts";
import { lineage } from "./dom.ts";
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
  filled: Set<Element>;
  submitted: boolean;
  listening: AbortController;
}

const SUBMITS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";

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

/** Call before a click on the element, or Enter in it, that may send its form. */
export function watchForm(id: number, by: "click" | "enter" | "submit"): void {
  attempt?.listening.abort();
  attempt = undefined;
  const element = elementOf(id);
  const form = formOf(element);
  const sends =
    by === "submit" || element.closest(SUBMITS) || (by === "enter" && element.matches("input"));
  if (!form || !sends) return;
  const filled = new Set(partsOf(form).filter((part) => (part as HTMLInputElement).value));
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
}

/** The fields that the browser or the page's own script turned down since `watchForm`. */
export function refusedFields(): InvalidField[] {
  if (!attempt) return [];
  const { form, refused, filled, submitted, listening } = attempt;
  listening.abort();
  attempt = undefined;
  if (!form.isConnected || !form.checkVisibility()) return [];
  const parts = partsOf(form);
  // A form that was sent and emptied may flag its required fields again.
  if (submitted && filled.size && [...filled].every((part) => !(part as HTMLInputElement).value))
    return [];
  const flagged = (part: Element) =>
    part.matches("[aria-invalid=true], .is-invalid") && part.checkVisibility();
  return parts.filter((part) => refused.has(part) || flagged(part)).map(describe);
}

function describe(field: Element): InvalidField {
  const root = field.getRootNode() as Document | ShadowRoot;
  const stated = ["aria-errormessage", "aria-describedby"]
    .flatMap((name) => field.getAttribute(name)?.split(/\s+/) ?? [])
    .map((id) => root.getElementById(id))
    .find((message) =>
      message?.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
    );
  // The browser's own message quotes the value or its length.
  const native = isSecret(field) ? "" : (field as HTMLInputElement).validationMessage;
  return {
    id: idOf(field),
    name: accessibleName(field) || (field.getAttribute("name") ?? ""),
    reason: squash(native || stated?.innerText || ""),
  };
}
