// The arguments of a `call_tool` step, as text that is entered on a site.

import { findSecrets } from "../../protocol/find-secrets.ts";
import type { Step } from "../../protocol/generated.ts";
import { isObject } from "../../protocol/json.ts";
import { isCardNumber, namesCredential } from "../../protocol/secret-words.ts";

/** `name` is of the argument, or of the member inside it, that holds the value. */
interface Leaf {
  name: string;
  text: string;
}

const HIDDEN = "••••••••";

/** The values, and then the names, in which text can be carried just as well. */
export function argumentTexts({ arguments: given }: Step): string[] {
  return [...leavesOf(given).map(({ text }) => text), ...namesIn(given)];
}

export function holdsSecret({ arguments: given }: Step): boolean {
  return leavesOf(given).some((leaf) => isSecret(leaf) || findSecrets(leaf.text).length > 0);
}

/** For the person. Empty if there are none. */
export function shownArguments({ arguments: given = {} }: Step): string {
  const hide = (name: string, value: unknown) =>
    !isObject(value) && leavesOf(value, name).some(isSecret) ? HIDDEN : value;
  return Object.keys(given).length ? JSON.stringify(given, hide) : "";
}

function isSecret({ name, text }: Leaf): boolean {
  return !!text && (namesCredential(name) || isCardNumber(text));
}

function leavesOf(value: unknown, name = ""): Leaf[] {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, name));
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => leavesOf(item, key));
  return typeof value === "string" || typeof value === "number"
    ? [{ name, text: String(value) }]
    : [];
}

function namesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(namesIn);
  return isObject(value) ? [...Object.keys(value), ...Object.values(value).flatMap(namesIn)] : [];
}
