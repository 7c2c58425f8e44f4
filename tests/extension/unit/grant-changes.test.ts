import assert from "node:assert/strict";
import { test } from "node:test";
import {
  limitsIn,
  withGrant,
  withoutGrant,
  withSiteLevel,
} from "../../../clients/extension/protocol/grant-changes.ts";
import {
  decide,
  type Grant,
  inForce,
  isBelow,
  LEVELS,
  type Level,
  sameSubject,
} from "../../../clients/extension/protocol/grant-rules.ts";

const MAIL = "https://mail.a.example";
const END = 1000;
const AGENTS = ["ada", "bob", "eve"];

const grant = (level: Level, more: Partial<Grant> = {}): Grant => ({
  origin: MAIL,
  level,
  ...more,
});
const levelAt = (grants: Grant[], now: number, id = "ada") =>
  decide(inForce(grants, now), { id }, MAIL);

test("a block returns after an hour that was chosen with the level, or after it", () => {
  const atOnce = withGrant([grant("deny")], grant("read", { expiresAt: END }));
  let stepwise = withSiteLevel([grant("deny")], MAIL, "act", []);
  stepwise = withSiteLevel(stepwise, MAIL, "read", []);
  stepwise = withGrant(stepwise, grant("read", { expiresAt: END }));
  for (const grants of [atOnce, stepwise]) {
    assert.deepEqual([levelAt(grants, 0), levelAt(grants, END)], ["read", "deny"]);
    assert.equal(levelAt(withSiteLevel(grants, MAIL, "act", []), END), "deny");
    assert.equal(levelAt(withoutGrant(grants, grant("read")), 0), "deny");
    assert.equal(levelAt(withGrant(grants, grant("read")), END), "read");
  }
});

test("a lower level returns after an hour, and a higher one does not", () => {
  assert.equal(levelAt(withGrant([grant("read")], grant("act", { expiresAt: END })), END), "read");
  const lowered = withGrant([grant("act")], grant("read", { expiresAt: END }));
  assert.equal(levelAt(lowered, END), undefined);
});

test("a lowering does not end with the hour of the grant that it lowered", () => {
  const timed = grant("act", { expiresAt: END });
  const wide = grant("act", { origin: "*", agent: "ada" });
  assert.equal(levelAt(withSiteLevel([timed, wide], MAIL, "read", []), END), "read");
  assert.equal(levelAt(withSiteLevel([timed], MAIL, "read", []), END), undefined);
  assert.equal(levelAt(withSiteLevel([timed], MAIL, "deny", []), END), "deny");
});

test("whatever grants there are, a site's level bounds every agent and lifts no agent's own limit", () => {
  let seed = 7;
  const pick = <T>(items: readonly T[]): T => {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length] as T;
  };
  const someGrants = (count: number) =>
    Array.from({ length: count }, () =>
      grant(pick(LEVELS), {
        origin: pick([MAIL, "https://*.a.example", "*"]),
        agent: pick([undefined, "ada", "bob"]),
      }),
    );
  for (let round = 0; round < 3000; round++) {
    const own = someGrants(5)
      .map((each) => ({ ...each, expiresAt: pick([undefined, END]) }))
      .reduce(withGrant, []);
    const [policy, level] = [someGrants(pick([0, 2])), pick(LEVELS)];
    const changed = withSiteLevel(own, MAIL, level, policy);
    const context = JSON.stringify({ own, policy, level });
    assert.ok(changed.every((a) => changed.filter((b) => sameSubject(a, b)).length === 1));
    const common = levelAt([...own, ...policy], 0, "eve");
    for (const id of AGENTS) {
      const before = levelAt([...own, ...policy], 0, id);
      const after = levelAt([...changed, ...policy], 0, id);
      assert.ok(after && !isBelow(level, after), context);
      if (before && common && isBelow(before, common)) assert.ok(!isBelow(before, after), context);
    }
  }
});

test("a waiting grant gives nothing, and still lowers a wider one, also once discarded", () => {
  const wide = [grant("act", { origin: "*", agent: "ada" })];
  const limits = { readOnly: false, caps: [], waiting: [grant("read")] };
  assert.equal(decide(wide, { id: "ada" }, MAIL, limits), "read");
  assert.equal(decide(wide, { id: "bob" }, MAIL, limits), undefined);
  assert.deepEqual(limitsIn(grant("read"), wide), [grant("read", { agent: "ada" })]);
  assert.deepEqual(limitsIn(grant("act"), wide), []);
});
