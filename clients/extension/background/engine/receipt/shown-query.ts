// Many apps name a request's action in its query. The receipt keeps the parameters that can be such
// a name: words and small numbers. Any other may be a token, and is left out.

import { maskFlowSecrets } from "../../privacy/flow-secret-mask.ts";
import { redactUrl } from "../../privacy/redact.ts";
import { shownText } from "./shown-text.ts";

export const LEFT_OUT = "…";
const NAME = /^[\p{L}_$][\p{L}\d_.[\]-]{0,39}$/u;
const VALUE = /^([\p{L}\p{M}_./:\\-]{0,50}|\d\d?)$/u;
const MAX_SEARCHED = 100;
const MAX_SHOWN = 8;

export function shownQuery(parameters: [name: string, value: string][]): string | undefined {
  const shown = parameters
    .slice(0, MAX_SEARCHED)
    .filter(([name, value]) => NAME.test(name) && VALUE.test(value))
    .map(([name, value]) => (value ? `${name}=${value}` : name))
    .filter((pair) => maskFlowSecrets(redactUrl(`/?${pair}`)) === `/?${pair}`)
    .slice(0, MAX_SHOWN);
  if (shown.length < parameters.length) shown.push(LEFT_OUT);
  return shown.length ? `?${shown.join("&")}` : undefined;
}

/** What a kind says of a request, without what its shown query says already. */
export function shownOperation(operation: string, query = ""): string | undefined {
  const known = query.slice(1).split("&");
  const pairs = operation.split(", ").filter((pair) => !known.includes(pair));
  return shownText(pairs.join(", ")) || undefined;
}

/** Two reports of one request may leave out different parameters. */
export function mayBeSameQuery(one = "", other = ""): boolean {
  const [first, second] = [new URLSearchParams(one), new URLSearchParams(other)];
  return [...first].every(([name, value]) => !second.has(name) || second.has(name, value));
}
