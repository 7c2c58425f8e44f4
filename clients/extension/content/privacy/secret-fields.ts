// `privacy/` finds the secrets in a document, so that they stay out of trees, screenshots and
// evidence. This file decides which fields hold one.

import {
  isCardNumber,
  isSecretKind,
  kindOfName,
  type WordKind,
} from "../../protocol/secret-words.ts";
import { inputsInRowOf, isTextInput, labelsOf, referencedBy } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";

const SECRET_AUTOCOMPLETE = /one-time-code|cc-(number|csc|exp)/;
const NO_VALUE_TO_HIDE = /^(checkbox|radio|file|button|submit|reset|image|range|color)$/;
const REMEMBERED_FIELDS = 100;
const MAX_CAPTION_LENGTH = 40;

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

// A "show password" toggle changes the field's type, or swaps in another with the same value.
// These outlive the connection, so that a field that was secret once stays secret.
const secretFields = new WeakSet<Element>();
const passwordFields = new WeakSet<Element>();
const seenFields = new WeakSet<Element>();
const lastSecretFields: Field[] = [];
const lastValues = new WeakMap<Element, string>();
let count = 0;

/** Goes up whenever a field becomes known to be secret. */
export function secretFieldCount(): number {
  return count;
}

export function isSecret(element: Element): boolean {
  if (!element.matches("input, textarea, select")) return false;
  const field = element as Field;
  if (secretFields.has(field)) {
    noteValue(field);
    return true;
  }
  if (NO_VALUE_TO_HIDE.test(field.type)) return false;
  const kind = kindOf(field);
  if (kind === "password" || (!isSecretKind(kind) && replacesSecretField(field))) markSecret(field);
  else if (isSecretKind(kind)) remember(field);
  else return kind !== "id" && isCardNumber(field.value);
  return true;
}

/** From now on, it counts as a password field. */
export function markSecret(element: Element): void {
  passwordFields.add(element);
  remember(element);
}

/** For the person to see and release. Null for a password field. */
export function valueToReveal(id: number): string | null {
  const field = elementOf(id) as Field;
  const holdsPassword = (other: Field) => passwordFields.has(other) || kindOf(other) === "password";
  const copies = lastSecretFields.filter((other) => other.value === field.value);
  return [field, ...copies].some(holdsPassword) ? null : field.value;
}

/** With their last values, also if the page has since emptied or removed them. */
export function knownSecretFields(): Map<Element, string> {
  return new Map(
    lastSecretFields.map((field) => [field, field.value || (lastValues.get(field) ?? "")]),
  );
}

function noteValue(field: Field): void {
  if (field.value) lastValues.set(field, field.value);
}

function remember(element: Element): void {
  noteValue(element as Field);
  if (secretFields.has(element)) return;
  secretFields.add(element);
  count++;
  if (lastSecretFields.push(element as Field) > REMEMBERED_FIELDS) lastSecretFields.shift();
}

/** Asked only at first sight, or an agent could test guesses by typing them into another field. */
function replacesSecretField(field: Field): boolean {
  if (seenFields.has(field) || !field.checkVisibility()) return false;
  seenFields.add(field);
  return lastSecretFields.some(
    (other) => other.value !== "" && other.value === field.value && !other.checkVisibility(),
  );
}

function kindOf(field: Field): WordKind | undefined {
  if (field.type === "password") return "password";
  // Searchable lists claim to be a new password, only to keep autofill away.
  if (field.getAttribute("role") === "combobox") return undefined;
  const autocomplete = field.getAttribute("autocomplete")?.toLowerCase() ?? "";
  if (autocomplete.includes("password")) return "password";
  if (!isTextInput(field)) return SECRET_AUTOCOMPLETE.test(autocomplete) ? "code" : undefined;
  const masking = getComputedStyle(field).getPropertyValue("-webkit-text-security");
  if (masking && masking !== "none") return "password";
  if (SECRET_AUTOCOMPLETE.test(autocomplete)) return "code";
  if (autocomplete.includes("postal-code")) return "ordinary";
  if (field instanceof HTMLTextAreaElement) {
    // A longer label asks for prose, as in "Describe it, but leave out your password".
    const kind = kindByWords(field, MAX_CAPTION_LENGTH);
    return kind === "code" || kind === "card" ? undefined : kind;
  }
  if (hasRevealToggle(field)) return "password";
  const kind = kindByWords(field);
  return !isSecretKind(kind) && continuesCode(field) ? "code" : kind;
}

/** Of a row of boxes, often only the first says that it is for a code. */
function continuesCode(field: HTMLInputElement): boolean {
  if (field.maxLength !== 1) return false;
  const [first, second] = inputsInRowOf(field);
  return !!first && first !== field && second?.maxLength === 1 && isSecret(first);
}

/** What a person reads comes first: "Boarding pass" is no secret under the name `pass`. */
function kindByWords(field: HTMLInputElement | HTMLTextAreaElement, longest = 1000) {
  const labels = [...labelsOf(field), ...referencedBy(field, "aria-labelledby")];
  const shown = [
    ...labels.map((label) => wordsOf(label, field)),
    field.getAttribute("aria-label"),
    field.placeholder,
  ].filter(Boolean);
  const kindsOf = (texts: (string | null | undefined)[]) =>
    texts.map((text) => (text && text.length <= longest ? kindOfName(text) : undefined));
  const kinds = kindsOf(shown.length ? shown : [field.title, captionOf(field)]);
  if (!kinds.includes("ordinary")) kinds.push(...kindsOf([field.name, field.id]));
  return (
    kinds.find((kind) => kind === "password") ?? kinds.find(isSecretKind) ?? kinds.find(Boolean)
  );
}

/** The text of a label around a text area includes that area's first value. */
function wordsOf(label: Element, field: Element): string {
  const text = label.textContent;
  return (label.contains(field) ? text.replace(field.textContent, "") : text).trim();
}

/** For a field without a label: a short text just before it, such as a cell or a term. */
function captionOf(field: Element): string {
  for (let at = field, depth = 0; depth < 3 && at.parentElement; at = at.parentElement, depth++) {
    let before = at.previousSibling;
    if (before && !(before instanceof Element) && !before.textContent?.trim())
      before = at.previousElementSibling;
    if (!before) continue;
    const isOther =
      before instanceof Element &&
      (before.matches("a, button, h1, h2, label[for]") ||
        before.childElementCount > 3 ||
        before.querySelector("input, textarea, select, a"));
    const text = isOther ? "" : (before.textContent ?? "").trim();
    return text.length <= MAX_CAPTION_LENGTH ? text : "";
  }
  return "";
}

/** A password that was shown before we first saw the page still has its toggle beside it. */
function hasRevealToggle(field: HTMLInputElement): boolean {
  const toggle = field.nextElementSibling;
  if (!toggle || toggle.querySelector("input:not([type=checkbox])")) return false;
  const words = `${toggle.getAttribute("aria-label") ?? ""} ${toggle.textContent}`;
  if (/\b(hide|show) password|^\s*hide\s*$/i.test(words)) return true;
  // In any language: a button without text, whose name speaks of a password.
  const isIcon = toggle.matches("button[type=button]") && !toggle.textContent.trim();
  return isIcon && kindOfName(words) === "password";
}
