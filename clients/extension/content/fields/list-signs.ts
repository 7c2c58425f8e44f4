// Whether a control without the role of a list may open one. Only a click could tell for sure, and
// a click on the wrong button ships an order.

import {
  ancestry,
  contains,
  isLink,
  isTextInput,
  isVisible,
  labelsOf,
  referencedBy,
} from "../lib/dom.ts";

const LIST = "[role=listbox], [role=menu], [role=tree], [role=option], [role^=menuitem], select";
const BUTTON = "button, a[href], [role=button], [role=link], input, summary";
const LIST_CLASS =
  /(select(?!ed|ion|able|-none|-all|-text)|drop-?down|combo|picker|chooser|autocomplete|typeahead)/i;
const ARROW =
  "[class*=caret i], [class*=chevron-down i], [class*=arrow-down i], [class*=angle-down i]";
const ROWS = "li, a, button, label";
const MAX_WRAPPERS = 2;

export function mayOpenList(control: Element): boolean {
  if (control.matches("[aria-expanded], [popovertarget], [data-toggle=dropdown], summary"))
    return true;
  if (referencedBy(control, "aria-controls", "aria-owns").some(holdsList)) return true;
  if (leadsAway(control) || control instanceof HTMLTextAreaElement) return false;
  if (isTextInput(control)) {
    if (control.matches("[readonly], [list], [aria-autocomplete]")) return true;
  } else if (labelsOf(control).length || hasArrow(control)) return true;
  if (holdsList(control)) return true;
  // Beside a button, a few hidden blocks are as likely to be its confirmation.
  const rows = control.matches(BUTTON) ? ROWS : `${ROWS}, div`;
  const isList = (element: Element | null) =>
    !!element && isClosed(element) && hasRows(element, rows);
  for (const box of ancestry(control).slice(0, MAX_WRAPPERS + 1)) {
    // In a split button, the list belongs to the other half.
    if (box !== control && (box.matches("body, main, form") || holdsAnother(box, control))) break;
    if (LIST_CLASS.test(box.getAttribute("class") ?? "") || [...box.children].some(isList))
      return true;
  }
  return isList(control.nextElementSibling);
}

function leadsAway(control: Element): boolean {
  if (isLink(control)) return !/^(#|javascript:|$)/.test(control.getAttribute("href") ?? "");
  const { form, type } = control as HTMLButtonElement;
  return !!form && /^(submit|image|reset)$/.test(type);
}

function hasArrow(control: Element): boolean {
  return /[▾▼▽▿⌄˅⏷]\s*$/.test(control.textContent) || !!control.querySelector(ARROW);
}

function holdsList(element: Element): boolean {
  return element.matches(LIST) || !!element.querySelector(LIST);
}

function holdsAnother(box: Element, control: Element): boolean {
  const others = `${BUTTON}, select, [role=combobox], [aria-haspopup], [aria-expanded], [tabindex="0"]`;
  return [...box.querySelectorAll(others)].some(
    (other) => !contains(control, other) && !contains(other, control) && other.checkVisibility(),
  );
}

function isClosed(element: Element): boolean {
  return !isVisible(element) || element.getBoundingClientRect().height < 2;
}

function hasRows(element: Element, selector: string): boolean {
  const [first, ...others] = element.children;
  if (holdsList(element)) return true;
  if (!others.length) return !!first && hasRows(first, selector);
  return others.every((row) => row.matches(selector) && row.localName === first?.localName);
}
