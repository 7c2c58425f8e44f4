// The seen ids of each pairing on disk. Keys are [browser, expires, id], and [browser] has the floor.

import { read, write } from "./database.ts";
import { SeenIds } from "./seen-ids.ts";

// One for each pairing, however often the link is made anew.
const loaded = new Map<string, Promise<SeenIds>>();

export function seenIdsOf(browser: string): Promise<SeenIds> {
  const seen = loaded.get(browser) ?? load(browser);
  loaded.set(browser, seen);
  seen.catch(() => loaded.delete(browser));
  return seen;
}

export async function eraseSeenIds(browser: string): Promise<void> {
  loaded.delete(browser);
  await write("seen", "relaxed", (store) =>
    store.delete(IDBKeyRange.bound([browser], [browser, []])),
  );
}

async function load(browser: string): Promise<SeenIds> {
  const upTo = (expires: number) => IDBKeyRange.bound([browser, 0], [browser, expires, []]);
  const [floor = 0, keys] = await Promise.all([
    read<number | undefined>("seen", (store) => store.get([browser])),
    read<[string, number, string][]>("seen", (store) => store.getAllKeys(upTo(Infinity))),
  ]);
  return new SeenIds(floor, new Map(keys.map(([, expires, id]) => [id, expires])), {
    add: (id, expires, hasEffect) =>
      write("seen", hasEffect ? "strict" : "relaxed", (store) =>
        store.put(0, [browser, expires, id]),
      ),
    raiseFloor: (expires) =>
      write("seen", "relaxed", (store) => {
        store.put(expires, [browser]);
        store.delete(upTo(expires));
      }),
  });
}
