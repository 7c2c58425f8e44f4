// One record for each request. `webRequest` tells of all that reach the network, and the debugger
// adds bodies, reasons and what a service worker answers, so each may come first or alone.

import type { SeenRequest } from "../../protocol/generated.ts";
import { Recent } from "../recent.ts";
import type { Of } from "./log.ts";
import { isIncidental } from "./noise.ts";
import { OpenRequest } from "./open-request.ts";
import { cutAtWord } from "./redact.ts";
import type { Watch } from "./watch.ts";

export type Source = "webRequest" | "debugger";
type Start = Pick<Of<SeenRequest>, "at" | "method" | "url" | "resource" | "origin">;

const LONGEST_URL = 1000;
const PAIRED_WITHIN_MS = 2000;
const MOST_OPEN = 600;

export class Requests {
  private readonly byKey = new Recent<string, OpenRequest>(MOST_OPEN);
  private readonly senders = new Recent<number, number>(MOST_OPEN);
  private unpaired: { source: Source; request: OpenRequest }[] = [];
  private lastId: number;

  constructor(private readonly watch: Watch) {
    this.lastId = Math.max(0, ...watch.log.requests.map(({ id }) => id));
  }

  find(source: Source, key: string): OpenRequest | undefined {
    return this.byKey.get(source + key);
  }

  /** A request's id stands for its body, since even a hash of a password must not leave. */
  firstToSend(sent: string, id: number): number {
    // Each try of a multipart form has a boundary of its own.
    const body = sent.replace(/^--\S+/gm, "");
    let hash = 0;
    for (let at = 0; at < body.length; at++) hash = (Math.imul(hash, 31) + body.charCodeAt(at)) | 0;
    const first = this.senders.get(hash) ?? id;
    this.senders.set(hash, first);
    return first;
  }

  /** Also for each hop of a redirect. */
  start(source: Source, key: string, start: Start): OpenRequest | undefined {
    const url = cutAtWord(start.url.replace(/#.*/s, ""), LONGEST_URL);
    const known = this.find(source, key);
    if (known) {
      if (url !== known.seen.url) known.seen.redirectedTo = url;
      return known;
    }
    // A preflight's failure shows in the request that it was for.
    if (!this.watch.isOn || start.method === "OPTIONS" || !/^(http|ws)/.test(url)) return undefined;
    this.unpaired = this.unpaired
      .filter(({ request }) => start.at - request.seen.at < PAIRED_WITHIN_MS)
      .slice(-MOST_OPEN);
    const twin = this.unpaired.findIndex(
      (other) =>
        other.source !== source &&
        other.request.seen.url === url &&
        other.request.seen.method === start.method,
    );
    const request = twin < 0 ? this.record({ ...start, url }) : this.unpaired[twin]?.request;
    if (!request) return undefined;
    if (twin < 0) this.unpaired.push({ source, request });
    else this.unpaired.splice(twin, 1);
    this.byKey.set(source + key, request);
    return request;
  }

  private record(start: Start): OpenRequest {
    const seen: Of<SeenRequest> = { ...start, at: Math.round(start.at), id: ++this.lastId };
    if (isIncidental(start.resource, start.method, start.url, start.origin)) seen.incidental = true;
    const request = new OpenRequest(seen, this.watch, this.watch.add("requests", seen));
    request.learn((secrets) => secrets.addSent(start.url.split("?")[1] ?? ""));
    return request;
  }
}
