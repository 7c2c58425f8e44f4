// Records a tab's requests and navigations from the events that every browser has.

import type { SeenRequest } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { listen } from "../lib/listen.ts";
import { originOf } from "../permissions/access.ts";
import { bodyOf } from "../platform/firefox-requests.ts";
import { platform } from "../platform/index.ts";
import { cutAtWord } from "../privacy/redact.ts";
import { MAX_BODY_BYTES } from "./bodies.ts";
import { headersOf } from "./open-request.ts";
import type { Recorder } from "./recorder.ts";
import type { RequestTracker } from "./request-tracker.ts";

type Details = Omit<chrome.webRequest.WebRequestDetails, "documentLifecycle" | "frameType">;
type ResourceType = `${chrome.webRequest.ResourceType}`;

const BEACON = (platform.beaconType ?? "ping") as ResourceType;
const RESOURCES: Partial<Record<ResourceType, string>> = {
  main_frame: "document",
  sub_frame: "frame",
  xmlhttprequest: "fetch",
  [BEACON]: "beacon",
  script: "script",
  stylesheet: "stylesheet",
  websocket: "websocket",
};
// Firefox has `imageset` for a `srcset`.
const MEDIA: Record<string, string> = {
  image: "image",
  imageset: "image",
  font: "font",
  media: "media",
};
const MAX_DOCUMENTS = 200;
const MAX_OPEN_ASSETS = 1000;
const MAX_URL_LENGTH = 1000;

export function recordWebRequests(
  recorder: Recorder,
  requests: RequestTracker,
  signal: AbortSignal,
): void {
  const { webRequest: events } = chrome;
  const types = Object.keys(RESOURCES) as ResourceType[];
  const filter = { urls: ["<all_urls>"], tabId: recorder.tab.id, types };
  const everyType = { ...filter, types: undefined };
  const assets = new BoundedMap<string, SeenRequest>(MAX_OPEN_ASSETS);
  const atOnce = platform.immediateRequestOptions;
  const find = ({ requestId }: Details) => requests.find("webRequest", requestId);
  const headers = (list: chrome.webRequest.HttpHeader[] = []) =>
    headersOf(list.map(({ name, value }) => [name, value]));

  // A page still sends as it is left, when its successor is already on its way.
  const documents = new BoundedMap<string, number>(MAX_DOCUMENTS);
  const firstSeen = ({ documentId }: { documentId?: string }, at: number) => {
    if (!documentId) return undefined;
    documents.set(documentId, documents.get(documentId) ?? Math.round(at));
    return documents.get(documentId);
  };
  const since = Date.now() - 1;
  chrome.webNavigation.getAllFrames({ tabId: recorder.tab.id }).then((frames) => {
    for (const frame of frames ?? []) firstSeen(frame, since);
  }, console.debug);
  listen(signal, chrome.webNavigation.onCommitted, (details) => {
    if (details.tabId === recorder.tab.id) firstSeen(details, details.timeStamp);
  });

  const startOf = (details: Details) => {
    const { timeStamp: at, method, url, type } = details;
    const page = type === "main_frame" ? url : (platform.initiatorOf(details) ?? url);
    const resource = RESOURCES[type] ?? MEDIA[type] ?? "other";
    return {
      at,
      method,
      url,
      resource,
      origin: originOf(page) ?? "",
      pageAt: firstSeen(details, at),
    };
  };
  const start = (details: Details) =>
    requests.start("webRequest", details.requestId, startOf(details));
  const startAsset = (details: Details) => {
    const isNew = !RESOURCES[details.type] && !assets.get(details.requestId);
    const asset = isNew && requests.startAsset(startOf(details));
    if (asset) assets.set(details.requestId, asset);
    return undefined;
  };
  const end = (details: Details & { statusCode?: number }, error?: string) => {
    const { requestId, statusCode = 0, type, timeStamp } = details;
    const asset = assets.get(requestId);
    assets.delete(requestId);
    const isMissing = asset && MEDIA[type] && (statusCode >= 400 || error);
    const request = isMissing ? start({ ...details, timeStamp: asset.at }) : find(details);
    if (request && statusCode > 0) request.onResponse(statusCode, {});
    request?.onEnd(timeStamp, request.corsError ?? error);
    if (!asset) return;
    const durationMs = Math.max(0, Math.round(timeStamp - asset.at));
    // With the id of its entry in the log, it is not disclosed twice.
    const id = request?.seen.id ?? asset.id;
    Object.assign(asset, { id, status: statusCode || undefined, error, durationMs });
  };

  listen(signal, events.onBeforeRequest, startAsset, everyType);
  listen(
    signal,
    events.onBeforeRequest,
    (details) => {
      const request = start(details);
      const sent = textOf(details.requestBody);
      if (sent && recorder.hasPageListeners) request?.onRequestBody(sent);
      if (platform.readResponse) request?.collector?.onBody(bodyOf(details.requestBody));
      return undefined;
    },
    filter,
    platform.readResponse ? [...atOnce, "requestBody"] : atOnce,
  );
  listen(
    signal,
    events.onSendHeaders,
    (details) => {
      const [request, sent] = [find(details), headers(details.requestHeaders)];
      request?.onRequestHeaders(sent, platform.showsAllHeaders);
      request?.expectCors(sent);
    },
    { ...filter, types: ["main_frame", "sub_frame", "xmlhttprequest", BEACON] },
    ["requestHeaders"],
  );
  listen(
    signal,
    events.onHeadersReceived,
    (details) => {
      const request = find(details);
      const { statusCode, requestId } = details;
      const received = headers(details.responseHeaders);
      request?.onResponse(statusCode, received);
      const isRedirect = statusCode >= 300 && statusCode < 400;
      if (!request || isRedirect) return undefined;
      if (details.type === "main_frame") recorder.onDocumentResponse(details.timeStamp);
      request.readAllowedOrigin(received);
      if (request.hasBodyToRead && recorder.hasPageListeners)
        platform.readResponse?.(requestId, MAX_BODY_BYTES, (text) => request.onResponseBody(text));
      return undefined;
    },
    { ...filter, types: ["main_frame", "xmlhttprequest", "websocket", "script"] },
    [...atOnce, "responseHeaders"],
  );
  listen(signal, events.onCompleted, (details) => end(details), everyType);
  listen(
    signal,
    events.onErrorOccurred,
    (details) => end(details, platform.errorName(details.error)),
    everyType,
  );
}

export function recordNavigations(recorder: Recorder, signal: AbortSignal): void {
  const record = ({ tabId, frameId, url }: { tabId: number; frameId: number; url: string }) => {
    if (tabId !== recorder.tab.id || frameId !== 0) return false;
    const origin = originOf(url) ?? "";
    recorder.origin = origin;
    const address = cutAtWord(url, MAX_URL_LENGTH);
    void recorder.add("navigations", { at: Date.now(), url: address, origin });
    return true;
  };
  listen(signal, chrome.webNavigation.onCommitted, (details) => {
    if (record(details)) recorder.onNewDocument();
  });
  platform.onSameDocumentNavigation(signal, record);
}

function textOf(body: chrome.webRequest.OnBeforeRequestDetails["requestBody"]): string {
  const fields = Object.entries(body?.formData ?? {});
  if (fields.length)
    return String(new URLSearchParams(fields.map(([name, [value]]) => [name, String(value)])));
  const bytes = body?.raw?.[0]?.bytes;
  return bytes && bytes.byteLength <= MAX_BODY_BYTES ? new TextDecoder().decode(bytes) : "";
}
