// Keeps a dry sandbox from changing IndexedDB, the cache and the site's private files. A transaction
// runs as usual, and is rolled back where it would have been committed.

import type { ShimTools } from "./shim-tools.ts";

export function databaseShim({ report, replace }: ShimTools): void {
  const { count } = IDBObjectStore.prototype;
  const rolledBack = new WeakSet<IDBTransaction>();
  let requests = 0;

  // Requests end in their order, so one of ours that has none behind it is the last.
  const rollBackAtEnd = (store: IDBObjectStore) => {
    const before = requests;
    count.call(store, 0).onsuccess = () => {
      if (requests !== before) return rollBackAtEnd(store);
      rolledBack.add(store.transaction);
      store.transaction.abort();
    };
  };
  replace("IDBDatabase.prototype.transaction", (call) => {
    const transaction: IDBTransaction = call();
    if (transaction.mode !== "readwrite") return transaction;
    transaction.addEventListener("abort", (event) => {
      if (!rolledBack.has(transaction)) return;
      event.stopImmediatePropagation();
      transaction.dispatchEvent(new Event("complete"));
    });
    rollBackAtEnd(transaction.objectStore(transaction.objectStoreNames[0] as string));
    return transaction;
  });
  replace("IDBTransaction.prototype.commit", () => {});
  for (const type of [IDBObjectStore, IDBIndex, IDBCursor]) {
    for (const name of Object.getOwnPropertyNames(type.prototype)) {
      if (!/^(add|put|update|delete$|clear|get|count|open|advance|continue)/.test(name)) continue;
      replace(`${type.name}.prototype.${name}`, (call) => {
        requests++;
        if (/^(add|put|update)$/.test(name)) report("change", "IndexedDB");
        if (/^(delete|clear)$/.test(name)) report("removal", "IndexedDB");
        return call();
      });
    }
  }
  const { deleteDatabase } = IDBFactory.prototype;
  replace("IDBFactory.prototype.deleteDatabase", (_call, _args, factory) => {
    report("removal", "IndexedDB");
    return deleteDatabase.call(factory, `none ${Math.random()}`);
  });

  const skip = (what: string, ...paths: string[]) => {
    for (const path of paths) replace(path, async () => report("change", what));
  };
  const cacheChanges = ["put", "add", "addAll", "delete"].map((name) => `Cache.prototype.${name}`);
  skip("the cache", "CacheStorage.prototype.delete", ...cacheChanges);
  skip(
    "files",
    "FileSystemDirectoryHandle.prototype.removeEntry",
    "FileSystemHandle.prototype.remove",
  );
  for (const name of ["createWritable", "createSyncAccessHandle"]) {
    replace(`FileSystemFileHandle.prototype.${name}`, () => {
      report("change", "files");
      return Promise.reject(new DOMException("This is a dry run.", "NotAllowedError"));
    });
  }
  skip(
    "the service worker",
    "ServiceWorkerRegistration.prototype.unregister",
    "SyncManager.prototype.register",
    "PeriodicSyncManager.prototype.register",
    "BackgroundFetchManager.prototype.fetch",
    "PushSubscription.prototype.unsubscribe",
  );
}
