import assert from "node:assert/strict";
import { test } from "node:test";
import { isConsentPage } from "../../../clients/extension/protocol/consent-page.ts";

test("the consent page is known under every spelling", () => {
  const paths = [
    "/browserbridge-consent",
    "/browserbridge-consent/abc?x#y",
    "/BrowserBridge-Consent",
    "/%62rowserbridge%2Dconsent/%ff%",
    "//browserbridge-consent",
    "/%2fbrowserbridge-consent",
    "\\browserbridge-consent",
    "/a/../browserbridge-consent",
    "/a/..%2Fbrowserbridge-consent",
    "/browserbridge-consent/..%2Fa",
    "/browser\nbridge-consent",
  ];
  for (const path of paths) assert.ok(isConsentPage(`https://a.example${path}`), path);
});

test("a page that only mentions it is another page", () => {
  for (const path of ["/", "/docs/browserbridge-consent", "/?next=/browserbridge-consent", "/%"]) {
    assert.ok(!isConsentPage(`https://a.example${path}`), path);
  }
  assert.ok(!isConsentPage(undefined));
});
