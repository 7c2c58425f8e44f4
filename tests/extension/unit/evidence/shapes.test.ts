import assert from "node:assert/strict";
import { test } from "node:test";
import { nameFilter } from "../../../../clients/extension/background/evidence/disclose-details.ts";
import { KnownSecrets } from "../../../../clients/extension/background/evidence/known-secrets.ts";
import {
  shapeOfJson,
  withNames,
} from "../../../../clients/extension/background/evidence/shapes.ts";

function disclosed(json: unknown) {
  return withNames(shapeOfJson(json), nameFilter(new KnownSecrets()));
}

function shownAmong(names: string[]): string[] {
  const shape = disclosed(Object.fromEntries(names.map((name) => [name, 1])));
  return Object.keys(shape.fields ?? {});
}

test("the names that programmers choose are kept", () => {
  const names = `id address_line_2 ipv4Address sha256 oauth2_client_id x-api-key user[emails][0] @type
    $filter page.size größe 名前 ctl00$Main$txtName __RequestVerificationToken .AspNetCore.Cookies
    __Host-session isEmailNotificationEnabledForUser default_allow_maintainer_edit __proto__`;
  assert.deepEqual(shownAmong(names.split(/\s+/)), names.split(/\s+/));
});

test("a name that is data is left out", () => {
  const names = ["ada@example.com", "Ada Lovelace", "42", "+15550100", "user_1234567", "/home/ada"];
  const ids = [
    "a8Fk29xQ",
    "fabcdeff-abcd-4bcd-abcd-abcdefabcdef",
    "sk_live_aBcDeFgHiJkLmNoPqRsTuVwX",
  ];
  assert.deepEqual(shownAmong([...names, ...ids]), []);
});

test("so are the names under which like records are filed", () => {
  const record = { role: "admin" };
  const shape = disclosed({ ada: record, bo: record, cy: record });
  assert.deepEqual(shape, { type: "object", fields: {}, partial: true });
});

test("a long list of like items is whole, and leaves room for what follows it", () => {
  const { fields } = shapeOfJson({ rows: Array(900).fill({ id: 1 }), last: true });
  const items = [{ type: "object", fields: { id: { type: "integer" } } }];
  assert.deepEqual(fields, { rows: { type: "array", items }, last: { type: "boolean" } });
});

test("a body that is too wide or too deep gives a small shape that says so", () => {
  const wide = shapeOfJson(
    Object.fromEntries(Array.from({ length: 9000 }, (_, n) => [`k${n}`, 1])),
  );
  assert.ok(wide.partial && JSON.stringify(wide).length < 20_000);
  const deep = JSON.stringify(shapeOfJson(JSON.parse(`${"[".repeat(5000)}${"]".repeat(5000)}`)));
  assert.ok(deep.includes("unknown") && deep.length < 1000);
});

test("a path keeps the number of its segments", () => {
  const secrets = new KnownSecrets();
  secrets.addField("first/second");
  assert.equal(secrets.redactUrl("https://a.test/f/first/second/raw"), "https://a.test/f/…/…/raw");
  assert.equal(secrets.redactUrl("https://a.test/token:abc/x/y").split("/").length, 6);
});
