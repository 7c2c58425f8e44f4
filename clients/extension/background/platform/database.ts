// IndexedDB belongs to the extension's origin. Unlike the extension's storage, no browser opens it
// to content scripts.

import { Cached } from "../lib/cached.ts";

export class Database<StoreName extends string> {
  private readonly opened = new Cached(() => this.open());

  constructor(
    private readonly name: string,
    private readonly storeNames: StoreName[],
  ) {}

  async read<T>(name: StoreName, query: (store: IDBObjectStore) => IDBRequest): Promise<T> {
    return resultOf(query((await this.opened.get()).transaction(name).objectStore(name)));
  }

  /** All of the change or none. `relaxed` outlasts a crash of the browser, `strict` a power cut. */
  async write(
    name: StoreName,
    durability: "relaxed" | "strict",
    change: (store: IDBObjectStore) => void,
  ): Promise<void> {
    const transaction = (await this.opened.get()).transaction(name, "readwrite", { durability });
    change(transaction.objectStore(name));
    transaction.commit();
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve();
      transaction.onabort = () => reject(transaction.error);
    });
  }

  private async open(): Promise<IDBDatabase> {
    const request = indexedDB.open(this.name, 1);
    request.onupgradeneeded = () => {
      for (const name of this.storeNames) request.result.createObjectStore(name);
    };
    const database = await resultOf(request);
    database.onclose = () => this.opened.clear();
    return database;
  }
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
