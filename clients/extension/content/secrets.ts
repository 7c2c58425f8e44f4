// Which fields hold something that must never leave the browser.

import { isTextInput, labelsOf } from "./dom.ts";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/;
const SECRET_WORDS = new RegExp(
  "pass(word|wd|code|phrase|wort)|contraseña|mot de passe|密码|密碼|パスワード|验证码|" +
    "\\b(pass|pwd?|pin|t?otp|2fa|mfa|cvv2?|cvc2?|csc|ccnum)\\b|" +
    "\\b(card|cc) ?(number|num|no)\\b|credit ?card|one ?time|" +
    "(security|verification|auth|authentication|authenticator|recovery|backup|sms|digit) ?code",
);
const REMEMBERED_VALUES = 100;
const SHORTEST_TELLING_VALUE = 4;

// A "show password" toggle changes the field's type, or swaps in another with the same value.
const secretFields = new WeakSet<Element>();
const secretValues = new Set<string>();

export function isSecret(element: Element): boolean {
  const isField = isTextInput(element) || element instanceof HTMLSelectElement;
  if (!isField) return false;
  if (!secretFields.has(element) && !looksSecret(element)) {
    return secretValues.has(element.value) || isCardNumber(element.value);
  }
  markSecret(element);
  if (element.value.length >= SHORTEST_TELLING_VALUE) secretValues.add(element.value);
  if (secretValues.size > REMEMBERED_VALUES) secretValues.delete([...secretValues][0] ?? "");
  return true;
}

export function markSecret(element: Element): void {
  secretFields.add(element);
}

function looksSecret(field: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement): boolean {
  if (field.type === "password") return true;
  if (SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete")?.toLowerCase() ?? ""))
    return true;
  if (field instanceof HTMLSelectElement) return false;
  const masking = getComputedStyle(field).getPropertyValue("-webkit-text-security");
  if (masking && masking !== "none") return true;
  if (field instanceof HTMLTextAreaElement) return false;
  return SECRET_WORDS.test(wordsAbout(field)) || hasRevealToggle(field);
}

function wordsAbout(field: HTMLInputElement): string {
  const root = field.getRootNode() as Document | ShadowRoot;
  const labelIds = field.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labels = [...labelsOf(field), ...labelIds.map((id) => root.getElementById?.(id))];
  return [
    ...["name", "id", "aria-label", "placeholder"].map((name) => field.getAttribute(name)),
    ...labels.map((label) => label?.textContent),
  ]
    .join(" , ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]/g, " ")
    .toLowerCase();
}

/** A password that was shown before we first saw the page still has its toggle beside it. */
function hasRevealToggle(field: HTMLInputElement): boolean {
  const toggle = field.nextElementSibling;
  if (!toggle || toggle.querySelector("input:not([type=checkbox])")) return false;
  const words = `${toggle.getAttribute("aria-label") ?? ""} ${toggle.textContent}`;
  return /\b(hide|show) password|^\s*hide\s*$/i.test(words);
}

function isCardNumber(value: string): boolean {
  if (!/^[2-6]\d{3}([ -]?\d){10,15}$/.test(value)) return false;
  const digits = [...value.replace(/\D/g, "")].reverse().map(Number);
  const luhn = digits.map((digit, place) => (place % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit));
  return luhn.reduce((sum, digit) => sum + digit) % 10 === 0;
}
