import assert from "node:assert/strict";
import { test } from "node:test";
import { readPresetsFile } from "../../../clients/extension/background/permissions/presets-file.ts";

function readWith(fetch: () => Promise<object>) {
  Object.assign(globalThis, { fetch, chrome: { runtime: { getURL: String } } });
  return readPresetsFile();
}

test("a missing file is none, however the browser tells of it", async () => {
  const fail = () => Promise.reject(new TypeError("Failed to fetch"));
  const abort = () => Promise.reject(new DOMException("The operation was aborted.", "AbortError"));
  assert.equal(await readWith(fail), undefined);
  assert.equal(await readWith(async () => ({ ok: false })), undefined);
  assert.equal(await readWith(async () => ({ ok: true, text: abort })), undefined);
});

test("a file can grant the level guard", async () => {
  const allow = [{ origin: "https://a.example", level: "guard" }];
  const file = await readWith(async () => Response.json({ allow }));
  assert.deepEqual(file?.presets.allow, allow);
});

test("a broken file is an empty one with a problem", async () => {
  const file = await readWith(async () => new Response("{"));
  assert.deepEqual(file?.presets, {});
  assert.ok(file?.problem);
});
