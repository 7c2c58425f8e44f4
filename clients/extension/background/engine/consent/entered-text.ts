// The text that a step would give to a site.

import type { Agent, Step } from "../../../protocol/generated.ts";
import { findFile } from "../../files/store.ts";
import { argumentTexts } from "../../privacy/tool-arguments.ts";
import { fieldsOf, type Locator, locatorKey } from "../targets/targets.ts";

export interface Entered {
  text: string;
  /** For an address, which may be a link that a page showed. */
  isAddress?: true;
  /** For a file: its name, and the sites that it was downloaded from. */
  file?: { name: string; origins: string[] };
}

const MAX_FILE_BYTES = 100_000;
// As long as the part of a code that one of several boxes takes.
const MAX_PIECE_LENGTH = 4;

/** What the step types into the element of this locator. A flow's secret is not the agent's. */
export function typedText(step: Step, locator: Locator): string {
  if (step.fields) {
    const own = fieldsOf(step).filter(([at]) => locatorKey(at) === locatorKey(locator));
    return own.flatMap(([, values]) => values).join("\n");
  }
  if (step.arguments) return argumentTexts(step).join("\n");
  if (step.action === "press") return characterOf(step);
  const types = /^(fill|type|select)$/.test(step.action) && step.secretOrigin === undefined;
  return types ? (step.value ?? step.values?.join("\n") ?? "") : "";
}

/** The keys and short values that follow directly, and may spell a text together with this one. */
export function piecesAfter([step, ...later]: Step[], locator: Locator): string[] {
  const fields = step ? fieldsOf(step) : [];
  const next = fields.findIndex(([at]) => locatorKey(at) === locatorKey(locator)) + 1;
  const valuesOf = (some: typeof fields) => some.map(([, values]) => values.join(""));
  const pieces = [
    ...valuesOf(fields.slice(next)),
    ...later.flatMap((one) => (one.fields ? valuesOf(fieldsOf(one)) : typedText(one, one))),
  ];
  const end = pieces.findIndex((piece) => !piece || piece.length > MAX_PIECE_LENGTH);
  return end < 0 ? pieces : pieces.slice(0, end);
}

/** Of a file, only the start is looked at, and only as plain text. */
export function uploadedText(agent: Agent, { files = [] }: Step): Promise<Entered[]> {
  return Promise.all(
    files.map(async ({ id }) => {
      const { file, origins } = await findFile(agent, id);
      const start = await file.slice(0, MAX_FILE_BYTES).text();
      const text = `${file.name}\n${start.includes("\0") ? "" : start}`;
      return { text, file: { name: file.name, origins } };
    }),
  );
}

function characterOf({ key = "", repeat = 1 }: Step): string {
  const name = key.replace(/^shift\+/i, "").replace(/^space$/i, " ");
  return [...name].length === 1 ? name.repeat(repeat) : "";
}
