// Pairings live in IndexedDB, which belongs to the extension's origin. Unlike the extension's
// storage, no browser opens it to content scripts.

type StoreName = "pairings" | "seen";

let opened: Promise<IDBDatabase> | undefined;

function database(): Promise<IDBDatabase> {
  opened ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("pairing", 1);
    request.onupgradeneeded = () => {
      for (const name of ["pairings", "seen"]) request.result.createObjectStore(name);
    };
    request.onsuccess = () => {
      request.result.onclose = () => (opened = undefined);
      resolve(request.result);
    };
    request.onerror = () => {
      opened = undefined;
      reject(request.error);
    };
  });
  return opened;
}

export async function read<T>(
  name: StoreName,
  ask: (store: IDBObjectStore) => IDBRequest,
): Promise<T> {
  const request = ask((await database()).transaction(name).objectStore(name));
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
  const transaction = (await database()).transaction(name, "readwrite", { durability });
  change(transaction.objectStore(name));
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
  });
}
