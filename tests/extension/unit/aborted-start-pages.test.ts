import assert from "node:assert/strict";
import { test } from "node:test";
import { retryAbortedStartPages } from "../../../clients/extension/background/platform/aborted-start-pages.ts";

const START = "https://shop.example/";
let lastId = 0;

/** Gives the addresses that a tab is sent to. It is lost, but for each of `states` in turn. */
async function restartsOf(states: object[], downloads: object[] = []): Promise<string[]> {
  const lost = { url: "", pendingUrl: START, status: "complete", lastAccessed: Date.now() };
  const id = ++lastId;
  const look = () => ({ id, ...lost, ...(states.length > 1 ? states.shift() : states[0]) });
  const restarts: string[] = [];
  const tabs = {
    query: async () => [look()],
    get: async () => look(),
    update: async (_: number, { url }: { url: string }) => restarts.push(url),
  };
  Object.assign(globalThis, { chrome: { tabs, downloads: { search: async () => downloads } } });
  await retryAbortedStartPages();
  await retryAbortedStartPages();
  return restarts;
}

test("a lost start page is started again, once", async () => {
  assert.deepEqual(await restartsOf([{}]), [START]);
});

test("so is one that is lost a moment later", async () => {
  assert.deepEqual(await restartsOf([{ status: "loading" }, { status: "loading" }, {}]), [START]);
});

test("a start page that is only slow is left to arrive", async () => {
  const loading = { status: "loading" };
  assert.deepEqual(await restartsOf([loading, loading, { url: START }]), []);
});

test("a download is not fetched twice", async () => {
  assert.deepEqual(await restartsOf([{}], [{ url: START }]), []);
});

for (const [name, state] of Object.entries({
  "has a page": { url: "https://mail.example/" },
  "a page opened": { openerTabId: 7 },
  "is old": { lastAccessed: Date.now() - 120_000 },
  "waits for no web page": { pendingUrl: "chrome://newtab/" },
})) {
  test(`a tab that ${name} is left alone`, async () => {
    assert.deepEqual(await restartsOf([state]), []);
  });
}
