// A hold's scope as Chromium's declarativeNetRequest rules. Of the rules that match a request, the
// one with the most specific site wins, as among grants.

import { type HeldNavigation, type HoldScope, type SiteList, strictestOf } from "./hold-scope.ts";
import type { Rule } from "./session-rules.ts";
import { NO_TAB } from "./write-hold.ts";

type Condition = Rule["condition"];

// `other` has `<link rel=prefetch>` in it.
const SUBRESOURCE_TYPES = ["ping", "object", "other"] as const;
export const HOLD_PATH = "/held";
/** In place of an address, for a navigation that may not go. */
export const REFUSED = "refused";
// A rule's compiled expression may take 2 KB.
const MAX_HOST_LENGTH = 60;
const PASS_PRIORITY = 1_000_000;

/** A held request is sent to `holdUrl?ADDRESS`, and a held redirect to `holdUrl?TAB_ID`. */
export function rulesFor({ tabs, openerHosts, otherTabIds }: HoldScope, holdUrl: string): Rule[] {
  if (tabs.length === 0) return [];
  // The browser takes 1,000 rules with an expression, so tabs share theirs.
  const groups = new Map<string, typeof tabs>();
  for (const tab of tabs) {
    const key = JSON.stringify([tab.sites, tab.asksInFrames, tab.isPrivate]);
    groups.set(key, [...(groups.get(key) ?? []), tab]);
  }
  const inNewTabs = {
    initiatorDomains: openerHosts,
    excludedTabIds: [NO_TAB, ...otherTabIds, ...tabs.map(({ tabId }) => tabId)],
  };
  // A private tab cannot reach the hold, and shows an error instead. That must not hit the person.
  const inTabs = (group: typeof tabs): Condition => ({
    tabIds: group.map(({ tabId }) => tabId),
    ...(group[0]?.isPrivate && { initiatorDomains: openerHosts }),
  });
  return [
    ...[...groups.values()].flatMap((group) => {
      const [{ sites, asksInFrames }] = group as [(typeof tabs)[number]];
      return requestRules(sites, inTabs(group), holdUrl, { asksInFrames });
    }),
    ...requestRules(strictestOf(tabs.map(({ sites }) => sites)), inNewTabs, holdUrl),
    ...tabs.flatMap((tab) => redirectRules(tab.sites, inTabs([tab]), `${holdUrl}?${tab.tabId}`)),
  ];
}

/** Without `inTab`, they are for top-level navigations alone. */
function requestRules(
  sites: SiteList,
  where: Condition,
  holdUrl: string,
  inTab?: { asksInFrames: boolean },
): Rule[] {
  const hold = { type: "redirect", redirect: { regexSubstitution: `${holdUrl}?\\0` } } as const;
  return sites.flatMap(([pattern, access], index) => {
    const rule = (action: Rule["action"], types: Condition["resourceTypes"]): Rule => {
      const isPlain = action.type === "allow" && !pattern.includes("*");
      const site = isPlain ? { urlFilter: `|${pattern}/` } : { regexFilter: regexFor(pattern) };
      const condition = { ...where, ...site, resourceTypes: types, isUrlFilterCaseSensitive: true };
      return { priority: sites.length - index, action, condition };
    };
    const allow = { type: "allow" } as const;
    if (!inTab) return [rule(access === "open" ? allow : hold, ["main_frame"])];
    if (access === "open") return [rule(allow, ["main_frame", "sub_frame", ...SUBRESOURCE_TYPES])];
    const holdsFrames = access === "closed" || inTab.asksInFrames;
    return [
      rule(hold, holdsFrames ? ["main_frame", "sub_frame"] : ["main_frame"]),
      rule(access === "closed" ? { type: "block" } : allow, [
        ...SUBRESOURCE_TYPES,
        ...(holdsFrames ? [] : (["sub_frame"] as const)),
      ]),
    ];
  });
}

function regexFor(pattern: string): string {
  if (pattern === "*") return "^http.*";
  const [, scheme, wildcard, host = "", port = ""] =
    pattern.match(/^(https?):\/\/(\*)?(.*?)(:\d+)?$/) ?? [];
  const start = wildcard || host.length > MAX_HOST_LENGTH ? "[^/]*" : "(?:[^/]*@)?";
  const literal = host.slice(-MAX_HOST_LENGTH).replace(/[^\w-]/g, "\\$&");
  return `^${scheme}://${start}${literal}\\.?${port}/.*`;
}

/**
 * No rule sees a navigation that a site's service worker answers, so a redirect is held before it
 * gets that far. See test_a_service_worker_is_no_way_in.
 */
function redirectRules(sites: SiteList, where: Condition, holdUrl: string): Rule[] {
  const globsFor = (pattern: string) =>
    pattern === "*" ? ["http*", "//*"] : [pattern, `${pattern}/*`, `${pattern}\\?*`];
  const toHold = { header: "location", operation: "set", value: holdUrl } as const;
  return sites.flatMap(([pattern, access], index) => {
    if (access === "open") return [];
    const open = sites.slice(0, index).filter(([, other]) => other === "open");
    const location = {
      header: "location",
      values: globsFor(pattern),
      ...(open.length > 0 && { excludedValues: open.flatMap(([other]) => globsFor(other)) }),
    };
    return {
      priority: sites.length + 1,
      action: { type: "modifyHeaders", responseHeaders: [toHold] },
      condition: { ...where, resourceTypes: ["main_frame"], responseHeaders: [location] },
    };
  });
}

/**
 * Lets a held navigation through. Its detour has cost it `Origin` and `Referer`, which forms and
 * embedded players need. `namesInitiator`: no other site has redirected it, so it had them.
 * See test_granted_sites_get_what_the_page_sent.
 */
export function rulesToPass(
  { tabId, frameId, url, method, initiator = "" }: HeldNavigation,
  namesInitiator: boolean,
): Rule[] {
  const { protocol, host, origin } = new URL(url);
  const condition: Condition = {
    tabIds: [tabId],
    resourceTypes: [frameId ? "sub_frame" : "main_frame"],
    urlFilter: url.startsWith(`${origin}/`) ? `|${origin}/` : `|${protocol}//*@${host}/`,
  };
  const allow: Rule = { priority: PASS_PRIORITY, action: { type: "allow" }, condition };
  const isPost = method === "POST";
  if (!namesInitiator || !/^https?:/.test(initiator) || !(isPost || frameId)) return [allow];
  const requestHeaders = [
    { header: "referer", operation: "set", value: `${initiator}/` } as const,
    ...(isPost ? [{ header: "origin", operation: "set", value: initiator } as const] : []),
  ];
  const restore: Rule = {
    priority: PASS_PRIORITY + 1,
    action: { type: "modifyHeaders", requestHeaders },
    condition: { ...condition, initiatorDomains: [new URL(initiator).hostname] },
  };
  return [allow, restore];
}
