// What a text field says about the format that it takes.

import { referencedBy } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { accessibleName } from "../tree/names.ts";

export interface FormatHints {
  /** The surest first. */
  texts: string[];
  /** The samples that its `pattern` allows. Empty without a pattern. */
  allowed: string[];
}

const MAX_LENGTH = 200;
const FORMAT_ATTRIBUTE = /format|mask|placeholder/i;

/** Call with the focus in the field, since many masks show only then. */
export function formatHints(id: number, samples: string[]): FormatHints {
  const input = elementOf(id) as HTMLInputElement;
  const declared = [input, input.parentElement ?? input].flatMap(({ attributes }) =>
    [...attributes].filter(({ name }) => FORMAT_ATTRIBUTE.test(name)).map(({ value }) => value),
  );
  const described = referencedBy(input, "aria-describedby").map((note) => note.textContent);
  const next = input.nextElementSibling;
  const note = next?.matches("small, span, p, div") && !next.querySelector("input") ? next : null;
  const texts = [
    ...[input.placeholder, input.value, ...declared],
    ...[accessibleName(input), input.ariaDescription, ...described, input.title, note?.textContent],
  ];
  // The browser runs the pattern, so a slow one holds up this page and not the worker.
  const trial = Object.assign(document.createElement("input"), { pattern: input.pattern });
  const allows = (value: string) => !Object.assign(trial, { value }).validity.patternMismatch;
  const allowed = input.pattern ? samples.filter(allows) : [];
  return {
    texts: texts.flatMap((text) => text?.trim().slice(0, MAX_LENGTH) || []),
    allowed: allowed.length === samples.length ? [] : allowed,
  };
}
