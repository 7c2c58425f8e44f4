import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import {
  MAX_SEEN_IDS,
  ReplayGuard,
} from "../../../clients/extension/background/state/pairing/replay-guard.ts";
import { Seeded } from "./seeded.ts";

const START = 1_800_000_000_000;

/** `restart` gives what a new worker would load. */
function world(context: TestContext) {
  const state = { now: START, floor: 0, readsUpTo: 0, disk: new Map<string, number>() };
  const trueNow = Date.now;
  Date.now = () => state.now;
  context.after(() => (Date.now = trueNow));
  const restart = () =>
    new ReplayGuard(
      { ...state, expiries: new Map(state.disk) },
      {
        async saveReadWatermark(upTo) {
          state.readsUpTo = upTo;
        },
        add: async (id, expires) => void state.disk.set(id, expires),
        async raiseFloor(floor) {
          state.floor = floor;
          for (const [id, expires] of state.disk) if (expires <= floor) state.disk.delete(id);
        },
      },
    );
  return { state, restart };
}

test("an envelope is good from now until twice the skew", (context) => {
  const seen = world(context).restart();
  seen.admit({ id: "a", expires: START }, true);
  seen.admit({ id: "b", expires: START + 120_000 }, true);
  assert.throws(() => seen.admit({ id: "c", expires: START - 1 }, true), /came late/);
  assert.throws(() => seen.admit({ id: "d", expires: START + 120_001 }, true), /clocks/);
  assert.throws(() => seen.admit({ id: "b", expires: START + 120_000 }, true), /before/);
});

test("a full table refuses, forgets nothing, and has room again once ids expire", (context) => {
  const { state, restart } = world(context);
  const [seen, expires] = [restart(), START + 120_000];
  assert.ok(MAX_SEEN_IDS > 3 * 6000);
  for (let id = 0; id < MAX_SEEN_IDS; id++) seen.admit({ id: `${id}`, expires }, true);
  assert.throws(() => seen.admit({ id: "more", expires }, false), /its limit/);
  assert.throws(() => seen.admit({ id: "0", expires }, false), /before/);
  state.now = expires + 1;
  seen.admit({ id: "more", expires: state.now + 60_000 }, true);
  assert.equal(state.disk.size, 1);
});

test("a clock that was far ahead for a while locks nothing out", (context) => {
  const { state, restart } = world(context);
  const seen = restart();
  seen.admit({ id: "a", expires: START + 60_000 }, true);
  state.now += 86_400_000;
  assert.throws(() => seen.admit({ id: "b", expires: START + 61_000 }, true), /clocks/);
  state.now = START + 2000;
  assert.throws(() => seen.admit({ id: "a", expires: START + 60_000 }, true), /set back/);
  seen.admit({ id: "c", expires: START + 62_000 }, true);
});

test("a new worker refuses the reads of the last, and no action that it has not seen", (context) => {
  const { restart } = world(context);
  const expires = START + 60_000;
  const seen = restart();
  for (const later of [0, 400, 900])
    seen.admit({ id: `${later}`, expires: expires + later }, false);
  const next = restart();
  assert.throws(() => next.admit({ id: "900", expires: expires + 900 }, false), /restarted/);
  next.admit({ id: "action", expires }, true);
  next.admit({ id: "new", expires: expires + 1001 }, false);
});

test("after a write that failed, the next read writes again, and no lower", async () => {
  const written: number[] = [];
  const saveReadWatermark = async (upTo: number) => {
    if (written.push(upTo) === 1) throw new Error("The disk is full");
  };
  const nothing = async () => {};
  const stored = { floor: 0, readsUpTo: 0, expiries: new Map() };
  const seen = new ReplayGuard(stored, { add: nothing, raiseFloor: nothing, saveReadWatermark });
  const expires = Date.now() + 100_000;
  await assert.rejects(seen.admit({ id: "a", expires }, false));
  await seen.admit({ id: "b", expires: expires - 5000 }, false);
  assert.deepEqual(written, [expires + 1000, expires + 1000]);
});

test("no run of replays, restarts and clock changes lets an envelope in twice", (context) => {
  const { state, restart } = world(context);
  const random = new Seeded(7);
  const sent = [{ id: "first", expires: START + 60_000 }];
  const admitted = new Set<string>();
  let seen = restart();
  for (let round = 0; round < 20_000; round++) {
    if (random.below(20) === 0) seen = restart();
    if (random.below(10) === 0) state.now += random.below(200_000) - 70_000;
    if (random.below(3) === 0) sent.push({ id: `${round}`, expires: state.now + 60_000 });
    const envelope = random.pick(sent.slice(-1 - random.below(20)));
    try {
      seen.admit(envelope, Number(envelope.id) % 2 === 0);
    } catch {
      continue;
    }
    assert.ok(!admitted.has(envelope.id), `round ${round}`);
    admitted.add(envelope.id);
  }
  assert.ok(admitted.size > 1000);
});
