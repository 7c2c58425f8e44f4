// Chromium's declarativeNetRequest rules for a sandboxed tab. They stop what its shims miss, also
// while the worker is dead. tests/audit/test_explore_sandbox.py covers them.

import { HOLD_PATH, REFUSED } from "./hold-rules.ts";
import type { Rule } from "./session-rules.ts";

type Condition = Rule["condition"];

// Above the rules that open a site, and below those for writes.
const PRIORITY = 400_000;
// A rule that allows a request also turns off the changes of headers below it.
const HEADER_PRIORITY = 2_000_000;
// It lacks `allow-popups` and `allow-downloads`.
const POLICY = "sandbox allow-scripts allow-same-origin allow-forms allow-modals";
const ENDS_A_COOKIE = ["*max-age=0*", "*max-age=-*", "*expires=*1970*", "*=;*"];
/** The user name in the address of a socket that the shim has muted. Only a challenge sends it. */
export const MUTED = "muted";

export interface SandboxScope {
  tabId: number;
  isDry: boolean;
  /** Its frames may load too. */
  isLoading: boolean;
  /** Nothing leaves any more. */
  isClosing: boolean;
  /** The origin within which the page may navigate. */
  openOrigin?: string;
}

export function refusalUrl(): string {
  return `${chrome.runtime.getURL(HOLD_PATH)}?${REFUSED}`;
}

export function sandboxRulesFor(scope: SandboxScope): Rule[] {
  const { tabId, isDry, isLoading, isClosing, openOrigin } = scope;
  const rule = (priority: number, action: Rule["action"], condition: Condition): Rule => ({
    priority,
    action,
    condition: { tabIds: [tabId], ...condition },
  });
  const changeHeaders = (
    responseHeaders: Rule["action"]["responseHeaders"],
    condition: Condition,
  ) => rule(HEADER_PRIORITY, { type: "modifyHeaders", responseHeaders }, condition);
  if (isClosing) {
    const everything: Condition = { excludedResourceTypes: ["main_frame"] };
    return [rule(HEADER_PRIORITY, { type: "block" }, everything)];
  }
  const refuse = { type: "redirect", redirect: { url: refusalUrl() } } as const;
  const allow = { type: "allow" } as const;
  // The guard of writes sees to the other methods.
  const visits: Condition = {
    resourceTypes: isLoading ? ["main_frame"] : ["main_frame", "sub_frame"],
    requestMethods: ["get"],
    excludedInitiatorDomains: [chrome.runtime.id],
  };
  // Refused as a request, a redirect would leave an error page.
  const location = openOrigin
    ? { values: ["http*", "//*"], excludedValues: [`${openOrigin}/*`] }
    : { values: ["*"] };
  const always = [
    changeHeaders([{ header: "location", operation: "set", value: refusalUrl() }], {
      ...visits,
      requestMethods: undefined,
      responseHeaders: [{ header: "location", ...location }],
    }),
    rule(PRIORITY, refuse, visits),
    ...(openOrigin ? [rule(PRIORITY + 1, allow, { ...visits, urlFilter: `|${openOrigin}/` })] : []),
    changeHeaders(
      [
        { header: "content-security-policy", operation: "append", value: POLICY },
        // The browser refuses to load a sandboxed page that has one.
        { header: "cross-origin-opener-policy", operation: "remove" },
      ],
      { resourceTypes: ["main_frame"] },
    ),
  ];
  if (!isDry) return always;
  return [
    ...always,
    rule(PRIORITY, { type: "block" }, { resourceTypes: ["websocket", "webtransport"] }),
    rule(PRIORITY + 1, allow, { resourceTypes: ["websocket"], regexFilter: `^wss?://${MUTED}@` }),
    // A cookie that is renewed has to arrive, since the server may no longer take the old one.
    changeHeaders([{ header: "set-cookie", operation: "remove" }], {
      excludedResourceTypes: ["websocket"],
      responseHeaders: [{ header: "set-cookie", values: ENDS_A_COOKIE }],
    }),
  ];
}
