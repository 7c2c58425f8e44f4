// The part of a question that tells of text which goes from one site to another.

import type { Crossing, Question } from "../protocol/prompts.ts";
import { byId, create } from "./dom.ts";
import { quote } from "./quote.ts";

const ASKS: Record<Crossing["way"], [subject: string, verb: string]> = {
  text: ["This", "Enter it on"],
  address: ["A part of this address", "Send it to"],
  file: ["This file, or text in it,", "Upload it to"],
};
const ADVICE =
  "A page can trick an agent into passing on what it has read. If you allow this, you are not asked again when this agent takes text from the first site to the second.";

export function drawCrossings(question: Question): void {
  const crossings = question.crossings ?? [];
  const advice = create("p", { className: "muted" }, ADVICE);
  byId("crossings").replaceChildren(...crossings.flatMap(describe), advice);
  byId("crossings").hidden = crossings.length === 0;
  byId("request").hidden = question.kind === "crossing";
}

function describe({ from, to, way, text, part }: Crossing): HTMLElement[] {
  const [subject, verb] = ASKS[way];
  const site = (origin: string) =>
    create("bdi", { className: "site" }, origin.replace("https://", ""));
  return [
    create("h2", {}, `${subject} came from `, site(from), `. ${verb} `, site(to), "?"),
    create("p", {}, ...quote(text, "value")),
    ...(part ? [create("p", {}, "It contains ", ...quote(part, "element"))] : []),
  ];
}
