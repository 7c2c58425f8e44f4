// Refs: short numbers for elements, given out only when shown, and never given out twice.
// The count is stored for good. What each ref means lasts as long as the browser runs.

import { BridgeError } from "../../protocol/errors.ts";

export interface DocumentId {
  tabId: number;
  /** Made by the content script, so a new document has a new key. */
  key: string;
}

export interface ElementId extends DocumentId {
  id: number;
}

/** Consecutive refs in one document, which is how they are stored. */
interface Run extends DocumentId {
  first: number;
  ids: number[];
}

const MOST_REFS = 100_000;
const RUN_PREFIX = "refs:";

const places = new Map<number, ElementId>();
const numbers = new Map<string, number>();
const runs: Run[] = [];
let unsaved: Run[] = [];
let next = 1;
let loading: Promise<void> | undefined;
let saving: Promise<unknown> = Promise.resolve();

export function loadRefs(): Promise<void> {
  loading ??= load();
  return loading;
}

async function load(): Promise<void> {
  const { nextRef } = await chrome.storage.local.get<{ nextRef?: number }>("nextRef");
  const stored = Object.entries(await chrome.storage.session.get<Record<string, Run>>(null));
  runs.push(...stored.flatMap(([name, run]) => (name.startsWith(RUN_PREFIX) ? [run] : [])));
  runs.sort((one, other) => one.first - other.first);
  for (const { tabId, key, first, ids } of runs) {
    for (const [index, id] of ids.entries()) enter(first + index, { tabId, key, id });
  }
  next = nextRef ?? 1;
}

function enter(number: number, place: ElementId): void {
  places.set(number, place);
  numbers.set(`${place.key}:${place.id}`, number);
}

export function refOf({ tabId, key }: DocumentId, id: number): string {
  const known = numbers.get(`${key}:${id}`);
  if (known !== undefined) return `e${known}`;
  const run = unsaved.at(-1);
  if (run?.key === key) run.ids.push(id);
  else unsaved.push({ tabId, key, first: next, ids: [id] });
  enter(next, { tabId, key, id });
  return `e${next++}`;
}

/** As long as any ref that the next result may hold, for budgeting without giving one out. */
export function sampleRef(): string {
  return `e${next + 100}`;
}

/** Must finish before a result with new refs leaves, or a restart could reuse them. */
export async function saveRefs(): Promise<void> {
  if (unsaved.length) {
    const added = Object.fromEntries(unsaved.map((run) => [RUN_PREFIX + run.first, run]));
    runs.push(...unsaved);
    unsaved = [];
    saving = Promise.all([
      chrome.storage.local.set({ nextRef: next }),
      chrome.storage.session.set(added),
    ]);
    dropOldest();
  }
  await saving;
}

function dropOldest(): void {
  while (places.size > MOST_REFS || runs.length > MOST_REFS / 10) {
    const { first, ids, key } = runs.shift() as Run;
    for (const [index, id] of ids.entries()) {
      places.delete(first + index);
      numbers.delete(`${key}:${id}`);
    }
    void chrome.storage.session.remove(RUN_PREFIX + first);
  }
}

export function isRef(text: string): boolean {
  return /^e\d+$/.test(text);
}

export async function resolveRef(ref: string): Promise<ElementId> {
  await loadRefs();
  const number = Number(ref.slice(1));
  const place = places.get(number);
  if (place) return place;
  if (number > 0 && number < next) throw staleRef(ref);
  throw new BridgeError(
    "target_not_found",
    `This browser never gave out ${ref}. Observe, and use a ref from the view.`,
  );
}

export function staleRef(ref: string): BridgeError {
  return new BridgeError(
    "stale_ref",
    `${ref} is gone, hidden, or shows other content now. Observe again.`,
  );
}
