// The `storage` view in words.

import type { StoredItem, Stores } from "../../../protocol/stored-items.ts";
import { counted } from "../../privacy/clip.ts";

export interface Cookie extends StoredItem {
  httpOnly?: boolean;
  /** When the browser drops it. */
  expires?: number;
}

const UNITS: [string, number][] = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** Each line names its store, so that it stands alone in a search or on a later page. */
export function storageLines(stores: Stores, now: number): string[] {
  const items = (list: Cookie[] | null) => list?.map((item) => describe(item, now));
  const byStore = {
    cookie: items(stores.cookies),
    localStorage: items(stores.local),
    sessionStorage: items(stores.session),
    indexedDB: stores.databases,
    cache: stores.caches,
  };
  return Object.entries(byStore).flatMap(([store, lines]) => {
    if (!lines?.length) return `${store}: ${lines ? "none" : "could not be read"}`;
    // Masked names can be alike.
    const alike = Map.groupBy(lines.toSorted(), (line) => line);
    return [...alike].map(
      ([line, { length }]) => `${store} ${line}${length > 1 ? ` ×${length}` : ""}`,
    );
  });
}

function describe(item: Cookie, now: number): string {
  const facts = [
    `${item.bytes} B`,
    item.httpOnly && "HttpOnly",
    item.expires && expiry(item.expires - now),
    item.jwtExpires && `JWT ${expiry(item.jwtExpires - now)}`,
    item.fieldExpires && `says it ${expiry(item.fieldExpires - now)}`,
  ];
  return `${item.name || "(no name)"} [${facts.filter(Boolean).join(", ")}]`;
}

/** Roughly, since the exact time is a stored value. */
function expiry(fromNow: number): string {
  const length = Math.abs(fromNow);
  const [unit, size] = UNITS.find(([, size]) => length >= 2 * size) ?? ["second", 1000];
  const span = counted(Math.round(length / size), unit);
  return fromNow > 0 ? `expires in ${span}` : `expired ${span} ago`;
}
