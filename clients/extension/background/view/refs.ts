// Refs: short numbers for elements, given out only when shown, and never given out twice.
// The counter is stored on disk. What each ref means lasts as long as the browser runs, so neither
// Stop nor a closed tab clears it.

import { BridgeError } from "../../protocol/errors.ts";
import { Cached } from "../lib/cached.ts";

export interface DocumentId {
  tabId: number;
  /** Made by the content script, so a new document has a new key. */
  key: string;
}

interface ElementId extends DocumentId {
  id: number;
}

/** Consecutive refs in one document, which is how they are stored. */
interface RefRange extends DocumentId {
  first: number;
  ids: number[];
}

const MAX_REFS = 100_000;
// The stored counter runs ahead, so that most results need not wait for the disk.
const RESERVED = 100;
const RANGE_PREFIX = "refs:";

class RefTable {
  private readonly elements = new Map<number, ElementId>();
  private readonly numbers = new Map<string, number>();
  private saved: RefRange[] = [];
  private readonly unsaved: RefRange[] = [];
  private next = 1;
  private stored = 1;
  private readonly loading = new Cached(() => this.readStorage());
  private saving: Promise<unknown> | undefined;

  load(): Promise<void> {
    return this.loading.get();
  }

  refOf({ tabId, key }: DocumentId, id: number): string {
    const known = this.numbers.get(`${key}:${id}`);
    if (known !== undefined) return `e${known}`;
    const range = this.unsaved.at(-1);
    if (range?.key === key) range.ids.push(id);
    else this.unsaved.push({ tabId, key, first: this.next, ids: [id] });
    this.add(this.next, { tabId, key, id });
    return `e${this.next++}`;
  }

  /** As long as any ref that the next result may hold, for budgeting without giving one out. */
  readonly sample = (): string => `e${this.next + 100}`;

  async resolve(ref: string): Promise<ElementId> {
    await this.load();
    const number = Number(ref.slice(1));
    const element = this.elements.get(number);
    if (element) return element;
    if (number > 0 && number < this.next) throw staleRef(ref);
    throw new BridgeError(
      "target_not_found",
      `This browser never gave out ${ref}. Observe, and use a ref from the view.`,
    );
  }

  /** Must finish before a result with new refs leaves, or a restart could reuse them. */
  async save(): Promise<void> {
    if (this.unsaved.length) {
      const added = this.unsaved.map((range) => [RANGE_PREFIX + range.first, range]);
      this.saved.push(...this.unsaved.splice(0));
      // Should this be lost with the worker, those refs are only stale.
      chrome.storage.session.set(Object.fromEntries(added)).catch(console.error);
      const nextRef = this.next + RESERVED;
      this.saving = chrome.storage.local.set({ nextRef }).then(() => (this.stored = nextRef));
      this.saving.catch(console.error);
      this.dropOldest();
    }
    if (this.next > this.stored) await this.saving;
  }

  private async readStorage(): Promise<void> {
    const { nextRef = 1 } = await chrome.storage.local.get<{ nextRef?: number }>("nextRef");
    this.saved = Object.entries(await chrome.storage.session.get<Record<string, RefRange>>(null))
      .flatMap(([name, range]) => (name.startsWith(RANGE_PREFIX) ? [range] : []))
      .sort((one, other) => one.first - other.first);
    for (const { tabId, key, first, ids } of this.saved)
      for (const [index, id] of ids.entries()) this.add(first + index, { tabId, key, id });
    this.next = this.stored = nextRef;
  }

  private add(number: number, element: ElementId): void {
    this.elements.set(number, element);
    this.numbers.set(`${element.key}:${element.id}`, number);
  }

  private dropOldest(): void {
    while (this.elements.size > MAX_REFS || this.saved.length > MAX_REFS / 10) {
      const { first, ids, key } = this.saved.shift() as RefRange;
      for (const [index, id] of ids.entries()) {
        this.elements.delete(first + index);
        this.numbers.delete(`${key}:${id}`);
      }
      void chrome.storage.session.remove(RANGE_PREFIX + first);
    }
  }
}

export const refs = new RefTable();

export function isRef(text: string): boolean {
  return /^e\d+$/.test(text);
}

export function staleRef(ref: string): BridgeError {
  return new BridgeError(
    "stale_ref",
    `${ref} is gone, hidden, or shows other content now. Observe again.`,
  );
}
