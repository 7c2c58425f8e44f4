// Where the receipt's steps are saved, as JSON. Those of private windows go to session storage, which
// outlives the worker but never reaches the disk. The others outlast the browser.

import { RECEIPT_SAVED_KEY } from "../../protocol/receipt.ts";
import { Database } from "../platform/database.ts";

export interface SavedStep {
  id: string;
  json: string;
  isPrivate?: boolean;
}

const PRIVATE_PREFIX = "receipt ";

const database = new Database("receipt", ["steps"]);

export async function loadSteps(): Promise<string[]> {
  const [onDisk, session] = await Promise.all([
    database.read<string[]>("steps", (store) => store.getAll()),
    chrome.storage.session.get<Record<string, string>>(null),
  ]);
  const inMemory = Object.entries(session).filter(([key]) => key.startsWith(PRIVATE_PREFIX));
  return [...onDisk, ...inMemory.map(([, json]) => json)];
}

export async function saveSteps(changed: SavedStep[], erasedIds: string[]): Promise<void> {
  if (!changed.length && !erasedIds.length) return;
  await database.write("steps", "relaxed", (store) => {
    for (const id of erasedIds) store.delete(id);
    for (const { id, json, isPrivate } of changed) if (!isPrivate) store.put(json, id);
  });
  if (erasedIds.length)
    await chrome.storage.session.remove(erasedIds.map((id) => PRIVATE_PREFIX + id));
  const inMemory = changed.filter(({ isPrivate }) => isPrivate);
  await chrome.storage.session.set({
    ...Object.fromEntries(inMemory.map(({ id, json }) => [PRIVATE_PREFIX + id, json])),
    [RECEIPT_SAVED_KEY]: crypto.randomUUID(),
  });
}
