// What the markup says that a control would do, and which empty fields it may send. No word of the
// page is judged.

import type { PageAction } from "../../protocol/generated.ts";
import { boxAround } from "../fields/combobox.ts";
import { contains, isFileInput, isLink, isVisible } from "../lib/dom.ts";
import { elementOf, findElement } from "../lib/element-ids.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { fillsViewport } from "../visibility/rects.ts";
import {
  DIALOGS,
  fieldsBeside,
  fieldsIn,
  hasComplaint,
  hasSubmitButton,
  isList,
  isOnShow,
  NATIVE_FIELDS,
  nextValue,
  otherOption,
  ROWS,
  type Sample,
  SUBMITS,
  samplesOf,
  TOGGLES,
} from "./sample-fields.ts";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
type Hazards = NonNullable<PageAction["hazards"]>;

export interface Traits {
  how: PageAction["how"];
  hazards: Hazards;
  value?: string;
  /** The same for forms that differ only in their ids and values. */
  form?: string;
  fields?: Sample[];
  /** The page complains about one of its fields. */
  refused?: boolean;
  /** It lies in a form or a dialog. */
  enclosed?: boolean;
  /** A click cannot reach it as the page is now. */
  inert?: boolean;
}

const SENDS_NO_FIELDS =
  "summary, a[href]:not([href='#'], [href^=javascript]), tr, [role=row], [role=tab], [role^=menuitem], [role=option], [role=checkbox], [role=radio], [role=switch], [aria-haspopup], [aria-expanded]";

/** Null for a control that is no action of its own, such as a form's text field. */
export function traitsOf(ids: number[]): (Traits | null)[] {
  return ids.map((id) => {
    const element = findElement(id);
    const traits = element && traitsOfElement(element);
    if (!traits) return null;
    const enclosed = !!element.closest(`form, ${DIALOGS}`);
    return { ...traits, enclosed, inert: isInert(element) };
  });
}

function traitsOfElement(element: Element): Traits | null {
  if (element.matches(NATIVE_FIELDS)) return fieldTraits(element as Field);
  if (isList(element)) return { how: "choose", hazards: ["may write"] };
  return isLink(element) && leadsAway(element) ? linkTraits(element) : buttonTraits(element);
}

function isInert(element: Element): boolean {
  const { pointerEvents, visibility } = getComputedStyle(element);
  const { left, right, width, height } = element.getBoundingClientRect();
  const isAside = right <= 0 || left >= innerWidth;
  return pointerEvents === "none" || visibility !== "visible" || isAside || width * height <= 1;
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
  const isField = (button as HTMLElement).isContentEditable || button.role === "spinbutton";
  const isBackdrop = fillsViewport(button.getBoundingClientRect());
  if (isField || isBackdrop || button.matches("[type=reset]")) return null;
  const traits: Traits = { how: "click", hazards: ["may write"] };
  // The box that a library draws around a field only hands the focus on.
  const [inner] = button.matches(`${ROWS}, button, a`)
    ? []
    : fieldsIn(button).filter((at) => at.localName !== "button");
  if (inner && !inner.matches(TOGGLES) && contains(boxAround(inner), button)) return null;
  // An icon in a form or a dialog clears a field, steps it, or closes something.
  const isEnclosed = !!button.closest(`form, ${DIALOGS}`);
  const isIcon = (isEnclosed || !button.matches("button")) && !/\p{L}/u.test(labelOf(button));
  if (isIcon || (form && hasSubmitButton(form)) || button.matches(SENDS_NO_FIELDS)) return traits;
  const filled = withFields(traits, fieldsBeside(button));
  if (isEnclosed) return filled;
  filled.fields = filled.fields?.filter(({ spare }) => !spare);
  // What follows it is more likely a filter beside it than a form under it.
  for (const field of filled.fields ?? []) {
    const order = button.compareDocumentPosition(elementOf(field.id));
    if (order & Node.DOCUMENT_POSITION_FOLLOWING) field.spare = true;
  }
  return filled;
}

function labelOf(button: Element): string {
  return button instanceof HTMLInputElement ? button.value : button.textContent;
}

function formTraits(form: HTMLFormElement, how: Traits["how"], button?: Element): Traits {
  // A field with such a name would hide the form's own property.
  const attribute = (name: string) =>
    button?.getAttribute(`form${name}`) ?? form.getAttribute(name);
  const action = attribute("action");
  const hazards: Hazards = [attribute("method")?.toLowerCase() === "post" ? "writes" : "may write"];
  if (action !== null) hazards.push(...departure(action, attribute("target")));
  const fields = fieldsIn(form);
  // A form may add fields as it is filled in.
  const signature = [action, fields[0]?.getAttribute("name"), fields[0]?.getAttribute("type")];
  return withFields({ how, hazards, form: signature.join(" ") }, fields);
}

function withFields(traits: Traits, all: Element[]): Traits {
  const shown = all.filter((field) => isOnShow(field));
  if (shown.some((field) => isSecret(field) && !field.matches(":disabled, [readonly]")))
    traits.hazards.push("secret fields");
  return { ...traits, fields: samplesOf(all), refused: shown.some(hasComplaint) };
}

function fieldTraits(field: Field): Traits | null {
  if (isFileInput(field)) return { how: "click", hazards: ["upload"] };
  if (isSecret(field) || field.matches("[type=range], [type=color], [type=radio]:checked"))
    return null;
  const hazards: Hazards = ["may write"];
  if (field.matches("[type=checkbox], [type=radio]")) return { how: "click", hazards };
  if (field instanceof HTMLSelectElement) {
    const value = otherOption(field);
    return value ? { how: "choose", hazards, value } : null;
  }
  const { form } = field;
  if (form && !field.readOnly && !hasSubmitButton(form) && fieldsIn(form).find(isVisible) === field)
    return formTraits(form, "submit");
  if (isList(field) || (field.readOnly && !form)) return { how: "choose", hazards };
  if (form || field.readOnly) return null;
  return { how: field.type === "textarea" ? "choose" : "enter", hazards, value: nextValue(field) };
}
