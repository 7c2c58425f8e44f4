// One record for each request. `webRequest` tells of all that reach the network, and the debugger
// adds bodies, reasons and what a service worker answers, so each may come first or alone.

import type { SeenRequest } from "../../protocol/generated.ts";
import { Recent } from "../recent.ts";
import { parseJson, readBody, shapeOf } from "./bodies.ts";
import { isCalledOff, type Of } from "./log.ts";
import { isIncidental } from "./noise.ts";
import { cutAtWord } from "./redact.ts";
import type { Watch } from "./watch.ts";

export type Source = "webRequest" | "debugger";
type Start = Pick<Of<SeenRequest>, "at" | "method" | "url" | "resource" | "origin">;
type Headers = Record<string, string>;

const LONGEST_URL = 1000;
const PAIRED_WITHIN_MS = 2000;
const MOST_OPEN = 600;
const ID_HEADERS = [
  "x-request-id",
  "x-correlation-id",
  "request-id",
  "x-trace-id",
  "x-amzn-requestid",
  "traceparent",
];

export class Requests {
  private readonly byKey = new Recent<string, OpenRequest>(MOST_OPEN);
  private unpaired: { source: Source; request: OpenRequest }[] = [];
  private lastId: number;

  constructor(private readonly watch: Watch) {
    this.lastId = Math.max(0, ...watch.log.requests.map(({ id }) => id));
  }

  find(source: Source, key: string): OpenRequest | undefined {
    return this.byKey.get(source + key);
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
    this.watch.secrets.addSent(start.url.split("?")[1] ?? "");
    return new OpenRequest(seen, this.watch, this.watch.add("requests", seen));
  }
}

export class OpenRequest {
  mimeType = "";
  /** The origin that the answer has to allow, if the page is to read it. */
  private corsOrigin: string | undefined;
  private allowedOrigin: string | undefined;

  constructor(
    readonly seen: Of<SeenRequest>,
    private readonly watch: Watch,
    /** Whether an agent may read the page that made it. */
    readonly isKept: Promise<boolean>,
  ) {}

  get hasBodyToRead(): boolean {
    const { resource, incidental, status = 0 } = this.seen;
    return !incidental && (resource === "fetch" || (resource === "document" && status >= 400));
  }

  sendHeaders(headers: Headers): void {
    this.watch.secrets.addHeaders(headers);
    this.noteRequestId(headers);
    if (/^application\/[\w.+-]*json/.test(headers.accept ?? "")) this.seen.wantsJson = true;
  }

  /** Firefox judges CORS inside the page, and tells `webRequest` that all went well. */
  expectCors(headers: Headers): void {
    const { method, url, redirectedTo, resource } = this.seen;
    const isPlainPost = method !== "GET" && !/json/.test(headers["content-type"] ?? "");
    const mode = headers["sec-fetch-mode"] ?? (isPlainPost ? "no-cors" : "cors");
    const isAbroad = URL.parse(redirectedTo ?? url)?.origin !== headers.origin;
    this.corsOrigin =
      resource === "fetch" && mode === "cors" && isAbroad ? headers.origin : undefined;
  }

  noteAllowedOrigin(headers: Headers): void {
    this.allowedOrigin = headers["access-control-allow-origin"] ?? "";
  }

  get corsError(): string | undefined {
    const { corsOrigin, allowedOrigin } = this;
    if (!corsOrigin || [undefined, "*", corsOrigin].includes(allowedOrigin)) return undefined;
    return `CORS ${allowedOrigin ? "AllowOriginMismatch" : "MissingAllowOriginHeader"}`;
  }

  sendBody(text: string): void {
    this.watch.secrets.addSent(text);
    const json = parseJson(text);
    if (json !== undefined) this.seen.sent = shapeOf(json);
  }

  answer(status: number, headers: Headers): void {
    this.watch.secrets.addHeaders(headers);
    this.noteRequestId(headers);
    // The page gets what the cache holds, and the other source says so.
    this.seen.status = status === 304 ? (this.seen.status ?? 200) : status;
    this.mimeType = headers["content-type"]?.toLowerCase() ?? this.mimeType;
    if (this.mimeType.startsWith("text/event-stream")) this.seen.resource = "stream";
    this.watch.changed();
  }

  receiveBody(text: string): void {
    const { json, error, ...reading } = readBody(text, this.mimeType, this.seen.status ?? 0);
    this.watch.secrets.addReceived(json);
    Object.assign(this.seen, reading);
    this.seen.error ??= error;
    if (reading.snippet) this.watch.learnSecretsSoon();
    this.watch.changed();
  }

  end(at: number, error?: string): void {
    const { seen } = this;
    // A page that drops an answer unread calls its request off after the end.
    const isAfterTheEnd = seen.durationMs !== undefined && isCalledOff(error ?? "");
    seen.durationMs ??= Math.max(0, Math.round(at - seen.at));
    if (error && !isAfterTheEnd && !seen.error?.startsWith("CORS ")) seen.error = error;
    this.watch.changed();
  }

  private noteRequestId(headers: Headers): void {
    const id = ID_HEADERS.map((name) => headers[name]).find(Boolean);
    if (id && /^[\w.:=-]{1,100}$/.test(id)) this.seen.requestId = id;
  }
}

export function headersOf(pairs: [name: string, value: string | undefined][]): Headers {
  const headers: Headers = Object.create(null);
  for (const [name, value = ""] of pairs) {
    const key = name.toLowerCase();
    headers[key] = key in headers ? `${headers[key]}\n${value}` : value;
  }
  return headers;
}
