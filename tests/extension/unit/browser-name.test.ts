import assert from "node:assert/strict";
import { test } from "node:test";
import { browserName } from "../../../clients/extension/background/platform/browser-name.ts";

function nameFor(...brands: string[]) {
  return browserName({ userAgentData: { brands: brands.map((brand) => ({ brand })) } });
}

test("a browser goes by its own brand", () => {
  assert.equal(nameFor("Not;A=Brand", "Chromium", "Microsoft Edge"), "Microsoft Edge");
  assert.equal(nameFor("Brave", "Not_A Brand", "Chromium"), "Brave");
  assert.equal(nameFor("Not/A)Brand", "Chromium"), "Chromium");
  assert.equal(browserName({}), "Chromium");
});
