// The short number by which agents know a tab. Every `tabId` of a request or a result is one.
// As with refs, the counter is stored on disk, so that no number is given out twice, and what each
// one means lasts as long as the browser runs.

import { BoundedMap } from "../lib/bounded-map.ts";
import { Cached } from "../lib/cached.ts";

const MAX_TABS = 5000;
// Up to 999, a number is one token. Each browser starts somewhere else, so that a guess, or a
// number from another browser, is unlikely to name a tab here.
const FIRST_NUMBER = 100 + Math.floor(Math.random() * 600);

/** By the browser's own id. The tab that was named last comes last. */
const numbers = new BoundedMap<number, number>(MAX_TABS);
let next = FIRST_NUMBER;
let saving: Promise<unknown> | undefined;

const loading = new Cached(async () => {
  const [{ nextTabNumber = FIRST_NUMBER }, { tabNumbers = [] }] = await Promise.all([
    chrome.storage.local.get<{ nextTabNumber?: number }>("nextTabNumber"),
    chrome.storage.session.get<{ tabNumbers?: [number, number][] }>("tabNumbers"),
  ]);
  next = nextTabNumber;
  for (const [tabId, number] of tabNumbers) numbers.set(tabId, number);
});

export function loadTabNumbers(): Promise<void> {
  return loading.get();
}

/** Must finish before a result with a new number leaves, or a restart could reuse it. */
export async function tabNumbersSaved(): Promise<void> {
  await saving;
}

export function tabNumberOf(tabId: number): number;
export function tabNumberOf(tabId: number | undefined): number | undefined;
export function tabNumberOf(tabId: number | undefined): number | undefined {
  if (tabId === undefined) return undefined;
  const known = numbers.get(tabId);
  const number = known ?? next++;
  numbers.set(tabId, number);
  if (known === undefined) save();
  return number;
}

/** The browser's own id. */
export function tabIdOf(number: unknown): number | undefined {
  return [...numbers].find(([, each]) => each === number)?.[0];
}

/** Chromium gives a tab a new id when it discards it. */
export function moveTabNumber(oldId: number, newId: number): void {
  const number = numbers.get(oldId);
  if (number === undefined) return;
  numbers.delete(oldId);
  numbers.set(newId, number);
  save();
}

function save(): void {
  saving = Promise.all([
    chrome.storage.local.set({ nextTabNumber: next }),
    chrome.storage.session.set({ tabNumbers: [...numbers] }),
  ]);
}
