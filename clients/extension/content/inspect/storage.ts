// What the site keeps in the browser. No value leaves this script.

import { maskName } from "../../protocol/key-names.ts";
import { describeItem, type StoredItem, type Stores } from "../../protocol/stored-items.ts";
import { onDisconnect } from "../lib/connection.ts";

let listed: Partial<Pick<Stores, "databases" | "caches">> = {};
onDisconnect(() => (listed = {}));

/** Databases and caches are listed by promise, and a call cannot wait for one. */
export function beginListingStores(): void {
  listed = {};
  void listNames("databases", async () => (await indexedDB.databases()).map((it) => it.name ?? ""));
  // Only a secure context has caches.
  void listNames("caches", async () => (isSecureContext ? caches.keys() : []));
}

export function areStoresListed(): boolean {
  return listed.databases !== undefined && listed.caches !== undefined;
}

export function stores(): Stores {
  return {
    cookies: unlessClosed(cookies),
    local: unlessClosed(() => itemsOf(localStorage)),
    session: unlessClosed(() => itemsOf(sessionStorage)),
    databases: listed.databases ?? null,
    caches: listed.caches ?? null,
  };
}

// Browsers refuse a blocked or broken store with many errors. Each means that it cannot be listed.
async function listNames(store: keyof typeof listed, list: () => Promise<string[]>): Promise<void> {
  const listing = listed;
  try {
    listing[store] = [...(await list())].map(maskName);
  } catch {
    listing[store] = null;
  }
}

// As above, any error means that the store is closed to this document.
function unlessClosed(list: () => StoredItem[]): StoredItem[] | null {
  try {
    return list();
  } catch {
    return null;
  }
}

function cookies(): StoredItem[] {
  return document.cookie
    .split("; ")
    .filter(Boolean)
    .map((pair) => {
      // Without `=`, all of it is the value.
      const end = pair.indexOf("=");
      return describeItem(pair.slice(0, Math.max(end, 0)), pair.slice(end + 1));
    });
}

function itemsOf(storage: Storage): StoredItem[] {
  const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
  return names.map((name) => describeItem(name, storage.getItem(name) ?? ""));
}
