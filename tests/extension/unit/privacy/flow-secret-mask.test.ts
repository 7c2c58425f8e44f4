import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { clip } from "../../../../clients/extension/background/privacy/clip.ts";
import {
  maskFlowSecrets,
  setFlowSecrets,
} from "../../../../clients/extension/background/privacy/flow-secret-mask.ts";

afterEach(() => setFlowSecrets([]));

test("a secret is hidden however it is escaped", () => {
  const secret = 'pä*ss "w&r\\d"/😀';
  setFlowSecrets([secret]);
  for (const spelt of [
    secret,
    secret.toUpperCase(),
    encodeURIComponent(secret),
    encodeURIComponent(encodeURIComponent(secret)),
    new URLSearchParams({ a: secret }).toString().slice(2),
    JSON.stringify(secret).slice(1, -1),
    secret.replace("ä", "\\u00e4").replace("*", "\\*"),
    secret.replace("&", "&amp;").replaceAll('"', "&quot;"),
  ]) {
    assert.equal(maskFlowSecrets(`a=${spelt}&b`), "a=[secret]&b", spelt);
  }
});

test("a secret is hidden in base64, wherever it begins", () => {
  setFlowSecrets(["correct-horse-battery"]);
  for (const user of ["", "ada:", "adam:"]) {
    const hidden = maskFlowSecrets(btoa(`${user}correct-horse-battery`));
    assert.match(hidden, /^.{0,7}\[secret\].{0,3}$/, user);
  }
});

test("a cut leaves no part of a secret, and a guess at its start tells nothing", () => {
  setFlowSecrets(["correct-horse-battery"]);
  assert.equal(clip("It is correct-horse-battery, they say", 16), "It is [secret],…");
  assert.equal(maskFlowSecrets("correct-horse-batt…"), "correct-horse-batt…");
});

test("a short one counts only as a word, and a card's number also in groups", () => {
  setFlowSecrets(["123", "4111111111111111", "secret"]);
  assert.equal(
    maskFlowSecrets("e123 51234 cvc=123, a%3D123"),
    "e123 51234 cvc=[secret], a%3D[secret]",
  );
  assert.equal(maskFlowSecrets(maskFlowSecrets("4111 1111 1111 1111")), "[secret]");
});

test("the longest secret is hidden whole, and where the page cut it", () => {
  for (const secret of ["a/b+c=d-".repeat(512), "é\\".repeat(2048), "ab c\n".repeat(800).trim()]) {
    setFlowSecrets([secret]);
    assert.equal(maskFlowSecrets(`x ${secret} y`), "x [secret] y");
  }
  setFlowSecrets(["k-1.".repeat(200)]);
  assert.equal(maskFlowSecrets(`${"k-1.".repeat(70)} y`), "[secret] y");
});

test("a secret that could be read in many ways is found, and its near miss ends", () => {
  for (const secret of [`${"\\".repeat(40)}x`, `${"+ ".repeat(20)}x`, `${"%25".repeat(12)}x`]) {
    setFlowSecrets([secret]);
    assert.equal(maskFlowSecrets(`a ${secret}`), "a [secret]");
    const nearMiss = secret.slice(0, -1).repeat(10);
    assert.equal(maskFlowSecrets(nearMiss), nearMiss);
  }
});
