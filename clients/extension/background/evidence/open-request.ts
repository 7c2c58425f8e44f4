// A request that is under way, and what each event adds to its record.

import type { SeenRequest } from "../../protocol/generated.ts";
import type { HeldWrite } from "../platform/write-hold.ts";
import { HTML_PAGE, isTextType, operationOf, parseJson, shapeOf, summarizeBody } from "./bodies.ts";
import type { DetailsCollector, Headers } from "./details.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import { isAborted, type WithOrigin } from "./log.ts";
import type { Recorder } from "./recorder.ts";

const ID_HEADERS = [
  "x-request-id",
  "x-correlation-id",
  "request-id",
  "x-trace-id",
  "x-amzn-requestid",
  "traceparent",
];

export class OpenRequest {
  mimeType = "";
  /** The origin that the answer has to allow, if the page is to read it. */
  private corsOrigin: string | undefined;
  private allowedOrigin: string | undefined;

  constructor(
    readonly seen: WithOrigin<SeenRequest>,
    private readonly recorder: Recorder,
    private readonly bodyIdOf: (body: string, id: number) => number,
    /** Whether an agent may read the page that made it. */
    readonly isKept: Promise<boolean>,
    /** Absent for a script, an image and the like. */
    readonly collector?: DetailsCollector,
  ) {}

  get hasBodyToRead(): boolean {
    const { resource, incidental, status = 0 } = this.seen;
    const isWanted = resource === "fetch" || (resource === "document" && status >= 400);
    return isWanted && !incidental && isTextType(this.mimeType);
  }

  /** Not even the secrets are kept of a page that no agent may read. */
  collectSecrets(add: (secrets: KnownSecrets) => void): void {
    void this.isKept.then((isKept) => isKept && add(this.recorder.secrets));
  }

  /** `areAll`: with those that the browser adds last, such as `cookie`. */
  onRequestHeaders(headers: Headers, areAll = false): void {
    this.collector?.onHeaders(headers, areAll);
    this.collectSecrets((secrets) => secrets.addHeaders(headers));
    this.readRequestId(headers);
    if (/^application\/[\w.+-]*json/.test(headers.accept ?? "")) this.seen.wantsJson = true;
  }

  /**
   * Firefox checks CORS inside the page, and reports success to `webRequest`.
   * See test_faults_that_each_browser_tells_in_its_own_way.
   */
  expectCors(headers: Headers): void {
    const { method, url, redirectedTo, resource } = this.seen;
    const isPlainPost = method !== "GET" && !/json/.test(headers["content-type"] ?? "");
    const mode = headers["sec-fetch-mode"] ?? (isPlainPost ? "no-cors" : "cors");
    const isCrossOrigin = URL.parse(redirectedTo ?? url)?.origin !== headers.origin;
    this.corsOrigin =
      resource === "fetch" && mode === "cors" && isCrossOrigin ? headers.origin : undefined;
  }

  readAllowedOrigin(headers: Headers): void {
    this.allowedOrigin = headers["access-control-allow-origin"] ?? "";
  }

  get corsError(): string | undefined {
    const { corsOrigin, allowedOrigin } = this;
    if (!corsOrigin || [undefined, "*", corsOrigin].includes(allowedOrigin)) return undefined;
    return `CORS ${allowedOrigin ? "AllowOriginMismatch" : "MissingAllowOriginHeader"}`;
  }

  onRequestBody(text: string): void {
    this.collectSecrets((secrets) => secrets.addSent(text));
    const json = parseJson(text);
    if (json !== undefined) this.seen.sent = shapeOf(json);
    this.seen.operation = operationOf(json);
    this.seen.bodyId = this.bodyIdOf(text, this.seen.id);
  }

  /** A dry run has stopped it. The hold sees what would have been sent, unless a rule came first. */
  onHeld(write: Partial<HeldWrite>): void {
    const { headers, body, isPartial = true, showsCookies, bypassesWorker } = write;
    if (bypassesWorker && this.collector) this.collector.details.bypassedWorker = true;
    this.seen.held = true;
    this.recorder.scheduleSave();
    if (!headers || !Object.keys(headers).length) return;
    this.onRequestHeaders(headers, showsCookies);
    this.collector?.onBody({ body, isPartial });
    const sent = Array.isArray(body) ? new URLSearchParams(body) : new TextDecoder().decode(body);
    this.collectSecrets((secrets) => secrets.addSent(String(sent)));
  }

  onResponse(status: number, headers: Headers): void {
    this.collector?.onResponse(headers);
    this.collectSecrets((secrets) => secrets.addHeaders(headers));
    this.readRequestId(headers);
    // The page gets what the cache holds, and the other source says so.
    this.seen.status = status === 304 ? (this.seen.status ?? 200) : status;
    this.mimeType = headers["content-type"]?.toLowerCase() ?? this.mimeType;
    if (this.mimeType.startsWith("text/event-stream")) this.seen.resource = "stream";
    // A server that answers any unknown path with its index page does so for a missing bundle too.
    if (this.seen.resource === "script" && this.mimeType.startsWith("text/html"))
      this.seen.received = HTML_PAGE;
    this.recorder.scheduleSave();
  }

  onResponseBody(text: string): void {
    const { json, error, ...summary } = summarizeBody(text, this.mimeType, this.seen.status ?? 0);
    this.collectSecrets((secrets) => secrets.addReceived(json));
    Object.assign(this.seen, summary);
    this.seen.error ??= error;
    if (summary.snippet) this.recorder.collectSecretsThrottled();
    this.recorder.scheduleSave();
  }

  onEnd(at: number, error?: string): void {
    const { seen } = this;
    this.collector?.onEnd();
    // A page that leaves a response unread aborts its request after it has ended.
    const isAfterTheEnd = seen.durationMs !== undefined && isAborted(error ?? "");
    seen.durationMs ??= Math.max(0, Math.round(at - seen.at));
    if (error && !isAfterTheEnd && !seen.error?.startsWith("CORS ")) seen.error = error;
    this.recorder.scheduleSave();
  }

  private readRequestId(headers: Headers): void {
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
