// Chromium's declarativeNetRequest rules for the writes that the debugger cannot hold. The browser
// applies them before the debugger sees a request, so no rule may match one that is to be held.

import { HOLD_PATH, REFUSED } from "./hold-rules.ts";
import type { Rule } from "./session-rules.ts";
import { NO_TAB, type WriteScope } from "./write-hold.ts";

type Condition = Rule["condition"];

// Above the rules that open a site, and below the pass for a navigation that has been checked.
const PRIORITY = 500_000;
const WRITES: Condition = { excludedRequestMethods: ["get", "head", "options", "connect"] };
const SUBRESOURCES = ["xmlhttprequest", "ping", "other"] as const;

/** What the debugger covers. */
export interface Coverage {
  tabIds: number[];
  serviceWorkerOrigins: string[];
  /** These have asked for another document since their sockets were shut. */
  leavingTabIds: number[];
  /** Of allowed writes. One that has outlived its page names no tab when it is sent again. */
  resentUrls: string[];
}

export function writeRulesFor(scope: WriteScope, covered: Coverage, ownOrigin: string): Rule[] {
  const holdUrl = ownOrigin + HOLD_PATH;
  const block = (condition: Condition): Rule => ({
    priority: PRIORITY,
    action: { type: "block" },
    condition: { ...WRITES, resourceTypes: [...SUBRESOURCES], ...condition },
  });
  const hold = (condition: Condition): Rule => ({
    priority: PRIORITY,
    action: { type: "redirect", redirect: { regexSubstitution: `${holdUrl}?\\0` } },
    condition: { ...WRITES, regexFilter: "^http.*", ...condition },
  });
  const refuse = (condition: Condition): Rule[] => [
    block({ ...condition, resourceTypes: [...SUBRESOURCES, "sub_frame"] }),
    // A blocked form would put an error page in the place of what was typed.
    {
      priority: PRIORITY + 1,
      action: { type: "redirect", redirect: { url: `${holdUrl}?${REFUSED}` } },
      condition: { ...WRITES, ...condition, resourceTypes: ["main_frame"] },
    },
  ];
  const hosts = (origins: string[]) => [...new Set(origins.map((at) => new URL(at).hostname))];
  const { uncovered, socketless, workerOrigins } = gapsIn(scope, covered);
  const knownTabIds = [NO_TAB, ...scope.tabIds, ...scope.otherTabIds];
  const rules = [
    uncovered.length > 0 && [
      block({ tabIds: uncovered }),
      hold({ tabIds: uncovered, resourceTypes: ["main_frame", "sub_frame"] }),
    ],
    scope.origins.length > 0 &&
      hold({
        initiatorDomains: hosts(scope.origins),
        excludedTabIds: [...new Set(knownTabIds)],
        resourceTypes: ["main_frame"],
      }),
    workerOrigins.length > 0 && block({ tabIds: [NO_TAB], initiatorDomains: hosts(workerOrigins) }),
    socketless.length > 0 && {
      ...block({}),
      condition: { tabIds: socketless, resourceTypes: ["websocket", "webtransport"] },
    },
    scope.blocked.flatMap(({ tabId, urls }) => {
      const tabIds = [tabId];
      return urls?.map((url) => block({ tabIds, urlFilter: `|${url}|` })) ?? refuse({ tabIds });
    }),
    covered.resentUrls.map((url) => ({
      ...block({ tabIds: [NO_TAB], urlFilter: `|${url}|` }),
      action: { type: "allow" },
    })),
  ];
  return rules.flatMap((each) => (each || []) as Rule | Rule[]);
}

/** What only a rule can stop. */
export function gapsIn(scope: WriteScope, covered: Coverage) {
  // A rule knows no ports, and must not hit a service worker whose requests can be held.
  const workerHosts = covered.serviceWorkerOrigins.map((origin) => new URL(origin).hostname);
  return {
    uncovered: scope.strictTabIds.filter((id) => !covered.tabIds.includes(id)),
    socketless: scope.socketlessTabIds.filter((id) => !covered.leavingTabIds.includes(id)),
    workerOrigins: scope.origins.filter((at) => !workerHosts.includes(new URL(at).hostname)),
  };
}
