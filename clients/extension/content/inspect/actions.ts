// What the markup says that a control would do, and which empty fields it may send. No word of the
// page is judged.

import type { PageAction } from "../../protocol/generated.ts";
import { ancestry, isFileInput, isLink, isVisible } from "../lib/dom.ts";
import { findElement, idOf } from "../lib/element-ids.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { optionLabel } from "../tree/states.ts";
import { sampleFor } from "./sample-values.ts";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
type Hazards = NonNullable<PageAction["hazards"]>;

export interface Traits {
  how: PageAction["how"];
  hazards: Hazards;
  value?: string;
  /** The same for forms that differ only in their ids and values. */
  form?: string;
  fields?: [id: number, value: string][];
}

const FIELDS =
  "select, textarea, input:not([type=hidden], [type=button], [type=submit], [type=image], [type=reset])";
const SUBMITS = "button:not([type=button], [type=reset]), [type=submit], [type=image]";
// How far from a button the fields may be that belong to it without a form.
const MAX_LEVELS = 4;
const MAX_FIELDS = 50;

/** Null for a control that is no action of its own, such as a form's text field. */
export function traitsOf(ids: number[]): (Traits | null)[] {
  return ids.map((id) => {
    const element = findElement(id);
    if (!element) return null;
    if (element.matches(FIELDS)) return fieldTraits(element as Field);
    return isLink(element) && leadsAway(element) ? linkTraits(element) : buttonTraits(element);
  });
}

function leadsAway({ href }: HTMLAnchorElement | HTMLAreaElement): boolean {
  const here = location.href.replace(/#.*/s, "");
  return !!href && !href.startsWith("javascript:") && !href.startsWith(`${here}#`);
}

function linkTraits(link: HTMLAnchorElement | HTMLAreaElement): Traits {
  if (!/^(https?|blob|data):/.test(link.href)) return { how: "click", hazards: ["other app"] };
  if (link.hasAttribute("download")) return { how: "click", hazards: ["download"] };
  // Rails, Turbo and htmx name a link's method in an attribute.
  const hasScript = link.getAttributeNames().some((name) => /^on|method$|^(data-)?hx-/.test(name));
  const hazards = departure(link.href, link.target);
  return { how: "click", hazards: hasScript ? ["may write", ...hazards] : hazards };
}

function departure(url: string, target: string | null): Hazards {
  const isElsewhere = URL.parse(url, document.baseURI)?.origin !== location.origin;
  const way = target === "_blank" ? "new tab" : "leaves the page";
  return isElsewhere ? [way, "other site"] : [way];
}

function buttonTraits(button: Element): Traits | null {
  const form = (button as HTMLButtonElement).form ?? null;
  if (form && button.matches(SUBMITS)) return formTraits(form, "click", button);
  if (button.matches("[type=reset]") || (button as HTMLElement).isContentEditable) return null;
  const opensOnly = button.matches(
    "summary, a[href], [role=tab], [aria-haspopup], [aria-expanded]",
  );
  if (opensOnly || form) return { how: "click", hazards: ["may write"] };
  return withFields({ how: "click", hazards: ["may write"] }, looseFieldsBeside(button));
}

function formTraits(form: HTMLFormElement, how: Traits["how"], button?: Element): Traits {
  // A field with such a name would hide the form's own property.
  const attribute = (name: string) =>
    button?.getAttribute(`form${name}`) ?? form.getAttribute(name);
  const action = attribute("action");
  const hazards: Hazards = [attribute("method")?.toLowerCase() === "post" ? "writes" : "may write"];
  if (action !== null) hazards.push(...departure(action, attribute("target")));
  const fields = fieldsOf(form);
  const signature = [action, ...fields.map(({ name, type }) => `${name}:${type}`)].join(" ");
  return withFields({ how, hazards, form: signature }, fields);
}

function fieldsOf(form: HTMLFormElement): Field[] {
  const all = Reflect.get(HTMLFormElement.prototype, "elements", form);
  return [...all].filter((element): element is Field => element.matches(FIELDS));
}

function looseFieldsBeside(button: Element): Field[] {
  for (const around of ancestry(button).slice(1, 1 + MAX_LEVELS)) {
    const fields = [...around.querySelectorAll<Field>(FIELDS)].filter(
      (field) => !field.form && field.type !== "search",
    );
    if (fields.length > 0 || around.matches("li, tr, nav, dialog, [role=dialog], [role=row]"))
      return fields;
  }
  return [];
}

function withFields(traits: Traits, all: Field[]): Traits {
  const shown = all.filter((field) => isVisible(field) && !field.matches(":disabled, [readonly]"));
  if (shown.some(isSecret)) traits.hazards.push("secret fields");
  const radioGroups = new Set<string>();
  const fields = shown.slice(0, MAX_FIELDS).flatMap((field): [number, string][] => {
    if (field.type === "radio" && radioGroups.has(field.name)) return [];
    if (field.type === "radio") radioGroups.add(field.name);
    const value = valueIfEmpty(field, all);
    return value ? [[idOf(field), value]] : [];
  });
  return { ...traits, fields };
}

function valueIfEmpty(field: Field, others: Field[]): string | undefined {
  if (isSecret(field) || field.type === "file") return undefined;
  if (field.type === "checkbox") return field.validity.valueMissing ? "true" : undefined;
  if (field.type === "radio") {
    const isChosen = others.some((other) => other.name === field.name && other.matches(":checked"));
    return isChosen ? undefined : "true";
  }
  if (field.value) return undefined;
  if (field instanceof HTMLSelectElement) return otherOption(field);
  // A made-up text is none of its options.
  return field.matches("[role=combobox]:not([required])") ? undefined : sampleFor(field);
}

function otherOption(select: HTMLSelectElement): string | undefined {
  const option = [...select.options].find((at) => at.value && !at.matches(":checked, :disabled"));
  return option && optionLabel(option);
}

function fieldTraits(field: Field): Traits | null {
  if (isFileInput(field)) return { how: "click", hazards: ["upload"] };
  if (isSecret(field) || field.matches("[type=range], [type=color], [type=radio]:checked"))
    return null;
  const hazards: Hazards = ["may write"];
  if (field.matches("[type=checkbox], [type=radio], [role=combobox][readonly]"))
    return { how: "click", hazards };
  if (field instanceof HTMLSelectElement) {
    const value = otherOption(field);
    return value ? { how: "choose", hazards, value } : null;
  }
  if (field.readOnly) return null;
  const { form } = field;
  const value = field.value ? undefined : sampleFor(field);
  if (!form) return { how: field.type === "textarea" ? "choose" : "enter", hazards, value };
  const hasButton = [...form.querySelectorAll(SUBMITS)].some(isVisible);
  const isFirst = fieldsOf(form).find(isVisible) === field;
  return isFirst && !hasButton ? formTraits(form, "submit") : null;
}
