// The values that the worker redacts from evidence if the page echoes them. They go no further.

import { cookiesIn } from "../../protocol/secret-words.ts";
import { connectionSignal } from "../lib/connection.ts";
import { allElements } from "../lib/dom.ts";
import { isSecret } from "./secret-fields.ts";

type Pair = [name: string, value: string];

export interface PrivateValues {
  /** Of password, card and code fields. */
  secret: string[];
  /** Hidden inputs, cookies and storage, which also hold harmless things. */
  kept: Pair[];
}

const MAX_VALUES = 300;
const MAX_VALUE_LENGTH = 20_000;

// A page may empty a field at once. This outlives the connection, or the value would go unmasked.
const typed = new Map<Element, string>();

/** Without `everywhere`, it is quick enough to run before each step. */
export function privateValues(everywhere: boolean): PrivateValues {
  addEventListener("input", noteTyped, { capture: true, signal: connectionSignal() });
  const inputs = (everywhere ? allElements() : [...document.getElementsByTagName("input")]).filter(
    (element): element is HTMLInputElement => "value" in element && !!element.value,
  );
  const hidden = inputs.filter(({ type }) => type === "hidden").slice(0, MAX_VALUES);
  const shown = inputs.filter(({ type }) => type !== "hidden");
  const fields = (everywhere ? shown : shown.slice(0, 50)).filter(isSecret);
  const secret = [...typed.values(), ...fields.map(({ value }) => value)];
  typed.clear();
  const kept = hidden.map(({ name, value }): Pair => [name, value]);
  if (everywhere) kept.push(...stored());
  return { secret, kept: kept.map(([name, value]) => [name, value.slice(0, MAX_VALUE_LENGTH)]) };
}

function noteTyped(event: Event): void {
  const [field] = event.composedPath();
  if (field instanceof HTMLInputElement && field.value && isSecret(field))
    typed.set(field, field.value);
}

function stored(): Pair[] {
  const metas = document.querySelectorAll<HTMLMetaElement>(
    "meta[name*=token i], meta[name*=csrf i]",
  );
  const sources: (() => Pair[])[] = [
    () => cookiesIn(document.cookie),
    () => Object.entries(localStorage),
    () => Object.entries(sessionStorage),
    () => [...metas].map(({ name, content }) => [name, content]),
  ];
  return sources.flatMap((read) => {
    try {
      return read().slice(0, MAX_VALUES);
    } catch {
      // Whatever the error, as in a sandboxed document, the page cannot read this store either.
      return [];
    }
  });
}
