// The port to the worker. It owns the content script's listeners and state, which end when it
// closes. A module whose state has to outlive it says why.

import type { Notice } from "../../protocol/content-messages.ts";

const LISTENER_CHECK = "browserbridge-listening";

let port: chrome.runtime.Port | undefined;
let lifetime = new AbortController();
const cleanups: (() => void)[] = [];

export function openConnection(next: chrome.runtime.Port): void {
  if (port) closeConnection();
  port = next;
  lifetime = new AbortController();
  // Firefox leaves the port of a page in its back-forward cache open, with nobody to answer.
  // https://github.com/w3c/webextensions/issues/474
  addEventListener("pagehide", (event) => event.isTrusted && event.persisted && closeConnection(), {
    signal: lifetime.signal,
  });
  watchRewrites(lifetime.signal);
}

/**
 * `document.open()` erases every listener, and keeps the window. The worker then connects again,
 * as after a navigation. See test_a_rewritten_document_works_as_any_other.
 */
function watchRewrites(signal: AbortSignal): void {
  addEventListener(LISTENER_CHECK, (event) => event.preventDefault(), { signal });
  const observer = new MutationObserver(() => {
    if (!dispatchEvent(new Event(LISTENER_CHECK, { cancelable: true }))) return;
    notify({ notice: "rewritten" });
    // Our shims first get their listeners back, so that they hear of the end.
    queueMicrotask(closeConnection);
  });
  observer.observe(document, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
}

export function closeConnection(): void {
  port?.disconnect();
  port = undefined;
  lifetime.abort();
  for (const cleanup of cleanups) cleanup();
}

/** Call once, as a module loads, to free its state each time that the connection closes. */
export function onDisconnect(cleanup: () => void): void {
  cleanups.push(cleanup);
}

export function connectionSignal(): AbortSignal {
  return lifetime.signal;
}

export function notify(notice: Notice): void {
  port?.postMessage(notice);
}

/** Listeners that end together: when the group stops or restarts, or the connection closes. */
export class ListenerGroup {
  private controller = new AbortController();

  /** Returns the signal to add the new listeners with. */
  restart(): AbortSignal {
    this.stop();
    this.controller = new AbortController();
    return AbortSignal.any([this.controller.signal, lifetime.signal]);
  }

  stop(): void {
    this.controller.abort();
  }
}
