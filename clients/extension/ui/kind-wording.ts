// What may differ within a kind of request, in the same words for the prompt and for Settings.

import type { WriteKind } from "../protocol/writes.ts";

export const ANY_IN_PATH = "* stands for any number or id, so other records too";

/** Each phrase ends with the names of parameters, which came from a page. */
export function freeParameters({
  typed,
  variable = [],
}: WriteKind): [words: string, names: string][] {
  const phrases: [string, string][] = [
    ["any text in", typed.join(", ")],
    ["any id, number or date in", variable.join(", ")],
  ];
  return phrases.filter(([, names]) => names);
}

export function hasVariablePath(kind: WriteKind): boolean {
  return kind.hasVariablePath ?? kind.address.includes("*");
}
