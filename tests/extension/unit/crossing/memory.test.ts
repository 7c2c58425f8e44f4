import assert from "node:assert/strict";
import { test } from "node:test";
import { Memory } from "../../../../clients/extension/background/crossing/memory.ts";

const [MAIL, FORUM, SHOP] = [
  "https://mail.example",
  "https://forum.example",
  "https://shop.example",
];

function sessionStorage() {
  const items: Record<string, unknown> = { other: 1 };
  return {
    items,
    get: async () => structuredClone(items),
    set: async (more: object) => void Object.assign(items, more),
    remove: async (names: string | string[]) => {
      for (const name of [names].flat()) delete items[name];
    },
  };
}

const read = (memory: Memory, origin: string, text: string) =>
  memory.of("a").noteShown(text, [origin], []);
const knows = (memory: Memory, text: string, agent = "a") =>
  memory.of(agent).find(text, FORUM).length > 0;

test("hashes and answers outlive the worker, for their agent alone, until they are erased", async () => {
  const storage = sessionStorage();
  const first = await Memory.load(storage);
  read(first, MAIL, "Gate code PELICAN-77");
  first.of("a").allow(MAIL, SHOP);
  assert.doesNotMatch(JSON.stringify(storage.items), /pelican/i);

  const second = await Memory.load(storage);
  assert.deepEqual([knows(second, "PELICAN-77"), knows(second, "PELICAN-77", "b")], [true, false]);
  assert.ok(second.of("a").isAllowed(MAIL, SHOP));
  assert.ok(!second.of("a").isAllowed(SHOP, MAIL) && !second.of("b").isAllowed(MAIL, SHOP));

  await Memory.erase(storage);
  assert.deepEqual(storage.items, { other: 1 });
});

test("a site that floods the memory pushes out only its own text", async () => {
  const storage = sessionStorage();
  const memory = await Memory.load(storage, 1000);
  read(memory, MAIL, "Code 482913");
  for (let code = 711_111; code < 711_311; code++) read(memory, SHOP, `${code}`);
  assert.deepEqual(
    ["482913", "711111", "711310"].map((code) => knows(memory, code)),
    [true, false, true],
  );
  assert.ok(Object.keys(storage.items).length < 25);
});
