// The open connection to the worker. Everything that we add to the page ends with it.

import type { Notice } from "../../protocol/content-messages.ts";

let port: chrome.runtime.Port | undefined;
let lifetime = new AbortController();

export function openConnection(next: chrome.runtime.Port): void {
  closeConnection();
  port = next;
  lifetime = new AbortController();
  // Firefox leaves the port of a page in its back-forward cache open, with nobody to answer.
  addEventListener("pagehide", (event) => event.isTrusted && event.persisted && closeConnection(), {
    signal: lifetime.signal,
  });
}

export function closeConnection(): void {
  port?.disconnect();
  port = undefined;
  lifetime.abort();
}

export function connectionSignal(): AbortSignal {
  return lifetime.signal;
}

export function notify(notice: Notice): void {
  port?.postMessage(notice);
}
