// What each pairing has seen, on disk. The keys are [browser, expires, id] for an id,
// [browser, "floor"] and [browser, "reads"].

import { Cached } from "../../lib/cached.ts";
import { sleep } from "../../lib/time.ts";
import { read, write } from "./database.ts";
import { ReplayGuard, WATERMARK_LEAD_MS } from "./replay-guard.ts";

// One for each pairing, however often the link is made anew.
const guards = new Map<string, Cached<ReplayGuard>>();

export function replayGuardOf(browser: string): Promise<ReplayGuard> {
  const guard = guards.get(browser) ?? new Cached(() => load(browser));
  guards.set(browser, guard);
  return guard.get();
}

export async function eraseReplayState(browser: string): Promise<void> {
  guards.delete(browser);
  await write("seen", "relaxed", (store) =>
    store.delete(IDBKeyRange.bound([browser], [browser, []])),
  );
}

async function load(browser: string): Promise<ReplayGuard> {
  const idsUpTo = (expires: number) => IDBKeyRange.bound([browser, 0], [browser, expires, []]);
  const [floor = 0, reads = { upTo: 0, at: 0 }, keys] = await Promise.all([
    read<number | undefined>("seen", (store) => store.get([browser, "floor"])),
    read<{ upTo: number; at: number } | undefined>("seen", (store) =>
      store.get([browser, "reads"]),
    ),
    read<[string, number, string][]>("seen", (store) => store.getAllKeys(idsUpTo(Infinity))),
  ]);
  // A worker that starts at once would refuse new reads, which fall under the last worker's watermark.
  const waitMs = reads.at + WATERMARK_LEAD_MS - Date.now();
  if (waitMs > 0) await sleep(Math.min(waitMs, WATERMARK_LEAD_MS));
  const expiries = new Map(keys.map(([, expires, id]) => [id, expires]));
  return new ReplayGuard(
    { floor, readsUpTo: reads.upTo, expiries },
    {
      add: (id, expires) =>
        write("seen", "strict", (store) => store.put(0, [browser, expires, id])),
      saveReadWatermark: (upTo) =>
        write("seen", "relaxed", (store) =>
          store.put({ upTo, at: Date.now() }, [browser, "reads"]),
        ),
      raiseFloor: (expires) =>
        write("seen", "relaxed", (store) => {
          store.put(expires, [browser, "floor"]);
          store.delete(idsUpTo(expires));
        }),
    },
  );
}
