// Finds the place in the sources for a frame of a built script. Only the places are kept, since a
// map can be large.

import { AnyMap, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import { fromBase64 } from "../../protocol/base64.ts";
import type { Agent, CallSite } from "../../protocol/generated.ts";
import { fetchReadable } from "../files/fetch-readable.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ignoring } from "../lib/errors.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { withTimeout } from "../lib/time.ts";

// An inline script has its page's address, and asking for a page again may have an effect.
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;
const MAP_COMMENT = "//# sourceMappingURL=";
const INLINE_MAP = /^data:[^,]*;base64,/;
const MAX_SCRIPTS = 30;
const MAX_PLACES = 3000;
const FETCH_TIMEOUT_MS = 5000;
const WAIT_MS = 1500;

type Place = Pick<CallSite, "url" | "line" | "column">;

export class SourceMaps {
  /** Of a frame that has no place, or whose place is still being looked up, it is undefined. */
  private places = new BoundedMap<string, Place | undefined>(MAX_PLACES);
  private readonly found = new WeakMap<CallSite, Place>();
  private readonly enqueue = serialQueue();
  private waitingScripts = 0;

  /** A new page may have come with a new build. */
  forget(): void {
    this.places = new BoundedMap(MAX_PLACES);
  }

  /** What takes longer than a moment is there for the next call. */
  async lookUp(agent: Agent, sites: CallSite[]): Promise<void> {
    const { places } = this;
    const open = sites.filter((site) => !this.found.has(site) && SCRIPT.test(site.url));
    const unknown = open.filter((site) => !places.has(keyOf(site)));
    const byScript = [...Map.groupBy(unknown, ({ url }) => url)];
    const lookUps = byScript.slice(0, MAX_SCRIPTS - this.waitingScripts).map(([url, frames]) => {
      for (const frame of frames) places.set(keyOf(frame), undefined);
      this.waitingScripts++;
      const lookUp = async () => {
        const map = await mapOf(agent, url);
        if (map) for (const frame of frames) places.set(keyOf(frame), placeIn(map, frame));
      };
      // A malformed map is the page's own affair.
      return this.enqueue(lookUp)
        .catch(ignoring(SyntaxError, TypeError, DOMException))
        .catch(console.error)
        .finally(() => this.waitingScripts--);
    });
    await withTimeout<unknown>(WAIT_MS, Promise.all(lookUps), () => {});
    for (const site of open) {
      const place = places.get(keyOf(site));
      if (place) this.found.set(site, place);
    }
  }

  placeOf(site: CallSite): Place | undefined {
    return this.found.get(site);
  }
}

function keyOf({ url, line, column }: CallSite): string {
  return `${url} ${line} ${column}`;
}

async function mapOf(agent: Agent, scriptUrl: string): Promise<TraceMap | undefined> {
  const script = await fetchReadable(agent, scriptUrl, FETCH_TIMEOUT_MS);
  const at = "text" in script ? script.text.lastIndexOf(MAP_COMMENT) : -1;
  if ("missing" in script || at < 0) return undefined;
  const address = script.text.slice(at + MAP_COMMENT.length).trim();
  // More follows a comment that is only quoted in the code.
  if (/[\s"'`]/.test(address)) return undefined;
  if (INLINE_MAP.test(address)) {
    const json = new TextDecoder().decode(fromBase64(address.replace(INLINE_MAP, "")));
    return new AnyMap(json, script.url);
  }
  const map = await fetchReadable(agent, new URL(address, script.url).href, FETCH_TIMEOUT_MS);
  return "text" in map && map.text.startsWith("{") ? new AnyMap(map.text, map.url) : undefined;
}

function placeIn(map: TraceMap, { line, column = 1 }: CallSite): Place | undefined {
  const place = originalPositionFor(map, { line, column: column - 1 });
  if (place.source === null) return undefined;
  // Such as `https://host/src/a.js`, or `webpack://app/./src/a.js`.
  const url = place.source.replace(/^[\w+-]+:\/\/[^/]*\/(\.\/)?|[?#].*/gs, "");
  return { url, line: place.line, column: place.column + 1 };
}
