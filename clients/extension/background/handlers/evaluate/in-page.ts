// These run in the page's own world, so they may use nothing from outside their bodies.

export interface ScriptLimits {
  characters: number;
  ms: number;
}

/**
 * Answers in JSON with `value` and `isCut`, or with `thrown`, `overran` or `refused`.
 * A page cannot forge `location`, and nothing comes between its check and the run.
 */
export async function runAt(
  origin: string,
  script: (checkTime: () => void) => Promise<unknown>,
  toJson: typeof jsonOf,
  { characters, ms }: ScriptLimits,
): Promise<string> {
  if (location.origin !== origin) return '{"refused":"origin"}';
  let endsAt = Date.now() + ms;
  let overran = false;
  let reply: string;
  try {
    const value = await script(() => {
      overran ||= Date.now() > endsAt;
      if (overran) throw new Error("BrowserBridge ended this script, which ran out of time.");
    });
    reply = toJson(value, characters);
  } catch (error) {
    const isText = error instanceof Error || typeof error !== "object";
    const text = isText
      ? String(error)
      : JSON.stringify(JSON.parse(toJson(error, characters)).value);
    reply = JSON.stringify({ thrown: text.slice(0, characters) });
  }
  // A listener that the script leaves behind goes on working.
  endsAt = Number.POSITIVE_INFINITY;
  // The script may have caught the error, and then its value is of half the work.
  return overran ? '{"overran":true}' : reply;
}

/** For a browser that runs no text for us. The page's policy may forbid it. */
export function runByEval(origin: string, source: string): string | Promise<string> {
  if (location.origin !== origin) return '{"refused":"origin"}';
  try {
    // biome-ignore lint/security/noGlobalEval: the person has allowed this script.
    return globalThis.eval(source);
  } catch (error) {
    // The script's own errors are caught in `source`, so it has not begun.
    const isSyntax = error instanceof SyntaxError;
    return JSON.stringify(isSyntax ? { unparsed: String(error) } : { refused: "eval" });
  }
}

/** Any value as JSON of about `maxLength` characters at most. */
export function jsonOf(value: unknown, maxLength: number): string {
  const MAX_DEPTH = 20;
  const path: unknown[] = [];
  let left = maxLength;
  let isCut = false;

  const cut = (mark: string): string => {
    isCut = true;
    return mark;
  };
  const text = (whole: string): string => {
    const start = whole.slice(0, Math.max(left, 0));
    left -= start.length + 2;
    return start.length < whole.length ? cut(`${start}…`) : whole;
  };
  const list = (items: Iterable<unknown>, length: number): unknown[] => {
    const shown: unknown[] = [];
    for (const item of items) {
      if (left <= 0) return [...shown, cut(`… ${length - shown.length} more`)];
      shown.push(plain(() => item));
    }
    return shown;
  };
  const fields = (object: Record<string, unknown>, keys: string[]): object => {
    const shown: Record<string, unknown> = Object.create(null);
    for (const [index, key] of keys.entries()) {
      if (left <= 0) return Object.assign(shown, { "…": cut(`${keys.length - index} more`) });
      shown[text(key)] = plain(() => object[key]);
    }
    return shown;
  };
  const node = (at: Node): string => {
    if (!(at instanceof Element)) return `[${at.nodeName} ${(at.nodeValue ?? "").slice(0, 80)}]`;
    const names = [at.id && `#${at.id}`, ...[...at.classList].map((name) => `.${name}`)];
    const words = (at.textContent ?? "").slice(0, 1000).replace(/\s+/g, " ").trim();
    return `<${at.localName}${names.join("")}>${words.slice(0, 80)}${words.length > 80 ? "…" : ""}`;
  };
  const composite = (object: object): unknown => {
    if (object instanceof Node) return text(node(object));
    if (object instanceof Error || object instanceof RegExp) return text(String(object));
    if (object instanceof Map || object instanceof Set) return list(object, object.size);
    const { length, toJSON } = object as { length?: unknown; toJSON?: unknown };
    if (Symbol.iterator in object && typeof length === "number")
      return list(object as Iterable<unknown>, length);
    if (typeof toJSON === "function") return plain(() => toJSON.call(object));
    const kind = Object.prototype.toString.call(object).slice(8, -1);
    if (/^(Headers|URLSearchParams|FormData)$/.test(kind))
      return composite([...(object as Iterable<unknown>)]);
    const record = object as Record<string, unknown>;
    const keys = Object.keys(object);
    // The browser's own objects, such as a `Response`, have their fields on their prototype.
    if (kind !== "Object" && !keys.length)
      for (const key in record) if (typeof record[key] !== "function") keys.push(key);
    const isOpaque = kind === "Window" || (kind !== "Object" && !keys.length);
    return isOpaque ? text(`[${kind}]`) : fields(record, keys);
  };
  const plain = (read: () => unknown): unknown => {
    const depth = path.length;
    left--;
    try {
      const at = read();
      if (at === null || typeof at === "boolean" || Number.isFinite(at)) return at;
      if (typeof at === "string") return text(at);
      if (typeof at === "bigint") return text(`${at}n`);
      if (typeof at === "function") return text(`[function ${at.name || "anonymous"}]`);
      if (typeof at !== "object") return text(`[${String(at)}]`);
      if (path.includes(at)) return text("[circular]");
      if (path.push(at) > MAX_DEPTH) return cut("…");
      return composite(at);
    } catch (error) {
      // A getter or a proxy of the page can throw anything.
      return text(`[unreadable: ${(error as Error | undefined)?.name}]`);
    } finally {
      path.length = depth;
    }
  };
  return JSON.stringify({ value: plain(() => value), isCut });
}
