// The outline: the lines that the next decision needs. Group what repeats, pick by rank within
// the budget, and count what is left out. The cursor leads on to all of that.

import { counted } from "../../privacy/clip.ts";
import { type Entry, isWithin, type Line, markDuplicateNames } from "../lines.ts";
import { isField } from "../nodes.ts";
import type { View } from "../paging.ts";
import { collapseRepeats } from "./groups.ts";
import { fitsWhole, LinePicker } from "./line-picker.ts";
import { hasModal, isUrgent, pickOutline } from "./ranks.ts";

const FOOTER_TOKENS = 40;

export function outline(lines: Line[], budget: number): View {
  const repeats = collapseRepeats(lines);
  if (!hasModal(lines) && !repeats.size && fitsWhole(lines, budget)) {
    return { entries: urgentFirst(lines) };
  }
  const picker = new LinePicker(budget - FOOTER_TOKENS, repeats);
  pickOutline(picker, lines, budget);
  return pickedView(picker, lines, " Use query, ref or cursor.");
}

/** The picked lines in the order given, a count of the others, and then those. */
export function pickedView(picker: LinePicker, lines: Line[], advice = ""): View {
  const shown = urgentFirst(lines.flatMap((line) => picker.shown.get(line) ?? []));
  const rest = lines.flatMap((line) => picker.remainderOf(line) ?? []);
  // A menu's summary counts its own members.
  const uncounted = rest.filter((line) => !picker.summarized.has(line));
  const first: Entry[] = uncounted.length
    ? [...shown, footer(uncounted, hasModal(lines)) + advice]
    : shown;
  return { entries: [...first, ...markDuplicateNames(rest)], firstPage: first.length };
}

export function urgentFirst(lines: Line[]): Line[] {
  const urgent = (line: Line) => isWithin(line, isUrgent);
  return [...lines.filter(urgent), ...lines.filter((line) => !urgent(line))];
}

function footer(rest: Line[], isBehindModal: boolean): string {
  const counts = [...Map.groupBy(rest, nounOf)]
    .filter(([noun]) => noun)
    .map(([noun, all]) => counted(all.length, noun));
  const lead = isBehindModal ? "Behind the modal or not shown" : "Not shown";
  return `${lead}: ${counts.join(", ") || "images and regions"}.`;
}

function nounOf({ kind, node }: Line): string {
  if (kind === "text") return node.role === "row" ? "row" : "passage";
  if (kind !== "control") return kind === "heading" ? kind : "";
  if (isField(node)) return "field";
  return node.role === "link" || node.role === "row" ? node.role : "button";
}
