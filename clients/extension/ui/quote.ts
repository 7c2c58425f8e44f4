// Shows the words of an agent or a page, whole, so that they cannot pass for ours or hide a part.

import { create } from "./dom.ts";
import { codePoints, INVISIBLE } from "./invisible-characters.ts";
import { pluralize } from "./wording.ts";

const LONG_CHARACTERS = 200;

export function quote(text: string, kind: "element" | "value"): HTMLElement[] {
  if (text === "") return [create("i", {}, kind === "value" ? "nothing" : "without a name")];
  const box = create("bdi", { className: `quoted ${kind}` });
  for (const [index, part] of text.split(INVISIBLE).entries()) {
    box.append(index % 2 ? create("span", { className: "unseen" }, codePoints(part)) : part);
  }
  const lines = text.split("\n").length;
  if (text.length <= LONG_CHARACTERS && lines === 1) return [box];

  // It may scroll, so say how much there is, and let the keyboard in.
  box.classList.add("long");
  box.tabIndex = 0;
  const size = pluralize([...text].length, "character") + (lines > 1 ? ` on ${lines} lines` : "");
  return [create("span", { className: "hint" }, `(${size})`), box];
}
