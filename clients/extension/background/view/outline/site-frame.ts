// What a site puts around each of its pages: the header, the menus and the footer.

import { isWithin, type Line } from "../lines.ts";
import { closest, isField, isInside } from "../nodes.ts";
import type { Content } from "./content.ts";
import { isCentral, isInMain } from "./main-box.ts";
import type { Menu } from "./menus.ts";
import { inView, isUrgent } from "./ranks.ts";

export interface Knowledge {
  /** The site's last page had this line too. */
  isOld(line: Line): boolean;
  /** An earlier result for this site has shown it. */
  wasShown(line: Line): boolean;
  /** It answers the step that led to this page. */
  isMessage(line: Line): boolean;
  /** Another part of this result has it. */
  isSaid(line: Line): boolean;
  /** The result has a read, which is what the agent came for. */
  hasRead: boolean;
  /** The last page had the same address, so what is old may be its content. */
  isReload: boolean;
}

// A menu is the same one though a count or an item in it has changed.
const SAME_MENU_SHARE = 0.7;
const MIN_ACTION_SHARE = 1 / 3;

export function isAtHand({ node, members }: Menu): boolean {
  return node.role !== "contentinfo" && members.some(inView);
}

/** The lines that the agent knows from the last page. A menu counts only if it was shown. */
export function frameOf(
  lines: Line[],
  content: Content,
  menus: Menu[],
  known: Knowledge,
): Set<Line> {
  const { title, rows, fields, buttons, passages } = content;
  const own = new Set([...rows.flat(), ...fields, ...buttons, ...passages]);
  // An old heading is the site's name, unless it stands in the main landmark.
  if (title && (known.isReload || !known.isOld(title) || isInMain(title))) own.add(title);
  const inMenus = new Set(menus.flatMap(({ members }) => members));
  const inMain = new Set(content.main);
  const isNews = (line: Line) =>
    line.kind !== "region" && inMain.has(line) && !known.isOld(line) && !inMenus.has(line);
  const isOwn = (line: Line) => own.has(line) || isNews(line);
  const start = lines.findIndex(own.size ? (line) => own.has(line) : isNews);
  const ends = start < 0 ? [] : [lines.slice(0, start), footerOf(lines, start, isOwn)];
  const around = [
    ...lines.filter((line) => !isCentral(line)),
    ...ends.filter(isMostlyActions).flat(),
  ];
  const frame = new Set(
    around.filter((line) => known.isOld(line) && !own.has(line) && !isWithin(line, isUrgent)),
  );
  for (const { anchor, members } of menus.filter(isAtHand)) {
    const seen = members.filter(known.wasShown);
    const isSame = seen.length >= members.length * SAME_MENU_SHARE;
    for (const line of [anchor, ...members]) frame.delete(line);
    if (isSame) for (const line of [anchor, ...seen]) frame.add(line);
  }
  return frame;
}

/**
 * The last values of a record may be those of the record before. So a footer starts only after
 * the box that holds the page's own lines, or with a link.
 */
function footerOf(lines: Line[], start: number, isOwn: (line: Line) => boolean): Line[] {
  const end = lines.findLastIndex(isOwn);
  const [first, last] = [lines[start]?.node, lines[end]?.node];
  const box = last && first !== last && closest(first?.parent, (at) => isInside(last, at));
  const rest = lines.slice(end + 1).filter((line) => !isInMain(line));
  const from = rest.findIndex(({ node }) => node.role === "link" || (box && !isInside(node, box)));
  return from < 0 ? [] : rest.slice(from);
}

/** Unlike text or a form that has merely stayed the same. */
function isMostlyActions(lines: Line[]): boolean {
  const actions = lines.filter(({ kind, node }) => kind === "control" && !isField(node));
  return actions.length >= lines.filter(({ kind }) => kind !== "region").length * MIN_ACTION_SHARE;
}
