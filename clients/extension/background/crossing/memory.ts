// Keeps each agent's `ShownText` within a bound. A copy is in session storage, which is memory that
// outlives the service worker and never reaches the disk.

import { fromBase64, toBase64 } from "../../protocol/base64.ts";
import { type Addition, ShownText } from "./shown-text.ts";

const PREFIX = "shownText ";
const KEY_NAME = `${PREFIX}key`;
// About one for each word. They take 2 MB of the 10 that session storage has.
const MAX_HASHES = 200_000;
// What an entry costs apart from its hashes.
const ENTRY_WEIGHT = 50;

type Storage = Pick<chrome.storage.StorageArea, "get" | "set" | "remove">;

interface Entry extends Addition {
  agentId: string;
  serial: number;
}

type StoredEntry = Omit<Entry, "hashes"> & { hashes: string };

export class Memory {
  private readonly agents = new Map<string, ShownText>();
  /** Oldest first. */
  private entries: Entry[] = [];
  private lastSerial = 0;

  private constructor(
    private readonly storage: Storage,
    private readonly key: number[],
    private readonly limit: number,
  ) {}

  static async load(storage: Storage, limit = MAX_HASHES): Promise<Memory> {
    const { [KEY_NAME]: earlierKey, ...items } = await itemsIn(storage);
    const key = (earlierKey ?? [...crypto.getRandomValues(new Uint32Array(4))]) as number[];
    if (!earlierKey) await storage.set({ [KEY_NAME]: key });
    const memory = new Memory(storage, key, limit);
    const stored = Object.values(items) as StoredEntry[];
    for (const { hashes, ...rest } of stored.sort((one, other) => one.serial - other.serial)) {
      const entry = { ...rest, hashes: [...new Float64Array(fromBase64(hashes).buffer)] };
      memory.of(entry.agentId).restore(entry);
      memory.entries.push(entry);
      memory.lastSerial = entry.serial;
    }
    return memory;
  }

  static async erase(storage: Storage): Promise<void> {
    await storage.remove(Object.keys(await itemsIn(storage)));
  }

  of(agentId: string): ShownText {
    const onAdded = (addition: Addition) =>
      this.keep({ ...addition, agentId, serial: ++this.lastSerial });
    const shown = this.agents.get(agentId) ?? new ShownText(this.key, onAdded);
    this.agents.set(agentId, shown);
    return shown;
  }

  private keep(entry: Entry): void {
    this.entries.push(entry);
    const hashes = toBase64(new Uint8Array(Float64Array.from(entry.hashes).buffer));
    this.storage.set({ [PREFIX + entry.serial]: { ...entry, hashes } }).catch(console.error);
    while (weightOf(this.entries) > this.limit) this.evict();
  }

  /** The site that holds the most loses its oldest, so that no site can push out a smaller one. */
  private evict(): void {
    const groups = new Map<string, Entry[]>();
    for (const entry of this.entries) {
      const name = `${entry.place} ${entry.agentId}`;
      if (!groups.get(name)?.push(entry)) groups.set(name, [entry]);
    }
    const [largest] = [...groups.values()].sort((one, other) => weightOf(other) - weightOf(one));
    const oldest = largest?.[0] as Entry;
    this.entries = this.entries.filter((entry) => entry !== oldest);
    this.of(oldest.agentId).forget(oldest);
    this.storage.remove(PREFIX + oldest.serial).catch(console.error);
  }
}

function weightOf(entries: Entry[]): number {
  return entries.reduce((sum, { hashes }) => sum + hashes.length + ENTRY_WEIGHT, 0);
}

async function itemsIn(storage: Storage): Promise<Record<string, unknown>> {
  const all = Object.entries(await storage.get(null));
  return Object.fromEntries(all.filter(([name]) => name.startsWith(PREFIX)));
}
