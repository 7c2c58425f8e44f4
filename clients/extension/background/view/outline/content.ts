// What a page is for: its title, its main list and its main form. This goes by structure alone.

import { textOf } from "../../../protocol/tree.ts";
import { collectionsIn, itemsOf } from "../collections.ts";
import { isWithin, type Line } from "../lines.ts";
import { closest, findAll, hasState, isField, type TreeNode } from "../nodes.ts";
import { isHeaderRow } from "../table.ts";
import { isCentral, isLinks, mainLines } from "./main-box.ts";

export interface Content {
  main: Line[];
  title: Line | undefined;
  passages: Line[];
  /** The lines of each row of the main table or list. */
  rows: Line[][];
  fields: Line[];
  buttons: Line[];
}

const PASSAGE_CHARACTERS = 80;
const SEARCHED_CHILDREN = 50;
const SAMPLED_ROWS = 6;
const MENU_ITEM_CHARACTERS = 30;
const MIN_MENU_LINKS = 4;
export const MAX_BUTTONS = 3;
// A form's button may stand this many lines outside it.
const BUTTON_REACH = 6;
// One box to write in says more of a form than any number of switches.
const TEXT_FIELD_WEIGHT = 3;
const MAX_CHOICES_WEIGHT = 2;

export const isPassage = (line: Line) =>
  line.kind === "text" && !line.node.item && line.body.length > PASSAGE_CHARACTERS;
export const isTextField = ({ node }: Line) =>
  /^(textbox|spinbutton)$/.test(node.role) || (node.role === "combobox" && node.type === "text");
/** An icon has a name, but no words on show. */
export const hasCaption = ({ node }: Line) => /\p{L}/u.test(textOf(node.children ?? []));

/** `isOld`: the site's last page had the line too. */
export function contentOf(lines: Line[], isOld: (line: Line) => boolean = () => false): Content {
  const main = mainLines(lines, isOld);
  const rows = rowsOf(main);
  const inRows = new Set(rows.flat());
  const loose = main.filter((line) => !inRows.has(line));
  const passages = loose.filter((line) => isPassage(line) && !isOld(line) && !isLinks(line));
  const form = fieldsOf(loose, isOld);
  // Beside a list, choices with nothing to write are its filters.
  const fields = rows.length && !form.some(isTextField) ? [] : form;
  const lead = main.findIndex((line) => inRows.has(line) || line === fields[0]);
  const headings = loose.filter((line) => line.level);
  const fresh = headings.filter((line) => !isOld(line));
  const opening = new Set(main.slice(0, Math.max(lead, 0)));
  const above = (some: Line[]) => some.filter((line) => opening.has(line));
  const title = [above(fresh), fresh, above(headings), headings].map(highest).find(Boolean);
  return { main, title, passages, rows, fields, buttons: buttonsOf(fields, lines, new Set(main)) };
}

function highest(headings: Line[]): Line | undefined {
  return headings.toSorted((one, other) => (one.level ?? 0) - (other.level ?? 0))[0];
}

function rowsOf(main: Line[]): Line[][] {
  const [first] = main;
  const last = main.at(-1);
  if (!first || !last) return [];
  const scope = closest(first.node, (at) => closest(last.node, (other) => other === at));
  const candidates = scope ? collectionsIn(scope, SEARCHED_CHILDREN) : [];
  const collections = candidates.map(({ node }) => rowNodesOf(node));
  const rows = new Set(collections.find(areRecords));
  const groups = Map.groupBy(main, ({ node }) => closest(node, (at) => rows.has(at)));
  groups.delete(undefined);
  return [...groups.values()];
}

function rowNodesOf(list: TreeNode): TreeNode[] {
  const rowsIn = (at: TreeNode): TreeNode[] =>
    at.role === "row" ? [at] : (at.children ?? []).flatMap(rowsIn);
  return list.role === "table" ? rowsIn(list) : itemsOf(list);
}

/** The items of a menu, the lines of a form and the parts of a layout are built alike too. */
function areRecords(rows: TreeNode[]): boolean {
  const sample = rows.slice(0, SAMPLED_ROWS);
  if (sample.some(isHeaderRow)) return true;
  const isRecord = (row: TreeNode) => {
    const controls = findAll(row, (at) => at.control);
    const texts = findAll(row, (at) => at.role === "text" && !at.labels && at.name?.trim());
    const isShort = textOf(texts).length <= MENU_ITEM_CHARACTERS;
    const isLabel = isShort && (texts.length < 2 || rows.length < 2);
    const isEntry = controls.some((at) => isField(at) && at.role !== "checkbox");
    const links = controls.filter((at) => at.role === "link");
    const isMenu =
      links.length >= MIN_MENU_LINKS &&
      texts.length <= links.length + 1 &&
      links.every(({ name = "" }) => name.length <= MENU_ITEM_CHARACTERS);
    if (isMenu && row.role !== "row") return false;
    const hasAction = controls.some((at) => !isField(at));
    if (isEntry) return hasAction && rows.length > SAMPLED_ROWS && !closest(row, isForm);
    return !isLabel && !(controls.some(isField) && controls.every(isField));
  };
  return sample.filter(isRecord).length > sample.length / 2;
}

const isForm = ({ role }: TreeNode) => role === "form";
const formOf = ({ node }: Line) => closest(node, isForm);

/** Fields outside any `<form>` count as one form. */
function fieldsOf(loose: Line[], isOld: (line: Line) => boolean): Line[] {
  const start = loose.findIndex((line) => line.kind !== "region" && !isOld(line));
  const isEntry = (line: Line) =>
    line.kind === "control" &&
    isField(line.node) &&
    line.node.role !== "searchbox" &&
    !line.node.unseen &&
    !hasState(line.node, "disabled") &&
    !isWithin(line, ({ role }) => role === "search");
  const header = new Set(loose.slice(0, Math.max(start, 0)));
  const weightOf = (fields: Line[]) => {
    const texts = fields.filter(isTextField).length;
    // The one box that every page has at its top is the site's search.
    if (texts < 2 && fields.every((line) => header.has(line))) return 0;
    const isLong = ({ node }: Line) => /^(textarea|editable|code)$/.test(node.type ?? "");
    const choices = Math.min(fields.length - texts, MAX_CHOICES_WEIGHT);
    return (texts + fields.filter(isLong).length) * TEXT_FIELD_WEIGHT + choices;
  };
  const forms = [...Map.groupBy(loose.filter(isEntry), formOf).values()];
  const [heaviest = []] = forms.sort((one, other) => weightOf(other) - weightOf(one));
  return weightOf(heaviest) ? heaviest : [];
}

/** The buttons that end a form, or else those just after it, or else those above it. */
function buttonsOf(fields: Line[], lines: Line[], main: Set<Line>): Line[] {
  const [first, last] = [fields[0], fields.at(-1)];
  if (!first || !last) return [];
  const form = formOf(first);
  const start = lines.indexOf(first);
  const written = lines.indexOf(fields.findLast(isTextField) ?? first);
  const end = lines.indexOf(last);
  const own = form ? lines.slice(written).filter((line) => formOf(line) === form) : [];
  const after = lines.slice(end, Math.max(end, lines.indexOf(own.at(-1) ?? last)) + BUTTON_REACH);
  const before = lines.slice(Math.max(0, start - BUTTON_REACH), start);
  const isButton = ({ node }: Line) => node.role === "button" && !node.unseen;
  const isWorded = (line: Line) =>
    isButton(line) && hasCaption(line) && !hasState(line.node, "collapsed");
  // An `<input type=submit>` has no text inside, so its place has to tell it from an icon.
  const isClosing = (line: Line) =>
    isButton(line) && !hasState(line.node, "collapsed") && after.includes(line);
  const inForm = own.filter((line) => isWorded(line) || isClosing(line));
  const choices = [
    inForm.filter(isCentral).reverse(),
    inForm.toReversed(),
    own.filter(isButton).reverse(),
    after.filter((line) => isClosing(line) && main.has(line)),
    lines.slice(written, end).filter(isWorded),
    after.filter((line) => line.node.role === "clickable" && hasCaption(line) && main.has(line)),
    after.filter((line) => isWorded(line) && isCentral(line)),
    before.filter((line) => isWorded(line) && isCentral(line)),
    after.filter((line) => isButton(line) || line.node.role === "clickable"),
  ];
  const found = choices.find((buttons) => buttons.length) ?? [];
  return [...new Set([...found.filter(isWorded), ...found])].slice(0, MAX_BUTTONS);
}

/** What tells a row from the others, without the controls that each of them has. */
export function faceOf(row: Line[]): Line[] {
  const top = row.filter(({ parent, node, kind }) => !parent && !node.unseen && kind !== "region");
  const face = top.filter(
    ({ kind, node }) => kind !== "image" && !isField(node) && node.role !== "button",
  );
  return face.length ? face : top;
}
