// What a tab sends to its server after it was given files.

import { listen } from "../lib/listen.ts";
import { platform } from "../platform/index.ts";

const FILE_BODY = /^(multipart\/|application\/(offset\+)?octet-stream)/i;

export class UploadRequests {
  /** Requests that may have carried a file, such as JSON with base64 in it. */
  writes = 0;
  /** Requests that look as if they carry a file, and have no answer yet. */
  readonly inFlight = new Set<string>();
  /** How those failed, by address, unless a later try went well. */
  readonly failures = new Map<string, string>();

  constructor(tabId: number, files: File[], signal: AbortSignal) {
    const filter = { urls: ["http://*/*", "https://*/*"], tabId };
    const events = chrome.webRequest;
    const end = ({ requestId, url }: chrome.webRequest.WebRequestDetails, failure?: string) => {
      if (!this.inFlight.delete(requestId)) return;
      if (failure) this.failures.set(url, failure);
      else this.failures.delete(url);
    };
    // A page that reports the refusal to its analytics has not sent the file.
    const tooSmall = new Set<string>();
    const smallest = Math.min(...files.map(({ size }) => size));
    const onBody = ({ requestId, requestBody }: chrome.webRequest.OnBeforeRequestDetails) => {
      if (sizeOf(requestBody) < smallest) tooSmall.add(requestId);
      return undefined;
    };
    const onHeaders = (request: chrome.webRequest.OnSendHeadersDetails) => {
      const { requestId, method, type, requestHeaders } = request;
      if (!/^(POST|PUT|PATCH)$/.test(method) || type === "ping") return;
      const body = requestHeaders?.find(({ name }) => /^content-type$/i.test(name))?.value ?? "";
      const carriesFile = FILE_BODY.test(body) || files.some((file) => file.type === body);
      if (carriesFile || !tooSmall.has(requestId)) this.writes++;
      if (carriesFile) this.inFlight.add(requestId);
    };
    const onCompleted = (request: chrome.webRequest.OnCompletedDetails) =>
      end(request, request.statusCode >= 400 ? `${request.statusCode}` : undefined);
    const onError = (request: chrome.webRequest.OnErrorOccurredDetails) =>
      end(request, platform.errorName(request.error));
    listen(signal, events.onBeforeRequest, onBody, filter, ["requestBody"]);
    listen(signal, events.onSendHeaders, onHeaders, filter, ["requestHeaders"]);
    listen(signal, events.onCompleted, onCompleted, filter);
    listen(signal, events.onErrorOccurred, onError, filter);
  }
}

/** Infinite where the browser does not show the body, as for a blob. */
function sizeOf(body: chrome.webRequest.OnBeforeRequestDetails["requestBody"]): number {
  if (body?.formData) return JSON.stringify(body.formData).length;
  const sizes = body?.raw?.map(({ bytes }) => bytes?.byteLength ?? Number.POSITIVE_INFINITY);
  return sizes?.length ? sizes.reduce((sum, size) => sum + size) : Number.POSITIVE_INFINITY;
}
