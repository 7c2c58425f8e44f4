// The short view of a page that an agent has just come to: what the page is for, and of the
// site's header and menus only what the agent has not seen.

import { isWithin, type Line } from "../lines.ts";
import { findAll, isField } from "../nodes.ts";
import type { View } from "../paging.ts";
import { tickOf } from "../table.ts";
import { contentOf } from "./content.ts";
import { collapseRepeats } from "./groups.ts";
import { pickedView, urgentFirst } from "./index.ts";
import { fitsWhole, LinePicker } from "./line-picker.ts";
import { isCentral } from "./main-box.ts";
import { popupMenusIn } from "./menus.ts";
import { pickContent } from "./new-page-ranks.ts";
import { hasModal, menusAround, pickOutline, pickUrgent } from "./ranks.ts";
import { frameOf, isAtHand, type Knowledge } from "./site-frame.ts";

// It says nothing of the other items, which may have come or gone.
const OMITTED = "Repeated header and menu items omitted.";
const FOOTER_TOKENS = 32;
const BARE_REGIONS =
  /^(main|form|search|scroller|region|tablist|banner|navigation|complementary|contentinfo)$/;
// With more than this, there is room for all that an outline has.
const ROOMY_TOKENS = 500;

/** The content has the `budget`. A modal and menus may take more, up to `room` in all. */
export function newPage(all: Line[], budget: number, room: number, known: Knowledge): View {
  const content = contentOf(all, known.isOld);
  const allMenus = menusAround(all, content);
  const frame = frameOf(all, content, allMenus, known);
  const isWanted = (line: Line) => known.isMessage(line) || !frame.has(line);
  const kept = new Set(all.filter((line) => isWanted(line) && !known.isSaid(line)));
  const menus = allMenus
    .map((menu) => ({ ...menu, members: menu.members.filter((line) => kept.has(line)) }))
    .filter(({ anchor, members }) => members.length && !frame.has(anchor));
  const anchors = new Set(menus.map(({ anchor }) => anchor));
  const inMenus = new Set(menus.flatMap(({ members }) => members));
  const isAround = (line: Line) =>
    inMenus.has(line) || (!isCentral(line) && !content.buttons.includes(line));
  const useful = [...kept].filter(
    (line, at, each) => anchors.has(line) || (saysPlace(line) && !isCaption(line, each[at + 1])),
  );
  const central = useful.filter((line) => !isAround(line));
  const messages = useful.filter(known.isMessage);
  // A note by a field says more where it stands.
  const leading = messages.filter(
    (line) => !content.fields.length || !isWithin(line, ({ role }) => role === "form"),
  );
  const lines = [...new Set([...leading, ...central, ...useful])];
  const omits = [...frame].some(({ kind, node }) => kind === "control" && !node.unseen);
  const note = omits ? [OMITTED] : [];

  const repeats = collapseRepeats(lines);
  const mayBeWhole = !hasModal(lines) && !repeats.size && !(known.hasRead && lines.some(isAround));
  if (mayBeWhole && fitsWhole(lines, budget - FOOTER_TOKENS / 2))
    return { entries: [...urgentFirst(lines), ...note] };
  const isNewInHeader = (line: Line) =>
    line.kind !== "region" &&
    !line.node.unseen &&
    !known.isOld(line) &&
    (line.kind === "text" ||
      (!line.parent && !menus.some(({ members }) => members.includes(line)))) &&
    isWithin(line, ({ role }) => role === "banner") &&
    !isWithin(line, ({ role }) => role === "navigation");
  const popups = popupMenusIn(all).filter((line) => kept.has(line));
  const picker = new LinePicker(budget - FOOTER_TOKENS, repeats, saysPlace, room - budget);
  if (hasModal(lines)) picker.withReserve(() => pickUrgent(picker, lines, room, content.title));
  else {
    picker.withReserve(() => picker.take(popups, room));
    picker.take(messages, 0.5 * budget);
    // Another account, a count or a warning in the header is news on any page.
    if (frame.size) picker.take(lines.filter(isNewInHeader), 0.3 * budget);
    pickUrgent(picker, lines, budget, content.title);
    const menusInView = known.hasRead ? [] : menus.filter(isAtHand);
    pickContent(picker, all, central, content, budget, known, () =>
      picker.withReserve(() => picker.takeMenus(menusInView, 0.5 * budget)),
    );
    if (budget > ROOMY_TOKENS) pickOutline(picker, lines, budget);
  }
  const { entries, firstPage = 0 } = pickedView(picker, lines);
  return { entries: entries.toSpliced(firstPage, 0, ...note), firstPage: firstPage + note.length };
}

/** A bare `main` or `form` tells nothing that the lines in it do not. A group of choices does. */
function saysPlace({ kind, node }: Line): boolean {
  if (kind !== "region" || node.layer || node.totalRows) return true;
  if (node.role === "group") return findAll(node, tickOf).length > 0;
  return !BARE_REGIONS.test(node.role);
}

/** Whether the line only has the name of the field after it. */
function isCaption({ kind, node, body }: Line, next: Line | undefined): boolean {
  const words = kind === "text" ? body : node.role === "clickable" && node.name;
  return !!words && !!next && isField(next.node) && next.node.name === words;
}
