// Says beside the buttons what Allow would send, since a part of it may be scrolled out of view.

import type { Question } from "../protocol/prompts.ts";
import { byId, create } from "./dom.ts";
import { pluralize } from "./wording.ts";

const more = create("b", {}, "Scroll down for the rest.");

addEventListener("scroll", showIfMore);
addEventListener("resize", showIfMore);
new ResizeObserver(showIfMore).observe(document.body);

export function drawSummary(question: Question): void {
  const summary = byId("summary");
  summary.replaceChildren();
  summary.hidden = question.kind !== "send";
  if (question.kind !== "send") return;
  const { writes, origin } = question;
  const fields = writes.flatMap(({ fields, minorFields = [] }) => [...fields, ...minorFields]);
  const elsewhere = writes.filter((write) => write.origin !== origin).length;
  const sentences = [
    `Allow sends ${pluralize(writes.length, "request")} with ${pluralize(fields.length, "field")}.`,
    elsewhere > 0 && `${elsewhere} ${elsewhere > 1 ? "go" : "goes"} to a different site.`,
    writes.some(({ isCut }) => isCut) && "A part cannot be shown.",
    question.confirmsStep && "All else that the step sets off is sent too.",
  ];
  summary.append(sentences.filter(Boolean).join(" "), " ", more);
}

/** It keeps its room when hidden, so that no button moves under the pointer. */
function showIfMore(): void {
  const end = byId("writes").getBoundingClientRect().bottom;
  more.style.visibility = end > byId("answer").getBoundingClientRect().top ? "" : "hidden";
}
