// The view of what is new to an agent: a delta, or the short view of a new page.

import { pageUrl } from "../../protocol/same-page.ts";
import { normalizeSpace } from "../../protocol/tree.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { type DeltaOptions, delta, isAnotherPage, type SeenLines } from "./delta.ts";
import type { Line } from "./lines.ts";
import type { TreeNode } from "./nodes.ts";
import { newPage } from "./outline/new-page.ts";
import type { View } from "./paging.ts";
import { type SeenSite, wordingOf } from "./seen-site.ts";
import { clipToTokens, tokenCost } from "./tokens.ts";
import type { Effects } from "./trim-effects.ts";

/** A page now, and what the agent knew before. */
export interface Look {
  root: TreeNode;
  url: string;
  title: string;
  lines: Line[];
  before: SeenLines | undefined;
  site: SeenSite | undefined;
}

// A shorter text may be part of a message by chance.
const MIN_PART_OF_MESSAGE = 12;
const MAX_TITLE_TOKENS = 25;
const MAX_NAMES_OF_SITE = 2;

export function isNewPage({ root, url, lines, before, site }: Look): boolean {
  const hasMoved = !!site && routeOf(site.url) !== routeOf(url);
  return !before || isAnotherPage(before, root, lines, hasMoved);
}

/** A query string holds a filter or an order more often than another page. */
function routeOf(url: string): string {
  return pageUrl(url).replace(/\?[^#]*/, "");
}

/** Without the end that the site's last page had too, which is the site's name. */
export function newPageHeading(look: Look): string {
  const { site } = look;
  const title = maskFlowSecrets(look.title);
  const tails = [...title.matchAll(/\s[-–—|·•:/]+\s/g)].map(({ index }) => title.slice(index));
  const shared = tails.slice(-MAX_NAMES_OF_SITE).find((tail) => site?.title.endsWith(tail));
  const own = shared ? title.slice(0, -shared.length) : title;
  return `New page: ${clipToTokens(own, MAX_TITLE_TOKENS)}`.trimEnd();
}

/** What else the result has. */
export interface Told {
  effects: object;
  hasRead?: boolean;
  isSaid?: (line: Line) => boolean;
}

export function newPageView(
  { url, lines, before, site }: Look,
  heading: string,
  [budget, room]: [budget: number, room: number],
  { effects, hasRead = false, isSaid = () => false }: Told,
): View {
  const old = new Set(site && before ? [...before.bodies.values()].map(wordingOf) : []);
  const cost = tokenCost(heading);
  const { entries, firstPage } = newPage(lines, budget - cost, room - cost, {
    isReload: site?.url === url,
    isOld: (line) => old.has(wordingOf(line.body)),
    wasShown: (line) => !!site?.shown.has(wordingOf(line.body)),
    isMessage: (line) => isMessageIn(effects, line),
    isSaid,
    hasRead,
  });
  return { entries: [heading, ...entries], firstPage: firstPage && firstPage + 1 };
}

export function deltaView({ before, lines }: Look, options: DeltaOptions): View {
  return { entries: before ? delta(before, lines, options) : [] };
}

/** A toast that closes on a click is no control worth a line. */
export function isToastIn(effects: object, { node }: Line): boolean {
  const { toasts } = effects as Effects;
  return node.role === "clickable" && [toasts].flat().includes(node.name);
}

export function isMessageIn(effects: object, { kind, node, body }: Line): boolean {
  const { messages } = effects as Effects;
  if (!Array.isArray(messages) || kind !== "text" || node.role === "row") return false;
  const words = normalizeSpace(body.replaceAll(" | ", " "));
  return messages.some((text) =>
    words.length < MIN_PART_OF_MESSAGE ? text === words : String(text).includes(words),
  );
}
