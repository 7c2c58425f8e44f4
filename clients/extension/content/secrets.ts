// Which fields hold something that must never leave the browser.

import { isCardNumber, namesSecret } from "../protocol/secret-words.ts";
import { isTextInput, labelsOf, lineage } from "./dom.ts";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/;
const NO_VALUE_TO_HIDE = /^(checkbox|radio|file|button|submit|reset|image|range|color)$/;
const REMEMBERED_FIELDS = 100;

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

// A "show password" toggle changes the field's type, or swaps in another with the same value.
const secretFields = new WeakSet<Element>();
const seenFields = new WeakSet<Element>();
const lastSecretFields: Field[] = [];

export function isSecret(element: Element): boolean {
  if (!element.matches("input, textarea, select")) return false;
  const field = element as Field;
  if (secretFields.has(field)) return true;
  if (NO_VALUE_TO_HIDE.test(field.type)) return false;
  if (!looksSecret(field) && !tookOverSecret(field)) return isCardNumber(field.value);
  markSecret(field);
  return true;
}

export function markSecret(element: Element): void {
  if (secretFields.has(element)) return;
  secretFields.add(element);
  if (lastSecretFields.push(element as Field) > REMEMBERED_FIELDS) lastSecretFields.shift();
}

/** Asked only at first sight, or an agent could test guesses by typing them into another field. */
function tookOverSecret(field: Field): boolean {
  if (seenFields.has(field) || !field.checkVisibility()) return false;
  seenFields.add(field);
  return lastSecretFields.some(
    (other) => other.value !== "" && other.value === field.value && !other.checkVisibility(),
  );
}

function looksSecret(field: Field): boolean {
  if (field.type === "password") return true;
  // Searchable lists claim to be a new password, only to keep autofill away.
  if (field.getAttribute("role") === "combobox") return false;
  const autocomplete = field.getAttribute("autocomplete")?.toLowerCase() ?? "";
  if (SECRET_AUTOCOMPLETE.test(autocomplete)) return true;
  if (!isTextInput(field)) return false;
  const masking = getComputedStyle(field).getPropertyValue("-webkit-text-security");
  if (masking && masking !== "none") return true;
  if (field instanceof HTMLTextAreaElement) return false;
  return namesSecret(wordsAbout(field)) || hasRevealToggle(field) || continuesCode(field);
}

/** Of a row of boxes, often only the first says that it is for a code. */
function continuesCode(field: HTMLInputElement): boolean {
  if (field.maxLength !== 1) return false;
  const row = lineage(field)
    .slice(1, 5)
    .find((at) => at.querySelectorAll("input").length > 1);
  const [first, second] = [...(row?.querySelectorAll("input") ?? [])].filter(isTextInput);
  return !!first && first !== field && second?.maxLength === 1 && isSecret(first);
}

function wordsAbout(field: HTMLInputElement): string {
  const root = field.getRootNode() as Document | ShadowRoot;
  const labelIds = field.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labels = [...labelsOf(field), ...labelIds.map((id) => root.getElementById?.(id))];
  return [
    ...["name", "id", "aria-label", "placeholder"].map((name) => field.getAttribute(name)),
    ...labels.map((label) => label?.textContent),
  ].join(" , ");
}

/** A password that was shown before we first saw the page still has its toggle beside it. */
function hasRevealToggle(field: HTMLInputElement): boolean {
  const toggle = field.nextElementSibling;
  if (!toggle || toggle.querySelector("input:not([type=checkbox])")) return false;
  const words = `${toggle.getAttribute("aria-label") ?? ""} ${toggle.textContent}`;
  return /\b(hide|show) password|^\s*hide\s*$/i.test(words);
}
