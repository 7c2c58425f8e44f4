import assert from "node:assert/strict";
import { test } from "node:test";
import { parsePresets } from "../../../clients/extension/protocol/presets.ts";
import { isUnencrypted, VALIDATORS } from "../../../clients/extension/protocol/settings.ts";

test("a relay address is ws or wss, and carries no secret", () => {
  assert.equal(VALIDATORS.url("wss://relay.example/bridge"), undefined);
  for (const url of [
    "",
    "relay.example",
    "https://relay.example",
    "ws://",
    "ws://a:b@relay.example",
    "wss://relay.example?token=x",
    "wss://relay.example#",
  ]) {
    assert.ok(VALIDATORS.url(url), url);
  }
});

test("only ws:// beyond this machine and the tailnet is in the clear", () => {
  for (const host of [
    "localhost",
    "127.0.0.1",
    "[::1]",
    "box.tail1.ts.net",
    "100.64.0.1",
    "100.127.9.9",
    "[fd7a:115c:a1e0::1]",
  ]) {
    assert.equal(isUnencrypted(`ws://${host}:8787`), false, host);
  }
  for (const host of [
    "192.168.1.2",
    "100.63.0.1",
    "100.128.0.1",
    "127.0.0.1.a.example",
    "notlocalhost",
    "ts.net.a.example",
    "box.local",
  ]) {
    assert.equal(isUnencrypted(`ws://${host}:8787`), true, host);
    assert.equal(isUnencrypted(`wss://${host}`), false, host);
  }
});

test("presets are all optional, and origins get their one spelling", () => {
  assert.deepEqual(parsePresets('{"label": null, "future": 1}'), {});
  assert.deepEqual(
    parsePresets('{"allow": [{"origin": "https://A.example:443/", "level": "deny"}]}'),
    {
      allow: [{ origin: "https://a.example", level: "deny" }],
    },
  );
});

test("broken presets name their fault, and never quote the token", () => {
  for (const [text, fault] of [
    ['{"token": s3cret}', /JSON/],
    ["[]", /JSON object/],
    ['{"token": "s3cret"}', /"token"/],
    ['{"url": "http://a.example"}', /"url"/],
    ['{"connect": "false"}', /"connect"/],
    ['{"allow": "*"}', /"allow"/],
    ['{"allow": [null]}', /not a site/],
    ['{"allow": [{"origin": "https://a.example/inbox", "level": "act"}]}', /not a site/],
    ['{"allow": [{"origin": "*", "level": "all"}]}', /level/],
  ] as const) {
    assert.throws(
      () => parsePresets(text),
      ({ message }: Error) => fault.test(message) && !message.includes("s3cret"),
    );
  }
});
