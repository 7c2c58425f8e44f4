// Which navigations a browser has to hold until they are checked. Plain logic, for every browser.

/** `ask`: the site has no grant. `closed`: no answer of the person's could open it. */
export type SiteAccess = "open" | "ask" | "closed";

/** Origins and patterns as grants spell them, most specific first. The last one is `*`. */
export type SiteList = [pattern: string, access: SiteAccess][];

export interface TabScope {
  tabId: number;
  sites: SiteList;
  /** Frames are held for `ask` sites too, and not only for closed ones. */
  asksInFrames: boolean;
  isPrivate?: boolean;
}

export interface HoldScope {
  tabs: TabScope[];
  /** A new tab's first request comes before its id is known, so it goes by who made it. */
  openerHosts: string[];
  /** Tabs that are known not to be such new ones. */
  otherTabIds: number[];
}

export interface HeldNavigation {
  /** Absent if the page gave it up before there was a request. */
  requestId?: string;
  tabId: number;
  frameId: number;
  url: string;
  method: string;
  /** The origin that began it, which may be `null`. Absent for the browser's own controls. */
  initiator?: string;
  /** It is for a tab that this one has yet to open. */
  opensTab?: boolean;
  /** Back, forward or reload, where the browser says so. */
  isFromHistory?: boolean;
}

/** Gives whether the navigation may go. One that may not leaves its page as it was. */
export type NavigationCheck = (navigation: HeldNavigation) => Promise<boolean>;

export interface NavigationHolder {
  /** Replaces the scope, and resolves once that is in force. With no tabs, nothing is held. */
  hold(scope: HoldScope, check: NavigationCheck): Promise<void>;
}

const STRICTEST_FIRST: SiteAccess[] = ["closed", "ask", "open"];

export function sortBySpecificity(patterns: Iterable<string>): string[] {
  const rank = (pattern: string) => (pattern.includes("*") ? pattern.length : 1e6);
  return [...new Set([...patterns, "*"])].sort((one, other) => rank(other) - rank(one));
}

/** `site` is an origin, or a pattern, for which the least specific of its origins stands. */
export function accessAt(sites: SiteList, site: string): SiteAccess {
  const covers = ([pattern]: SiteList[number]) => {
    const [start = "", end] = pattern.split("*");
    return end === undefined ? site === start : site.startsWith(start) && site.endsWith(end);
  };
  return sites.find(covers)?.[1] ?? "closed";
}

/** Leaves out each entry that only repeats what a wider one says. */
export function withoutRedundantSites(sites: SiteList): SiteList {
  return sites.filter(
    ([pattern, access], index) =>
      pattern === "*" || access !== accessAt(sites.slice(index + 1), pattern),
  );
}

/** For a new tab, which any of these may have opened. */
export function strictestOf(lists: SiteList[]): SiteList {
  return sortBySpecificity(lists.flat().map(([pattern]) => pattern)).map((pattern) => {
    const accesses = lists.map((sites) => accessAt(sites, pattern));
    return [pattern, STRICTEST_FIRST.find((access) => accesses.includes(access)) ?? "closed"];
  });
}
