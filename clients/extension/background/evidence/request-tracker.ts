// Keeps one record for each request. `webRequest` reports all that reach the network, and the
// debugger adds bodies, reasons and a service worker's responses. Either may come first, or alone.

import type { SeenRequest } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { cutAtWord } from "../privacy/redact.ts";
import { DETAILED_RESOURCE, DetailsCollector } from "./details.ts";
import type { WithOrigin } from "./log.ts";
import { isIncidental } from "./noise.ts";
import { OpenRequest } from "./open-request.ts";
import type { Recorder } from "./recorder.ts";
import type { Recording } from "./recording.ts";

type Source = "webRequest" | "debugger";
type Start = Pick<
  WithOrigin<SeenRequest>,
  "at" | "method" | "url" | "resource" | "origin" | "pageAt"
>;

/** The recording in which a request began, and when the worker learned of it. */
interface Sender {
  recording: Recording;
  at: number;
}

const MAX_URL_LENGTH = 1000;
const PAIRING_WINDOW_MS = 2000;
const HOLD_WINDOW_MS = 5000;
const MAX_REQUESTS = 600;

export class RequestTracker {
  private readonly byKey = new BoundedMap<string, OpenRequest>(MAX_REQUESTS);
  private readonly bodyIds = new BoundedMap<number, number>(MAX_REQUESTS);
  private unpaired: { source: Source; request: OpenRequest }[] = [];
  private readonly senders = new WeakMap<OpenRequest, Sender>();
  private lastId: number;

  constructor(private readonly recorder: Recorder) {
    const known = [...recorder.logs.values()].flatMap(({ requests }) => requests);
    this.lastId = Math.max(0, ...known.map(({ id }) => id));
  }

  find(source: Source, key: string): OpenRequest | undefined {
    return this.byKey.get(source + key);
  }

  /** The latest requests of all agents, also those that are not yet in a log. */
  recent(): SeenRequest[] {
    return [...this.byKey.values()].map(({ seen }) => seen);
  }

  unfinished(): SeenRequest[] {
    return this.recent().filter(
      (seen) => seen.durationMs === undefined && seen.resource !== "stream",
    );
  }

  senderOf(method: string, url: string): Sender | undefined {
    const address = normalizeUrl(url);
    const request = [...this.byKey.values()].findLast(({ seen }) =>
      seen.url === address ? seen.method === method : seen.redirectedTo === address,
    );
    return request && this.senders.get(request);
  }

  /** A request's id stands for its body, since even a hash of a password must not leave. */
  bodyIdOf(sent: string, id: number): number {
    // Each try of a multipart form has a boundary of its own.
    const body = sent.replace(/^--\S+/gm, "");
    let hash = 0;
    for (let at = 0; at < body.length; at++) hash = (Math.imul(hash, 31) + body.charCodeAt(at)) | 0;
    const first = this.bodyIds.get(hash) ?? id;
    this.bodyIds.set(hash, first);
    return first;
  }

  /** Also for each hop of a redirect. */
  start(source: Source, key: string, start: Start): OpenRequest | undefined {
    const url = normalizeUrl(start.url);
    const known = this.find(source, key);
    if (known) {
      // A navigation that is held or refused makes a detour to the extension.
      if (url !== known.seen.url && !url.startsWith("chrome-extension:"))
        known.seen.redirectedTo = url;
      return known;
    }
    // A preflight's failure shows in the request that it was for.
    if (!this.recorder.isRecording || start.method === "OPTIONS" || !/^(http|ws)/.test(url))
      return undefined;
    this.unpaired = this.unpaired
      .filter(({ request }) => start.at - request.seen.at < PAIRING_WINDOW_MS)
      .slice(-MAX_REQUESTS);
    const pair = this.unpaired.find(
      ({ source: other, request: { seen } }) =>
        other !== source && seen.url === url && seen.method === start.method,
    );
    const request = pair?.request ?? this.create(start);
    if (pair) this.unpaired.splice(this.unpaired.indexOf(pair), 1);
    else this.unpaired.push({ source, request });
    request.seen.pageAt ??= start.pageAt;
    this.byKey.set(source + key, request);
    return request;
  }

  /** The record of a request that has just been stopped. A worker's or a new tab's has none yet. */
  stopped(start: Start): OpenRequest | undefined {
    const url = normalizeUrl(start.url);
    const unsent = [...this.byKey.values()].filter(
      ({ seen, collector }) =>
        seen.url === url &&
        seen.method === start.method &&
        start.at - seen.at < HOLD_WINDOW_MS &&
        !(seen.held || seen.status || collector?.hasAllHeaders),
    );
    const known = unsent.find(({ seen }) => seen.durationMs === undefined) ?? unsent.at(-1);
    if (known) return known;
    const request = this.start("webRequest", `held ${this.lastId}`, start);
    request?.onEnd(start.at, "BLOCKED_BY_CLIENT");
    return request;
  }

  /** Undefined if it is not recorded. */
  startAsset(start: Start): SeenRequest | undefined {
    if (!this.recorder.isRecording || !start.url.startsWith("http")) return undefined;
    const [at, url] = [Math.round(start.at), normalizeUrl(start.url)];
    const seen = { ...start, at, url, id: ++this.lastId, incidental: true };
    this.recorder.addAsset(seen);
    return seen;
  }

  private create(start: Start): OpenRequest {
    const { recorder } = this;
    const [at, url] = [Math.round(start.at), normalizeUrl(start.url)];
    const seen: WithOrigin<SeenRequest> = { ...start, at, url, id: ++this.lastId };
    if (isIncidental(start.resource, start.method, url, start.origin)) seen.incidental = true;
    const collector = DETAILED_RESOURCE.test(start.resource)
      ? new DetailsCollector(start.url, (work) => recorder.trackWork(work))
      : undefined;
    seen.details = collector?.details;
    const isKept = recorder.add("requests", seen);
    const request = new OpenRequest(seen, recorder, this.bodyIdOf.bind(this), isKept, collector);
    const { recording } = recorder;
    if (recording) this.senders.set(request, { recording, at: Date.now() });
    request.collectSecrets((secrets) => secrets.addSent(url.split("?")[1] ?? ""));
    return request;
  }
}

function normalizeUrl(url: string): string {
  return cutAtWord(url.replace(/#.*/s, ""), MAX_URL_LENGTH);
}
