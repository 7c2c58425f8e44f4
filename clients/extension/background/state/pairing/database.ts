// Pairings live in IndexedDB, which belongs to the extension's origin. Unlike the extension's
// storage, no browser opens it to content scripts.

import { Cached } from "../../lib/cached.ts";

type StoreName = "pairings" | "seen";

const database: Cached<IDBDatabase> = new Cached(async () => {
  const request = indexedDB.open("pairing", 1);
  request.onupgradeneeded = () => {
    for (const name of ["pairings", "seen"]) request.result.createObjectStore(name);
  };
  const opened = await resultOf(request);
  opened.onclose = () => database.clear();
  return opened;
});

export async function read<T>(
  name: StoreName,
  query: (store: IDBObjectStore) => IDBRequest,
): Promise<T> {
  return resultOf(query((await database.get()).transaction(name).objectStore(name)));
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** All of the change or none. `relaxed` outlasts a crash of the browser, `strict` a power cut. */
export async function write(
  name: StoreName,
  durability: "relaxed" | "strict",
  change: (store: IDBObjectStore) => void,
): Promise<void> {
  const transaction = (await database.get()).transaction(name, "readwrite", { durability });
  change(transaction.objectStore(name));
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
  });
}
