// The page's text fields, by which the worker tells what in a request was typed, and what is secret.

import { allElements, isEditable, isTextInput, labelsOf, plainText } from "../lib/dom.ts";
import { enteredSecrets } from "../privacy/entered-secrets.ts";
import { isSecret } from "../privacy/secret-fields.ts";

export interface TextField {
  names: string[];
  value: string;
  isSecret: boolean;
}

const MAX_FIELDS = 300;
const MAX_NAME_LENGTH = 100;
const MAX_SECRET_LENGTH = 10_000;
const MAX_TOTAL_LENGTH = 500_000;

/** The values go no further than the worker. */
export function textFields(): TextField[] {
  let room = MAX_TOTAL_LENGTH;
  const fields = allElements()
    .filter(takesText)
    .slice(0, MAX_FIELDS)
    .map((element) => {
      const whole = isTextInput(element) ? element.value : element.innerText;
      const value = whole.slice(0, Math.max(room, 1000));
      room -= value.length;
      const names = [
        ...["name", "id", "aria-label"].map((name) => element.getAttribute(name) ?? ""),
        ...labelsOf(element).map(plainText),
      ].filter((name) => name && name.length <= MAX_NAME_LENGTH);
      return { names, value, isSecret: isSecret(element) };
    });
  const secrets = enteredSecrets().map((value) => ({
    names: [],
    value: value.slice(0, MAX_SECRET_LENGTH),
    isSecret: true,
  }));
  return [...fields, ...secrets];
}

/** An editor may keep its text in a hidden text area. A hidden input without a label is the page's own. */
function takesText(element: Element): element is HTMLElement {
  if (!isTextInput(element)) return isEditable(element) && !isEditable(element.parentElement);
  if (element instanceof HTMLTextAreaElement || element.type === "password") return true;
  return !element.readOnly && (element.checkVisibility() || labelsOf(element).length > 0);
}
