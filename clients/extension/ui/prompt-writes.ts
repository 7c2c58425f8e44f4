// Shows the requests that a page is about to send, each with the choice to always allow its kind.

import type { Choice, Question, Sentence } from "../protocol/prompts.ts";
import type { ShownField, ShownWrite, WriteKind } from "../protocol/writes.ts";
import { byId, create } from "./dom.ts";
import { ANY_IN_PATH, freeParameters, hasVariablePath } from "./kind-wording.ts";
import { quote } from "./quote.ts";
import { pluralize } from "./wording.ts";

const FIELDS_IN_VIEW = 12;
const MAX_CONTROL_LENGTH = 30;

export function drawWrites(question: Question): void {
  const writes = question.kind === "send" ? question.writes : [];
  const control = question.kind === "send" ? controlOf(question.steps) : undefined;
  const offered = new Set<string>();
  const cards = writes.map((write, index) => {
    const card = writeCard(write, question.origin, control);
    const { kind } = write;
    if (!kind) card.append(hint("Its kind is unknown, so it cannot be always allowed."));
    else if (offered.has(kind.id)) card.append(hint("It is of the same kind as one above."));
    else card.append(kindOption(kind, index));
    if (kind) offered.add(kind.id);
    return card;
  });
  byId("writes").replaceChildren(...cards);
  byId("writes").hidden = cards.length === 0;
}

export function chosenKinds(): Choice {
  const boxes = byId("writes").querySelectorAll<HTMLInputElement>("input:checked");
  return { choice: "allowKinds", kindIds: [...boxes].map(({ value }) => value) };
}

/** The name of what the step pressed, if it is short. The step itself is shown whole. */
function controlOf(steps: Sentence[]): string | undefined {
  const name = steps.length === 1 && steps[0]?.find(({ quotes }) => quotes === "element")?.text;
  return name && name.length <= MAX_CONTROL_LENGTH ? name : undefined;
}

function writeCard(write: ShownWrite, site: string, control?: string): HTMLElement {
  const { method, origin, path, fields, minorFields = [], isCut } = write;
  const host = origin.replace(/^https:\/\//, "");
  const heading = create("h2", {}, ...(control ? quote(control, "element") : []), " → ", host);
  const address = create("p", { className: "address" }, create("b", {}, method), " ");
  address.append(...quote(path, "element"));
  const card = create("section", { className: "card write" }, heading, address);
  if (origin !== site) card.append(warning("This goes to a different site from the page’s own."));
  const rest = fields.slice(FIELDS_IN_VIEW);
  if (fields.length > 0) card.append(fieldList(fields.slice(0, FIELDS_IN_VIEW)));
  if (rest.length > 0) card.append(folded(pluralize(rest.length, "more field"), rest, "warning"));
  if (minorFields.length > 0) {
    const summary = pluralize(minorFields.length, "empty or technical field");
    card.append(folded(summary, minorFields, "hint"));
  }
  if (isCut) card.append(warning("Part of it cannot be shown, such as a file."));
  return card;
}

function fieldList(fields: ShownField[]): HTMLElement {
  const rows = fields.flatMap(([name, value]) => [
    create("dt", {}, ...(name ? quote(name, "element") : [create("i", {}, "content")])),
    create("dd", {}, ...quote(value, "value")),
  ]);
  return create("dl", { className: "fields" }, ...rows);
}

function folded(summary: string, fields: ShownField[], className: string): HTMLElement {
  return create("details", {}, create("summary", { className }, summary), fieldList(fields));
}

function kindOption(kind: WriteKind, index: number): HTMLElement {
  const { id, address, operation } = kind;
  const box = create("input", { type: "checkbox", id: `kind-${index}`, value: id });
  const label = create("label", { htmlFor: box.id }, "Always allow this kind on this site");
  const isVariable = hasVariablePath(kind);
  const covers = hint(isVariable ? "Any address like " : "The same address");
  if (isVariable) covers.append(...quote(address.replace(/^\w+:\/\/[^/]*/, ""), "element"));
  if (operation) covers.append(" and ", ...quote(operation, "element"));
  for (const [words, names] of freeParameters(kind))
    covers.append(`, with ${words} `, ...quote(names, "element"));
  if (isVariable) covers.append(`. The ${ANY_IN_PATH}.`);
  covers.id = `${box.id}-covers`;
  box.setAttribute("aria-describedby", covers.id);
  return create("div", { className: "option" }, box, label, covers);
}

function hint(text: string): HTMLElement {
  return create("p", { className: "hint" }, text);
}

function warning(text: string): HTMLElement {
  return create("p", { className: "warning" }, text);
}
