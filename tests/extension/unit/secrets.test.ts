// The table of cases is the one that the server's test_secret_words.py runs too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { maskStretch } from "../../../clients/extension/background/privacy/mask-file.ts";
import { redactText } from "../../../clients/extension/background/privacy/redact.ts";
import {
  maskUrl,
  rememberPrivateParameters,
  titleWithoutAddress,
} from "../../../clients/extension/background/privacy/urls.ts";
import { MASK, maskText } from "../../../clients/extension/protocol/find-secrets.ts";
import { isSecretKind, kindOfName } from "../../../clients/extension/protocol/secret-words.ts";
import data from "../../../shared/browserbridge_shared/secret_words.json" with { type: "json" };
import cases from "../../shared/secret_cases.json" with { type: "json" };

const RANDOM = "0f1e2d3c4b5a69788796a5b4c3d2e1f0";
const SECRET = /«[^»]*»/g;
const plain = (text: string) => text.replace(/[«»]/g, "");

/** Compares all at once, so that a failure lists every case that differs. */
function assertEach(
  texts: string[],
  run: (text: string) => unknown,
  wanted = (text: string) => text,
) {
  assert.deepEqual(
    texts.filter((text) => run(text) !== wanted(text)).map((text) => [text, run(text)]),
    [],
  );
}

test("each of at least 20 languages has words for every kind of secret", () => {
  const whole = Object.values(data.languages).filter(
    (words) => words.password && words.code && words.key && words.phrase,
  );
  assert.ok(whole.length >= 20);
});

test("a name has its kind", () => {
  const kindOf = (name: string) => (isSecretKind(kindOfName(name)) ? kindOfName(name) : "ordinary");
  for (const [kind, names] of Object.entries(cases.names)) assertEach(names, kindOf, () => kind);
});

test("a secret is masked, and nothing around it", () => {
  assertEach(
    [...cases.masked, ...cases.maskedInPages],
    (text) => maskText(plain(text)),
    (text) => text.replace(SECRET, MASK),
  );
});

test("ordinary text stays, and so does a mask", () => {
  const masked = cases.masked.map((text) => text.replace(SECRET, MASK));
  assertEach([...cases.readable, ...cases.readableInPages, ...masked], (text) => maskText(text));
});

test("evidence loses the same secrets, and keeps the same ids", () => {
  const left = (text: string) => {
    const words = plain(text.match(SECRET)?.[0] ?? "").split(/\s/);
    return words.filter((word) => redactText(plain(text)).includes(word)).join();
  };
  assertEach(cases.masked, left, () => "");
  assertEach(cases.readable, redactText);
});

test("an address loses its secrets alone", () => {
  const addresses = [
    `/w?action=revert&token=«${RANDOM}%2B%5C»&title=Holiday_plan`,
    "/login?user=ann&passwort=«swordfish»",
    `/cb?code=«${RANDOM}»&lang=de#access_token=«abc»&expires_in=3600`,
    `/f?X-Amz-Signature=«${RANDOM}»`,
    `/go?next=«%2Fx%3Ftoken%3D${RANDOM}»`,
    `/reset-password/«${RANDOM}»/form`,
    "/reset/MQ/«c1x2ab-9f8e7d6c5b4a»/",
    `/#/invite/«${RANDOM}»`,
    `/keys/«demo_key_${RANDOM}»`,
    "/pay?n=«4111111111111111»",
    `/x;jsessionid=«${RANDOM}»`,
    `/commit/${RANDOM}?diff=split#L12`,
    `/find?code=US&key=PROJ-1234&token=ETH&session=morning&author=ann&hash=${RANDOM}`,
    `/list?pageToken=${RANDOM}&order=4539578763621486`,
    "/api-keys/3f2504e0-4f89-11d3-9a0c-0305e82c3301",
    "/orders/confirmation/3f2504e0-4f89-11d3-9a0c-0305e82c3301",
    "/help/reset/how-to-reset-a-router-in-2026",
  ].map((path) => `https://a.example${path}`);
  assertEach(
    addresses,
    (url) => maskUrl(plain(url)),
    (url) => url.replace(SECRET, "…"),
  );
  const bare = `a.example/reset/${RANDOM}`;
  assert.equal(titleWithoutAddress(bare, `https://${bare}`), "");
});

test("what a form sent is masked by its value, and the same name stays readable", () => {
  rememberPrivateParameters("https://b.example/w", [["id", "a1b2c3d4"], ["f1"]]);
  assert.equal(maskUrl("https://b.example/w?id=a1b2c3d4&f1=x"), "https://b.example/w?id=…&f1=…");
  assert.equal(maskUrl("https://b.example/w?id=e5f6a7b8"), "https://b.example/w?id=e5f6a7b8");
});

function maskLines(lines: string[]): string[] {
  const text = lines.join("\n");
  return maskStretch(text, 0, text.length).split("\n");
}

test("a header may stand below a title, and far above the stretch that is masked", () => {
  for (const head of [
    "Logins;\nsite;password\n",
    "| Logins |  |\n|---|---|\n| site | password |\n",
  ]) {
    const row = (secret: string) =>
      head[0] === "|" ? `| shop | ${secret} |\n` : `shop;${secret}\n`;
    const text = head + row("Tr0ub4dor&3x").repeat(5000);
    assert.equal(
      maskStretch(text, text.lastIndexOf("\n", text.length - 2) + 1, text.length),
      row(MASK),
    );
  }
});

test("a column is masked in a record of several lines, and a row of units is kept", () => {
  const lines = ["site,note,fee,password", ",,$,", 'shop,"first', 'second",2,Tr0ub4dor&3x'];
  assert.deepEqual(maskLines(lines), [...lines.slice(0, 3), `second",2,${MASK}`]);
});

test("a label in a table's row masks the cell beside it", () => {
  const lines = ["| Account | shop |", "|---|---|", "| **Password** | Tr0ub4dor&3x |"];
  assert.equal(maskLines(lines)[2], `| **Password** | ${MASK} |`);
});

test("a secret that two stretches share is masked in both", () => {
  const text = "Password: Tr0ub4dor&3x here";
  assert.equal(maskStretch(text, 0, 14), `Password: ${MASK}`);
  assert.ok(maskStretch(text, 14, text.length).startsWith(MASK));
});

test("a file's columns go by their headers", () => {
  assert.deepEqual(maskLines(["site,order,password", 'shop,4539578763621486,"open, sesame"']), [
    "site,order,password",
    `shop,4539578763621486,"${MASK}"`,
  ]);
});

// Quadratic work on any of these would take minutes.
test("a text that repeats the start of a secret is read to its end", { timeout: 60_000 }, () => {
  const starts = ["a", "1", "1 ", "a=", "key_", "eyJ", "sk-", "://a:", 'a:"', "a\n", "apple ", " "];
  for (const start of [...starts, "password=", "a1-", "?a", "-----BEGIN PRIVATE KEY-----\n"]) {
    const text = `${start.repeat(20_000 / start.length)}\nend`;
    assert.ok(maskText(text).endsWith("end"));
    assert.ok(maskUrl(`https://a.example/${text}&a=end`).endsWith("end"));
  }
});
