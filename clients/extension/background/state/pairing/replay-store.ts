// What each pairing has seen, on disk. The keys are [browser, expires, id] for an id,
// [browser, "floor"] and [browser, "reads"].

import { sleep } from "../../lib/time.ts";
import { read, write } from "./database.ts";
import { READ_COVER_MS, ReplayGuard } from "./replay-guard.ts";

// One for each pairing, however often the link is made anew.
const loaded = new Map<string, Promise<ReplayGuard>>();

export function replayGuardOf(browser: string): Promise<ReplayGuard> {
  const seen = loaded.get(browser) ?? load(browser);
  loaded.set(browser, seen);
  seen.catch(() => loaded.delete(browser));
  return seen;
}

export async function eraseReplayState(browser: string): Promise<void> {
  loaded.delete(browser);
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
  // A worker that starts at once would refuse new reads, which the last one's cover takes in.
  const coveredMs = reads.at + READ_COVER_MS - Date.now();
  if (coveredMs > 0) await sleep(Math.min(coveredMs, READ_COVER_MS));
  const expiries = new Map(keys.map(([, expires, id]) => [id, expires]));
  return new ReplayGuard(
    { floor, readsUpTo: reads.upTo, expiries },
    {
      add: (id, expires) =>
        write("seen", "strict", (store) => store.put(0, [browser, expires, id])),
      coverReads: (upTo) =>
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
