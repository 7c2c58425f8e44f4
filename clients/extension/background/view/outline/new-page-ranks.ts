// What matters most on a page that an agent has just come to, in order.

import type { Line } from "../lines.ts";
import { hasState, isField } from "../nodes.ts";
import { type Content, faceOf, hasCaption, isTextField } from "./content.ts";
import type { LinePicker } from "./line-picker.ts";
import { isLinks } from "./main-box.ts";
import { inView } from "./ranks.ts";
import type { Knowledge } from "./site-frame.ts";

const FIRST_ROWS = 4;
const FIRST_PASSAGES = 3;

/** `lines` are those of `all` that may be shown and are in no menu. */
export function pickContent(
  picker: LinePicker,
  all: Line[],
  lines: Line[],
  content: Content,
  budget: number,
  known: Knowledge,
  takeMenus: () => void,
): void {
  const take = (some: (Line | Line[])[], share: number) => picker.take(some, share * budget);
  const isListed = new Set(lines);
  const listed = (some: Line[]) => some.filter((line) => isListed.has(line));
  const [fields, passages] = [listed(content.fields), listed(content.passages)];
  const rows = content.rows.map((row) => listed(faceOf(row)));
  const inRows = new Set(content.rows.flat());
  const main = listed(content.main);
  const lead = main.find((line) => inRows.has(line) || line === fields[0] || line === passages[0]);
  const loose = main.filter((line) => line === lead || !inRows.has(line));
  const anywhere = byDistance(loose, lead ?? content.title).filter(
    (line) => !inRows.has(line) && !line.node.unseen && !isPartOfLine(line),
  );
  const header = new Set(headerOf(all, content, lead));
  const nearby = anywhere.filter((line) => !header.has(line));
  const others = anywhere.filter((line) => !header.has(line) || hasCaption(line));
  const isWords = ({ kind }: Line) => kind === "text" || kind === "heading";
  const commands = nearby.filter(
    (line) =>
      line.kind === "control" &&
      !isField(line.node) &&
      hasCaption(line) &&
      !/collapsed|disabled/.test(`${line.node.states}`),
  );
  const isNeeded = (line: Line) =>
    isTextField(line) || hasState(line.node, "required") || hasState(line.node, "invalid");
  const isNews = (line: Line) => isWords(line) && !inRows.has(line) && !known.isOld(line);
  // A message stands ahead of the content, also outside the `main` landmark.
  const opening = lines
    .slice(0, lead ? lines.indexOf(lead) : 0)
    .filter((line) => isNews(line) && !isLinks(line));
  const firstRow = content.rows.find((row) =>
    row.some(({ node }) => node.role !== "link" && node.control),
  );

  take(listed(content.buttons), 0.2);
  take(fields.filter(isNeeded), rows.length ? 0.3 : 0.6);
  if (known.hasRead) return;
  take(opening.filter(inView).reverse(), 0.2);
  take(passages.slice(0, 1), 0.25);
  take(rows.slice(0, FIRST_ROWS), 0.45);
  takeMenus();
  take(
    lines.filter(({ node }) => node.role === "frame" && node.inView),
    0.1,
  );
  take(
    commands.filter(({ node }) => node.role === "button"),
    0.15,
  );
  take(fields, rows.length ? 0.1 : 0.4);
  take(commands.filter(inView), 0.15);
  take(nearby.filter(isNews).filter(inView), rows.length ? 0.1 : 0.3);
  take(
    listed(firstRow ?? []).filter((line) => inView(line) && line.node.role !== "link"),
    0.15,
  );
  take(rows, 1);
  take(passages.slice(0, FIRST_PASSAGES), 0.4);
  take(nearby.filter(isWords).filter(inView), 0.3);
  take(commands, lead ? 0.2 : 1);
  take(
    others.filter(
      (line) => line.kind === "control" && inView(line) && !hasState(line.node, "disabled"),
    ),
    0.15,
  );
}

/** A link in a sentence, or the button in an item of its name, is shown by that. */
function isPartOfLine({ node, parent }: Line): boolean {
  return !!parent && (node.role === "link" || parent.node.name === node.name);
}

/** What stands above the last menu before the content belongs to the site. */
function headerOf(all: Line[], { title }: Content, lead: Line | undefined): Line[] {
  const start = all.findIndex((line) => line === title || line === lead);
  const above = all.slice(0, Math.max(start, 0));
  return above.slice(0, above.findLastIndex(({ node }) => node.role === "navigation") + 1);
}

/** The actions that belong to a list or a form stand close to its start. */
function byDistance(lines: Line[], lead: Line | undefined): Line[] {
  const from = lead ? Math.max(0, lines.indexOf(lead)) : 0;
  const [before, after] = [lines.slice(0, from).reverse(), lines.slice(from)];
  const length = Math.max(before.length, after.length);
  return Array.from({ length }, (_, at) => [after[at] ?? [], before[at] ?? []].flat()).flat();
}
