import assert from "node:assert/strict";
import { test } from "node:test";
import { type Rule, rulesFor } from "../../../clients/extension/background/platform/hold-rules.ts";
import {
  accessAt,
  type SiteAccess,
  type SiteList,
  sortBySpecificity,
  strictestOf,
  withoutRedundantSites,
} from "../../../clients/extension/background/platform/hold-scope.ts";

const PATTERNS = [
  "*",
  "https://*.example",
  "https://*.a.example",
  "https://a.example",
  "https://a.example:8443",
  "http://[::1]:81",
];
const ORIGINS = [
  ...PATTERNS.filter((pattern) => !pattern.includes("*")),
  "https://b.a.example",
  "https://b.a.example:8443",
  "https://aXexample",
  "https://a.example.evil.test",
  "http://a.example",
];
const ACCESSES: SiteAccess[] = ["open", "ask", "closed"];

/** Each way of giving every pattern an access. */
const LISTS = Array.from({ length: 3 ** PATTERNS.length }, (_, n): SiteList => {
  const accessOf = (index: number) => ACCESSES[Math.floor(n / 3 ** index) % 3] as SiteAccess;
  return sortBySpecificity(PATTERNS).map((pattern, index) => [pattern, accessOf(index)]);
});

function actionFor(rules: Rule[], url: string, type: string, tabId: number) {
  const matches = ({ condition: when }: Rule) =>
    !when.responseHeaders &&
    when.resourceTypes?.some((each) => each === type) &&
    (when.tabIds?.includes(tabId) ?? !when.excludedTabIds?.includes(tabId)) &&
    (when.urlFilter ? url.startsWith(when.urlFilter.slice(1)) : url.match(when.regexFilter ?? ""));
  const [first] = rules.filter(matches).sort((a, b) => (b.priority ?? 0) - (a.priority ?? 0));
  return first?.action.type;
}

test("the rules hold exactly what the list does not open", () => {
  for (const sites of LISTS) {
    const tabs = [{ tabId: 1, sites: withoutRedundantSites(sites), asksInFrames: false }];
    const rules = rulesFor({ tabs, openerHosts: ["a.example"], otherTabIds: [2] }, "hold:");
    for (const origin of ORIGINS) {
      const access = accessAt(sites, origin);
      const url = `${origin}/x.a.example/?https://a.example/`;
      const actions = [
        actionFor(rules, url, "main_frame", 1),
        actionFor(rules, url, "main_frame", 3),
        actionFor(rules, url, "sub_frame", 1),
        actionFor(rules, url, "ping", 1),
        actionFor(rules, url, "main_frame", 2),
      ];
      const expected = {
        open: ["allow", "allow", "allow", "allow", undefined],
        ask: ["redirect", "redirect", "allow", "allow", undefined],
        closed: ["redirect", "redirect", "redirect", "block", undefined],
      };
      assert.deepEqual(actions, expected[access], `${origin} under ${sites}`);
    }
  }
});

test("a user name or a final dot does not get past a block", () => {
  const sites: SiteList = [
    ["https://a.example", "closed"],
    ["*", "open"],
  ];
  const tabs = [{ tabId: 1, sites, asksInFrames: false }];
  const rules = rulesFor({ tabs, openerHosts: ["b.example"], otherTabIds: [] }, "hold:");
  for (const url of ["https://me:pw@a.example/", "https://a.example./"])
    assert.equal(actionFor(rules, url, "main_frame", 1), "redirect");
});

test("a new tab is held for whatever one of its possible openers may not visit", () => {
  const one: SiteList = [
    ["https://a.example", "closed"],
    ["*", "open"],
  ];
  const other: SiteList = [
    ["https://*.example", "open"],
    ["*", "ask"],
  ];
  assert.deepEqual(strictestOf([one, other]), [
    ["https://a.example", "closed"],
    ["https://*.example", "open"],
    ["*", "ask"],
  ]);
});

test("with no tab guarded, there is no rule", () => {
  assert.deepEqual(rulesFor({ tabs: [], openerHosts: ["a.example"], otherTabIds: [] }, ""), []);
});

test("in a private tab, no rule meets what the person types", () => {
  const sites: SiteList = [["*", "ask"]];
  const tabs = [{ tabId: 1, sites, asksInFrames: false, isPrivate: true }];
  const rules = rulesFor({ tabs, openerHosts: ["a.example"], otherTabIds: [] }, "hold:");
  assert.ok(rules.length > 0);
  for (const { condition } of rules) assert.deepEqual(condition.initiatorDomains, ["a.example"]);
});
