// Gives each document of a dry sandbox a copy of its web storage and cookies, which ends with it.

import type { ShimTools } from "./shim-tools.ts";

/** `session` is the sessionStorage of the tab that is audited, which is at `origin`. */
export function storageShim(
  { report, replace }: ShimTools,
  origin: string,
  session: [string, string][],
  isDry: boolean,
): void {
  // Without an origin, a document has no storage.
  if (self.origin === "null") return;
  if (self.origin === origin && sessionStorage.length === 0)
    for (const [key, value] of session) sessionStorage.setItem(key, value);
  if (!isDry) return;

  const copies = new WeakMap<object, Record<string, (...args: string[]) => unknown>>();
  for (const name of ["localStorage", "sessionStorage"] as const) {
    const real = window[name];
    const keys = Array.from({ length: real.length }, (_, index) => real.key(index) as string);
    const items = new Map(keys.map((key) => [key, real.getItem(key) as string]));
    const stored = new Set(keys);
    const setItem = (key: unknown, value: unknown) => {
      if (items.get(`${key}`) !== `${value}`)
        report(stored.has(`${key}`) ? "change" : "addition", name);
      items.set(`${key}`, `${value}`);
    };
    const removeItem = (key: unknown) => {
      if (items.delete(`${key}`) && stored.has(`${key}`)) report("removal", name);
    };
    const copy = new Proxy(Object.create(Storage.prototype), {
      get: (base, key) =>
        key === "length" ? items.size : key in base ? base[key] : items.get(key as string),
      set: (_, key, value) => setItem(String(key), value) === undefined,
      deleteProperty: (_, key) => removeItem(String(key)) === undefined,
      has: (base, key) => key in base || items.has(key as string),
      ownKeys: () => [...items.keys()],
      getOwnPropertyDescriptor(_, key) {
        const value = items.get(key as string);
        const open = { writable: true, enumerable: true, configurable: true };
        return value === undefined ? undefined : { value, ...open };
      },
    });
    copies.set(copy, {
      setItem,
      removeItem,
      getItem: (key) => items.get(`${key}`) ?? null,
      key: (index) => [...items.keys()][Number(index)] ?? null,
      clear: () => [...items.keys()].forEach(removeItem),
    });
    Object.defineProperty(window, name, { get: () => copy, configurable: true });
  }
  for (const name of ["setItem", "removeItem", "getItem", "key", "clear"]) {
    replace(`Storage.prototype.${name}`, (call, args, storage) => {
      const own = copies.get(storage)?.[name];
      return own ? own(...args) : call();
    });
  }

  /** Null for one that the page has removed. */
  const changed = new Map<string, string | null>();
  const { get: readCookies } = Object.getOwnPropertyDescriptors(Document.prototype).cookie;
  const split = (pair: string) => {
    const [name = "", ...value] = pair.split("=");
    return [name.trim(), value.join("=").trim()] as const;
  };
  const cookies = () => {
    const real = `${readCookies?.call(document)}`.split("; ").filter(Boolean).map(split);
    return new Map([...new Map([...real, ...changed])].filter(([, value]) => value !== null));
  };
  const setCookie = (name: string, value: string | null) => {
    const earlier = cookies().get(name) ?? null;
    const kind = earlier === null ? "addition" : value ? "change" : "removal";
    if (earlier !== value) report(kind, "cookies");
    changed.set(name, value);
  };
  Object.defineProperty(Document.prototype, "cookie", {
    get: () => [...cookies()].map(([name, value]) => `${name}=${value}`).join("; "),
    set(text) {
      const [pair = "", ...rest] = `${text}`.split(";");
      const attributes = new Map(rest.map((attribute) => split(attribute.toLowerCase())));
      const maxAge = attributes.get("max-age");
      const hasExpired = maxAge
        ? Number(maxAge) <= 0
        : Date.parse(attributes.get("expires") ?? "") <= Date.now();
      const [name, value] = split(pair);
      setCookie(name, hasExpired ? null : value);
    },
  });
  replace("CookieStore.prototype.set", async (_, [first, value]) =>
    setCookie(first?.name ?? first, first?.value ?? value),
  );
  replace("CookieStore.prototype.delete", async (_, [first]) =>
    setCookie(first?.name ?? first, null),
  );
}
