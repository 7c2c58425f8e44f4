import assert from "node:assert/strict";
import { test } from "node:test";
import { withSiteLevel } from "../../../clients/extension/protocol/grant-changes.ts";
import {
  ceiling,
  decide,
  type Grant,
  parsePattern,
} from "../../../clients/extension/protocol/grant-rules.ts";
import { parsePolicy } from "../../../clients/extension/protocol/policy.ts";

const ADA = { id: "ada" };
const MAIL = "https://mail.a.example";
const EVERYWHERE: Grant[] = [{ origin: "*", level: "act" }];

function assertWinner(grants: Grant[], level: string) {
  assert.equal(decide(grants, ADA, MAIL), level);
  assert.equal(decide(grants.toReversed(), ADA, MAIL), level);
}

test("a pattern has one spelling", () => {
  assert.equal(parsePattern("HTTPS://A.Example:443/"), "https://a.example");
  assert.equal(
    parsePattern("https://*.bücher.example.:8443"),
    "https://*.xn--bcher-kva.example:8443",
  );
  assert.equal(parsePattern("http://[::1]:80"), "http://[::1]");
});

test("anything but an origin is no pattern", () => {
  for (const text of [
    "",
    "a.example",
    "https://*",
    "https://a.*.example",
    "https://%2a.example",
    "https://a.example/inbox",
    "https://me@a.example",
    "https://a.example:x",
    "file:///",
  ]) {
    assert.equal(parsePattern(text), undefined, text);
  }
});

test("scheme, host and port all count", () => {
  const grants: Grant[] = [{ origin: MAIL, level: "read" }];
  assert.equal(decide(grants, ADA, MAIL), "read");
  for (const origin of ["http://mail.a.example", `${MAIL}:8443`, `${MAIL}.b.example`]) {
    assert.equal(decide(grants, ADA, origin), undefined, origin);
  }
});

test("a wildcard covers subdomains alone", () => {
  const grants: Grant[] = [{ origin: "https://*.a.example", level: "act" }];
  assert.equal(decide(grants, ADA, "https://x.y.a.example"), "act");
  for (const origin of [
    "https://a.example",
    "https://xa.example",
    `${MAIL}:8443`,
    "http://x.a.example",
  ]) {
    assert.equal(decide(grants, ADA, origin), undefined, origin);
  }
});

test("no grant reaches what is not a web site", () => {
  for (const origin of [
    "null",
    "",
    "*",
    "chrome://settings",
    "chrome-extension://abc",
    "file://",
  ]) {
    assert.equal(decide(EVERYWHERE, ADA, origin), "deny", origin);
  }
});

test("the most specific origin wins, even over a named agent's denial", () => {
  const wide: Grant[] = [
    { origin: "*", level: "deny", agent: "ada" },
    { origin: "https://*.example", level: "read" },
    { origin: "https://*.a.example", level: "confirm" },
  ];
  assertWinner(wide.slice(0, 2), "read");
  assertWinner(wide, "confirm");
  assertWinner([...wide, { origin: MAIL, level: "act" }], "act");
});

test("then a named agent wins, then denial", () => {
  const denied: Grant = { origin: MAIL, level: "deny" };
  assertWinner([denied, { origin: MAIL, level: "act", agent: "ada" }], "act");
  assertWinner([denied, { origin: MAIL, level: "act" }], "deny");
});

test("another agent's grant does not apply", () => {
  assert.equal(decide([{ origin: MAIL, level: "act", agent: "bob" }], ADA, MAIL), undefined);
});

test("a trailing dot does not escape a denial", () => {
  assert.equal(decide([...EVERYWHERE, { origin: MAIL, level: "deny" }], ADA, `${MAIL}.`), "deny");
});

test("an agent's scope and origins only narrow", () => {
  const reader = { id: "ada", scope: "read" } as const;
  assert.equal(decide(EVERYWHERE, reader, MAIL), "read");
  assert.equal(decide([{ origin: "*", level: "deny" }], reader, MAIL), "deny");
  assert.equal(decide([], { ...reader, origins: [MAIL] }, MAIL), undefined);
  assert.equal(decide(EVERYWHERE, { id: "ada", origins: ["https://*.a.example"] }, MAIL), "act");
  for (const origins of [[], ["https://b.example"], ["nonsense"]]) {
    assert.equal(decide(EVERYWHERE, { id: "ada", origins }, MAIL), "deny");
  }
});

test("blocking a site closes it, whichever grant opened it", () => {
  const forAda: Grant = { origin: MAIL, level: "act", agent: "ada" };
  const blocked = withSiteLevel([...EVERYWHERE, forAda], MAIL, "deny", [forAda]);
  assertWinner([...blocked, forAda], "deny");
  assert.equal(decide(blocked, ADA, "https://b.example"), "act");
});

test("a cap holds against every grant, and the most specific cap counts", () => {
  const caps: Grant[] = [
    { origin: "*", level: "deny" },
    { origin: "https://*.a.example", level: "confirm" },
  ];
  const limits = { readOnly: false, caps };
  assert.equal(
    decide([{ origin: MAIL, level: "act", agent: "ada" }], ADA, MAIL, limits),
    "confirm",
  );
  assert.equal(decide([], ADA, MAIL, limits), undefined);
  assert.equal(decide([], ADA, "https://b.example", limits), "deny");
  assert.equal(ceiling(ADA, MAIL, { readOnly: true, caps }), "read");
  assert.equal(ceiling({ id: "ada", scope: "read" }, MAIL, limits), "read");
  assert.equal(ceiling({ id: "ada", origins: [] }, MAIL, limits), "deny");
});

test("guard lies between confirm and act, in a policy's grants and in its caps", () => {
  const { grants, caps } = parsePolicy({
    grants: [{ origin: MAIL, level: "guard" }],
    caps: [{ origin: "*", level: "guard" }],
  });
  const limits = { readOnly: false, caps };
  assert.equal(decide(grants, ADA, MAIL), "guard");
  assert.equal(decide(EVERYWHERE, ADA, MAIL, limits), "guard");
  assert.equal(decide([{ origin: MAIL, level: "confirm" }], ADA, MAIL, limits), "confirm");
  const own: Grant[] = [{ origin: MAIL, level: "act", agent: "ada" }];
  assertWinner(withSiteLevel(own, MAIL, "guard", []), "guard");
});

test("a policy with a fault closes every site", () => {
  for (const fault of [{ caps: [{ origin: "bank", level: "deny" }] }, { readOnly: "yes" }]) {
    const policy = parsePolicy({ grants: EVERYWHERE, ...fault });
    assert.ok(policy.problem);
    assert.equal(decide(EVERYWHERE, ADA, MAIL, policy), "deny");
  }
});
