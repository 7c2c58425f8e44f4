import { listen } from "../lib/listen.ts";

/** Receives what the tab's documents send on ports of this name. The signal disconnects them. */
export function onPortMessage(
  tabId: number,
  name: string,
  signal: AbortSignal,
  listener: (message: string, port: chrome.runtime.Port) => void,
): void {
  listen(signal, chrome.runtime.onConnect, (port) => {
    if (port.name !== name || port.sender?.tab?.id !== tabId) return;
    const gone = new AbortController();
    port.onDisconnect.addListener(() => {
      // Reading it tells the browser that we expected this.
      void chrome.runtime.lastError;
      gone.abort();
    });
    signal.addEventListener("abort", () => port.disconnect(), { signal: gone.signal });
    port.onMessage.addListener((message) => listener(message, port));
  });
}
