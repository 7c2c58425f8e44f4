import assert from "node:assert/strict";
import { test } from "node:test";
import { shownQuery } from "../../../../clients/extension/background/engine/receipt/shown-query.ts";
import {
  shownChange,
  shownText,
  shownUrl,
} from "../../../../clients/extension/background/engine/receipt/shown-text.ts";
import { WriteList } from "../../../../clients/extension/background/engine/receipt/write-list.ts";
import {
  mayHaveBeenSent,
  selectEntries,
} from "../../../../clients/extension/background/handlers/receipt-entries.ts";
import { setFlowSecrets } from "../../../../clients/extension/background/privacy/flow-secret-mask.ts";
import type { ReceiptStep, WriteEvent } from "../../../../clients/extension/protocol/receipt.ts";

const PAY = { time: 1000, method: "POST", address: "https://shop.example/pay" };
const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

function stepOf(changes: Partial<ReceiptStep> = {}): ReceiptStep {
  const line = { id: "a", time: 1, agent: { id: "owner" }, action: "click", outcome: "ok" };
  return { ...line, tabId: 1, controls: [], changes: [], events: [], ...changes };
}

function writesAfter(work: (list: WriteList, step: ReceiptStep) => void) {
  const step = stepOf();
  work(new WriteList(() => {}), step);
  return (step.events as WriteEvent[]).map(({ fate, status, times }) =>
    [fate, status, times].filter(Boolean).join(" "),
  );
}

test("a held write shows once, whichever report comes first and however it is redirected", () => {
  for (const isDecidedFirst of [true, false]) {
    const shown = writesAfter((list, step) => {
      if (!isDecidedFirst) list.onStarted("1", PAY, step);
      list.onDecided({ ...PAY, fate: "allowed" }, step);
      list.onStarted("1", PAY, step);
      list.onEnded("1", 201, 1100);
    });
    assert.deepEqual(shown, ["allowed 201"]);
  }
});

test("a denied write is not taken for a later one that went", () => {
  const shown = writesAfter((list, step) => {
    list.onDecided({ ...PAY, fate: "denied" }, step);
    list.onStarted("2", { ...PAY, time: 1500 }, step);
    list.onEnded("2", 200, 1600);
  });
  assert.deepEqual(shown, ["denied", "200"]);
});

test("a write that was answered is never marked as kept back", () => {
  const shown = writesAfter((list, step) => {
    list.onStarted("1", PAY, step);
    list.onEnded("1", 200, 1100);
    list.onDecided({ ...PAY, time: 1200, fate: "denied" }, step);
  });
  assert.deepEqual(shown, ["200", "denied"]);
});

test("a write that fails because it was denied shows once", () => {
  const shown = writesAfter((list, step) => {
    list.onDecided({ ...PAY, fate: "denied" }, step);
    list.onStarted("1", { ...PAY, time: 1010 }, step);
    list.onEnded("1", "ABORTED", 1020);
  });
  assert.deepEqual(shown, ["denied"]);
});

test("an allowed write that the page had given up shows once", () => {
  const shown = writesAfter((list, step) => {
    list.onStarted("1", PAY, step);
    list.onDecided({ ...PAY, fate: "allowed" }, step);
    list.onDecided({ ...PAY, fate: "abandoned" }, step);
  });
  assert.deepEqual(shown, ["abandoned"]);
});

test("repeats are counted, and a write without an end says so", () => {
  const shown = writesAfter((list, step) => {
    for (let count = 1; count <= 100; count++) {
      list.onStarted(`${count}`, { ...PAY, time: count * 1000 }, step);
      if (count < 100) list.onEnded(`${count}`, 200, count * 1000);
    }
    assert.equal(list.isWaiting(200_000), true);
    assert.equal(list.isWaiting(2_000_000), false);
  });
  assert.deepEqual(shown, ["200 99", "end not seen"]);
});

test("a step has room for so many writes, and counts the rest", () => {
  const [step, list] = [stepOf(), new WriteList(() => {})];
  for (let count = 0; count < 50; count++)
    list.onStarted(`${count}`, { ...PAY, address: `${PAY.address}/${count}` }, step);
  assert.deepEqual([step.events.length, step.omitted], [40, 10]);
});

test("a query keeps what can name an action, and no token or secret", () => {
  const shown = (query: string) => shownQuery([...new URLSearchParams(query)]);
  assert.equal(shown(""), undefined);
  assert.equal(shown("_task=mail&_unlock=loading17&_action=send"), "?_task=mail&_action=send&…");
  assert.equal(shown("r=post/löschen&op=2&draft"), "?r=post/löschen&op=2&draft");
  setFlowSecrets(["correcthorse"]);
  for (const query of [
    "password=tulip",
    "_token=abcdef",
    `k=${KEY}`,
    KEY,
    "c=737",
    "a=correcthorse",
  ])
    assert.equal(shown(query), "?…", query);
  setFlowSecrets([]);
});

test("writes that differ only in their query are kept apart", () => {
  const [save, send] = [
    { ...PAY, query: "?do=save" },
    { ...PAY, query: "?do=send" },
  ];
  const shown = writesAfter((list, step) => {
    list.onStarted("1", save, step);
    list.onStarted("2", send, step);
    list.onStarted("3", send, step);
    list.onDecided({ ...send, fate: "denied" }, step);
    for (const id of ["1", "3"]) list.onEnded(id, 200, 1100);
    list.isWaiting(200_000);
  });
  assert.deepEqual(shown, ["200", "denied end not seen", "200"]);
});

test("of a long text, the change is shown", () => {
  const start = "All work and no play. ".repeat(5000);
  const [before, after] = shownChange(`${start}Pay 90.`, `${start}Pay 900.`);
  assert.match(before, /^….{0,50}Pay 90\.$/);
  assert.match(after, /^….{0,50}Pay 900\.$/);
});

test("secrets are masked before a text is cut", () => {
  const padding = "word ".repeat(58);
  assert.doesNotMatch(shownText(padding + KEY), /a1B2/);
  assert.doesNotMatch(shownChange(`${padding}${KEY}x`, `${padding}${KEY}y`).join(), /a1B2|e5F6/);
  assert.doesNotMatch(shownUrl("https://a.example/reset?token=abc123def456"), /abc123/);
  setFlowSecrets(["correct horse"]);
  assert.doesNotMatch(shownChange("", "It is correct horse")[1], /horse/);
  setFlowSecrets([]);
});

test("a step's details take the place of its line in the log", () => {
  const old = { time: 0, agent: { id: "other" }, action: "open_tab, click", outcome: "ok" };
  const [done, running] = [stepOf(), stepOf({ id: "b", time: 2 })];
  const log = [{ ...old, id: "a", time: 1, agent: done.agent }, old];
  assert.deepEqual(selectEntries(log, [done, running], { limit: 9 }).entries, [running, done, old]);
  assert.deepEqual(selectEntries(log, [], { limit: 9, agentId: "other" }).entries, [old]);
  assert.equal(selectEntries(log, [done, running], { limit: 1, keepFrom: 1 }).entries.length, 2);
});

test("a value may have been sent by a write, or by a later click in its tab", () => {
  const fill = stepOf({ action: "fill" });
  const after = (changes: Partial<ReceiptStep>) =>
    mayHaveBeenSent(fill, [fill, stepOf({ time: 2, ...changes })]);
  const write: WriteEvent = { kind: "write", ...PAY };
  assert.equal(after({ action: "fill" }), false);
  assert.equal(after({ action: "click", tabId: 2 }), false);
  assert.equal(after({ action: "fill", events: [{ ...write, fate: "denied" }] }), false);
  assert.equal(after({ action: "fill", events: [write] }), true);
  assert.equal(after({ action: "click" }), true);
});
