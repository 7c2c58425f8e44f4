// Times the extension's part of sealing. bench/sealing.py runs it inside the real worker.

import { randomHex } from "../clients/extension/background/lib/random-id.ts";
import { Envelopes } from "../clients/extension/background/relay/envelopes.ts";
import { write } from "../clients/extension/background/state/pairing/database.ts";
import type { Pairing } from "../clients/extension/background/state/pairing/pairings.ts";
import {
  eraseReplayState,
  replayGuardOf,
} from "../clients/extension/background/state/pairing/replay-store.ts";

// The worker's clock ticks in tenths of a millisecond.
const BATCH = 10;

async function medianMs(repeats: number, work: () => Promise<unknown>): Promise<number> {
  const times = [];
  for (let done = 0; done < repeats; done += BATCH) {
    const started = performance.now();
    for (let left = BATCH; left > 0; left--) await work();
    times.push((performance.now() - started) / BATCH);
  }
  return times.sort((one, other) => one - other)[times.length >> 1] as number;
}

async function timeParts(pairing: Pairing, request: unknown, repeats: number) {
  const [envelopes, seen] = await Promise.all([Envelopes.of(pairing), replayGuardOf(pairing.id)]);
  const { sealAnswer: seal } = await envelopes.open(request);
  const recordAction = () => seen.admit({ id: randomHex(16), expires: Date.now() + 60_000 }, true);
  const recordRead = () => write("seen", "relaxed", (store) => store.put(0, [pairing.id]));
  const parts = {
    "browser: agree keys, and open the request": await medianMs(repeats, () =>
      envelopes.open(request),
    ),
    "browser: record a read that was not announced, beside it": await medianMs(repeats, recordRead),
    "browser: record an action's id, synced, before it": await medianMs(repeats, recordAction),
    "browser: seal the answer": await medianMs(repeats, () => seal("x".repeat(300))),
  };
  await eraseReplayState(pairing.id);
  return parts;
}

Object.assign(globalThis, { timeParts });
