// What matters most on a page that an agent has just come to, in order.

import { isWithin, type Line } from "../lines.ts";
import { closest, hasState, isField } from "../nodes.ts";
import { type Content, faceOf, hasCaption, isTextField } from "./content.ts";
import type { LinePicker } from "./line-picker.ts";
import { isLinks } from "./main-box.ts";
import { inView } from "./ranks.ts";
import type { Knowledge } from "./site-frame.ts";

const FIRST_ROWS = 4;
// More than a view of a new page has room for.
const MAX_CONTROLS = 200;
const FIRST_PASSAGES = 3;
// Content as short as this is shown whole, since a second call costs more than the rest of it.
const SHORT_CONTENT = { lines: 40, tokens: 220 };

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
  const [fields, passages] = [
    listed(content.fields),
    fromTheStart(listed(content.passages), lines),
  ];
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

  const wholes = wholesIn(main);
  const search = loose.filter(
    (line) =>
      line.node.role === "searchbox" ||
      (isField(line.node) && isWithin(line, ({ role }) => role === "search")),
  );

  if (!known.hasRead && main.length <= SHORT_CONTENT.lines) {
    const said = main.filter((line) => !line.node.unseen && !isPartOfLine(line));
    picker.takeOrOverdraw(said, SHORT_CONTENT.tokens);
  }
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
  if (rows.length) take(search.slice(0, 1), 0.1);
  take(wholes(commands.filter(({ node }) => node.role === "button")), 0.2);
  take(fields, rows.length ? 0.1 : 0.4);
  take(wholes(commands.filter(inView)), 0.15);
  take(nearby.filter(isNews).filter(inView), rows.length ? 0.1 : 0.3);
  take(
    listed(firstRow ?? []).filter((line) => inView(line) && line.node.role !== "link"),
    0.15,
  );
  take(rows, 1);
  take(passages.slice(0, FIRST_PASSAGES), 0.4);
  take(nearby.filter(isWords).filter(inView), 0.3);
  take(wholes(commands), lead ? 0.2 : 1);
  take(
    wholes(
      others.filter(
        (line) => line.kind === "control" && inView(line) && !hasState(line.node, "disabled"),
      ),
    ),
    0.15,
  );
}

/** A text is read from its start, also where its first paragraphs are shorter than the others. */
function fromTheStart(passages: Line[], lines: Line[]): Line[] {
  const [first] = passages;
  if (!first) return [];
  const above = lines.slice(0, lines.indexOf(first)).filter(({ parent }) => !parent);
  const isOfText = (line: Line) =>
    line.kind === "text" && line.node.parent === first.node.parent && !isLinks(line);
  return [...above.slice(above.findLastIndex((line) => !isOfText(line)) + 1), ...passages];
}

/** Gives each control with what it needs to make sense: its row, or the one field that it sends. */
function wholesIn(main: Line[]): (controls: Line[]) => Line[][] {
  const around = ({ node }: Line, role: string) => closest(node, (at) => at.role === role);
  const rows = Map.groupBy(main, (line) => around(line, "row"));
  const places = new Map(main.map((line, at) => [line, at]));
  const wholeOf = (line: Line): Line[] => {
    const row = around(line, "row");
    if (row) return [...new Set([...faceOf(rows.get(row) ?? []), line])];
    const at = places.get(line) ?? 0;
    const field = main[at - 1];
    const isEntry = (other?: Line) =>
      !!other && isField(other.node) && other.region === line.region;
    const isPair = line.node.role === "button" && isEntry(field) && !isEntry(main[at - 2]);
    return field && isPair ? [field, line] : [line];
  };
  return (controls) => controls.slice(0, MAX_CONTROLS).map(wholeOf);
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
