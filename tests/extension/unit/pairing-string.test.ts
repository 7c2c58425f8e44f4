import assert from "node:assert/strict";
import { test } from "node:test";
import { parsePairingString } from "../../../clients/extension/protocol/pairing-string.ts";
import { allowsRelay, parsePolicy } from "../../../clients/extension/protocol/policy.ts";
import { parsePresets } from "../../../clients/extension/protocol/presets.ts";
import { VALIDATORS } from "../../../clients/extension/protocol/settings.ts";
import { Seeded } from "./seeded.ts";

const INVITATION = {
  url: "wss://relay.example/ws",
  id: "p0123456789ab",
  ticket: "0f".repeat(16),
  secret: Buffer.alloc(32, 0xfb).toString("base64"),
  key: Buffer.alloc(32, 7).toString("base64"),
};
const spelled = (fields: unknown) =>
  `bbpair1_${Buffer.from(JSON.stringify(fields)).toString("base64url")}`;
const STRING = spelled(INVITATION);

test("line breaks, space, quotes and unknown fields do no harm", () => {
  const wrapped = ` "${STRING.replace(/.{60}/g, "$&\r\n  ")}"\u200b\n`;
  for (const text of [STRING, wrapped, spelled({ ...INVITATION, newer: 1 })]) {
    assert.deepEqual(parsePairingString(text), INVITATION);
  }
});

test("a string that is cut anywhere says so", () => {
  for (let length = "bbpair1_".length; length < STRING.length; length++) {
    assert.throws(() => parsePairingString(STRING.slice(0, length)), /cut short/);
  }
});

test("another version, other text and a bad relay each have their own words", () => {
  assert.throws(() => parsePairingString(STRING.replace("1", "2")), /Update the extension/);
  assert.throws(() => parsePairingString("a-shared-token"), /starts with bbpair1_/);
  for (const url of ["https://a.example", "wss://user:word@a.example", "javascript:1"]) {
    assert.throws(() => parsePairingString(spelled({ ...INVITATION, url })), /no usable relay/);
  }
});

test("a pairing string is never taken for a token, which the relay would see", () => {
  assert.match(VALIDATORS.token(STRING) ?? "", /pairing string/);
  assert.deepEqual(parsePresets(JSON.stringify({ pair: STRING })), { pair: INVITATION });
  assert.throws(() => parsePresets(JSON.stringify({ pair: STRING, token: "t".repeat(20) })));
});

test("a policy's relay is the only one", () => {
  const policy = parsePolicy({ relayUrl: "wss://Relay.example:443" });
  assert.ok(allowsRelay(policy, "wss://relay.example/"));
  for (const url of [
    "ws://relay.example",
    "wss://relay.example/x",
    "wss://relay.example.net",
    "",
  ]) {
    assert.ok(!allowsRelay(policy, url), url);
  }
  assert.ok(allowsRelay(parsePolicy({}), "ws://any.example"));
  assert.match(parsePolicy({ relayUrl: "relay.example" }).problem ?? "", /relayUrl/);
});

test("any damage gives a usable invitation, or a refusal that quotes nothing", () => {
  const random = new Seeded(5);
  const outcomes = new Set<string>();
  for (let round = 0; round < 5000; round++) {
    const at = random.below(STRING.length);
    const stray = String.fromCharCode(random.below(round % 3 ? 128 : 0x10000));
    const text = random.pick([
      STRING.slice(0, at) + stray + STRING.slice(at + random.below(3)),
      spelled({ ...INVITATION, [random.pick(Object.keys(INVITATION))]: random.value() }),
      spelled(random.value()),
    ]);
    let invitation: typeof INVITATION;
    try {
      invitation = parsePairingString(text);
    } catch (error) {
      outcomes.add((error as Error).message);
      continue;
    }
    outcomes.add("accepted");
    assert.match(new URL(invitation.url).protocol, /^wss?:$/);
    assert.match(`${invitation.id} ${invitation.ticket}`, /^p[0-9a-f]{12} [0-9a-f]{32}$/);
    for (const key of [invitation.secret, invitation.key]) assert.equal(atob(key).length, 32);
  }
  assert.ok(outcomes.has("accepted"));
  assert.ok(outcomes.size <= 5, [...outcomes].join("\n"));
});
