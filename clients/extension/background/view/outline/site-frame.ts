// What a site puts around each of its pages: the header, the menus and the footer.

import { isWithin, type Line } from "../lines.ts";
import { closest, isInside } from "../nodes.ts";
import { type Content, isCentral } from "./content.ts";
import type { Menu } from "./menus.ts";
import { inView, isUrgent } from "./ranks.ts";

export interface Knowledge {
  /** The site's last page had this line too. */
  isOld(line: Line): boolean;
  /** An earlier result for this site has shown it. */
  wasShown(line: Line): boolean;
  /** Another part of this result has it. */
  isSaid(line: Line): boolean;
  /** The last page had the same address, so what is old may be its content. */
  isReload: boolean;
}

// A menu is the same one though a count or an item in it has changed.
const SAME_MENU_SHARE = 0.7;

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
  const own = new Set([title, ...rows.flat(), ...fields, ...buttons, ...passages]);
  const isNews = (line: Line) => line.kind !== "region" && isCentral(line) && !known.isOld(line);
  const inMenus = new Set(menus.flatMap(({ members }) => members));
  const isOwn = (line: Line) =>
    line === title
      ? known.isReload || isNews(line)
      : own.has(line) || (isNews(line) && !inMenus.has(line));
  const start = lines.findIndex((line) => own.has(line) && isOwn(line));
  const headerEnd = start < 0 ? lines.findIndex(isOwn) : start;
  // The last values of a record may be those of the record before. What follows its box, or
  // starts with a link, is a footer.
  const end = lines.findLastIndex(isOwn);
  const [first, last] = [lines[headerEnd]?.node, lines[end]?.node];
  const box = first && last && closest(first.parent, (at) => at !== last && isInside(last, at));
  const footerStart = lines.findIndex(
    ({ node }, at) =>
      at > end && (node.role === "link" || (!!box && first !== last && !isInside(node, box))),
  );
  const isOutside = (line: Line, at: number) =>
    !isCentral(line) || at < headerEnd || (end >= 0 && footerStart >= 0 && at >= footerStart);
  const frame = new Set(
    lines.filter(
      (line, at) =>
        known.isOld(line) && !isOwn(line) && isOutside(line, at) && !isWithin(line, isUrgent),
    ),
  );
  for (const { anchor, members } of menus.filter(isAtHand)) {
    const seen = members.filter(known.wasShown);
    const isSame = seen.length >= members.length * SAME_MENU_SHARE;
    for (const line of [anchor, ...members]) frame.delete(line);
    if (isSame) for (const line of [anchor, ...seen]) frame.add(line);
  }
  return frame;
}
