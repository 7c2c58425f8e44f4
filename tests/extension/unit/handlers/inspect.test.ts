import assert from "node:assert/strict";
import { test } from "node:test";
import { parseReport } from "../../../../clients/extension/background/handlers/inspect/react-tree.ts";
import { isFieldName, maskName } from "../../../../clients/extension/protocol/key-names.ts";
import { describeItem } from "../../../../clients/extension/protocol/stored-items.ts";

const base64 = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
const SECONDS = 1_900_000_000;
const JWT = `${base64({ alg: "none" })}.${base64({ exp: SECONDS })}.c2ln`;

test("names from code stay", () => {
  const fields = ["onClick", "aria-label", "isLoading", "user_id", "line1", "$ref", "htmlURL", "x"];
  for (const name of [...fields, "dangerouslySetInnerHTML"]) assert.ok(isFieldName(name), name);
  const stored = ["PHPSESSID", "JSESSIONID", "csrftoken", "__Host-next-auth.csrf-token", "_ga"];
  for (const name of [...stored, "persist:root", "i18nextLng"]) assert.equal(maskName(name), name);
});

test("keys that are data go", () => {
  const masked = {
    "ada@example.com": "…",
    "draft:ada.king@example.com:body": "draft:…:body",
    "cart_3f2b8c1e-face-4b7d-9a21-77c0d5e1ab90": "cart_…",
    "sb-xkqzhwbtrmplvncdfgjs-auth-token": "sb-…-auth-token",
    token_aBcDeFgHiJkLmNoP: "token_…",
    "reset=opensesame": "reset=…",
    hunter2: "…",
    "4242424242424242": "…",
    [JWT]: "…",
  };
  for (const [name, shown] of Object.entries(masked)) {
    assert.equal(maskName(name), shown);
    assert.ok(!isFieldName(name), name);
  }
});

test("an expiry is found however it is wrapped", () => {
  const nested = (value: object) => JSON.stringify({ auth: JSON.stringify(value) });
  const cookie = encodeURIComponent(JSON.stringify({ token: JWT }));
  for (const value of [JWT, `Bearer ${JWT}`, nested({ JWT }), cookie, `base64-${base64({ JWT })}`])
    assert.equal(describeItem("a", value).jwtExpires, SECONDS * 1000, value);
  for (const [name, value] of [
    ["a", nested({ expires_at: SECONDS })],
    ["a", JSON.stringify({ manager: { expirationTime: SECONDS * 1000 } })],
    ["a", JSON.stringify({ expiresOn: new Date(SECONDS * 1000) })],
    ["token_expiry", `${SECONDS}`],
  ])
    assert.equal(describeItem(name, value).fieldExpires, SECONDS * 1000, value);
  const others = JSON.stringify({ expires_in: 3600, exp: "12/30", expiry: 1230, regexp: SECONDS });
  assert.equal(describeItem("a", others).fieldExpires, undefined);
});

test("a report that is not a tree of the announced elements is refused", () => {
  const chain = Array.from({ length: 5000 }, (_, depth) => ({ depth, name: "A" }));
  for (const parts of [[{ depth: 1, name: "A" }], [{ depth: 0 }], [null], "parts", chain])
    assert.equal(parseReport(JSON.stringify({ parts }), []), undefined);
  assert.equal(parseReport("{", []), undefined);
});
