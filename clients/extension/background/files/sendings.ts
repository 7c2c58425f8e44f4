// What a tab sends to its server, and says in a dialog, after it was given files.

import { listen } from "../listen.ts";

const FILE_BODY = /^(multipart\/|application\/(offset\+)?octet-stream)/i;

export class Sendings {
  /** Requests that may have carried a file, such as JSON with base64 in it. */
  writes = 0;
  /** Requests that look as if they carry a file, and have no answer yet. */
  readonly inFlight = new Set<string>();
  /** How the last of those failed, unless a later try at that address went well. */
  readonly failures = new Map<string, string>();
  readonly alerts: string[] = [];

  constructor(tabId: number, files: File[], signal: AbortSignal) {
    const filter = { urls: ["http://*/*", "https://*/*"], tabId };
    const events = chrome.webRequest;
    const end = ({ requestId, url }: chrome.webRequest.WebRequestDetails, failure?: string) => {
      if (!this.inFlight.delete(requestId)) return;
      if (failure) this.failures.set(url, failure);
      else this.failures.delete(url);
    };
    listen(
      signal,
      events.onSendHeaders,
      ({ requestId, method, type, requestHeaders }) => {
        if (!/^(POST|PUT|PATCH)$/.test(method) || type === "ping") return;
        this.writes++;
        const body = requestHeaders?.find(({ name }) => /^content-type$/i.test(name))?.value ?? "";
        const carriesFile = FILE_BODY.test(body) || files.some((file) => file.type === body);
        if (carriesFile) this.inFlight.add(requestId);
      },
      filter,
      ["requestHeaders"],
    );
    listen(
      signal,
      events.onCompleted,
      (request) => end(request, request.statusCode >= 400 ? `${request.statusCode}` : undefined),
      filter,
    );
    listen(
      signal,
      events.onErrorOccurred,
      (request) => end(request, request.error.replace("net::", "")),
      filter,
    );
    listen(signal, chrome.debugger.onEvent, (source, event, parameters) => {
      if (source.tabId === tabId && event === "Page.javascriptDialogOpening")
        this.alerts.push((parameters as { message: string }).message);
    });
  }
}
