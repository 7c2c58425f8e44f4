// Mutes what a dry sandbox could say past the guard of writes: to a socket, or to the site's other
// tabs and workers. A socket still connects and receives, as a dev server's client needs it to.

import type { ShimTools } from "./shim-tools.ts";

/** The browser blocks a socket that lacks the user name `muted`. */
export function channelShim({ report, replace }: ShimTools, muted: string, isDry: boolean): void {
  // A step that has sent something must not be repeated.
  if (!isDry) {
    replace("WebSocket.prototype.send", (call) => {
      report("message", "WebSocket");
      call();
    });
    return;
  }
  for (const name of ["BroadcastChannel", "ServiceWorker"])
    replace(`${name}.prototype.postMessage`, () => report("message", name));
  for (const name of ["WebSocket", "RTCDataChannel"])
    replace(`${name}.prototype.send`, () => report("message", name));

  self.WebSocket = new Proxy(WebSocket, {
    construct(original, [given, ...rest], subclass) {
      const url = URL.parse(given, globalThis.document?.baseURI ?? location.href);
      if (url) url.username = muted;
      return Reflect.construct(original, [url ?? given, ...rest], subclass);
    },
  });
  // Without an origin, a document may not even ask for it.
  const serviceWorker = self.origin === "null" ? undefined : navigator.serviceWorker;
  const noteWorker = (registration: unknown) => registration && report("service worker", "");
  serviceWorker?.getRegistration().then(noteWorker, () => {});
  // A new one would outlast the sandbox, and could write as it installs.
  replace("ServiceWorkerContainer.prototype.register", async (_, [url, options]) => {
    report("service worker", "");
    const known = await serviceWorker?.getRegistration(options?.scope ?? url);
    if (!known) throw new DOMException("This is a dry run.", "NotAllowedError");
    return known;
  });
  // The real one may serve the person's tabs too.
  class SilentWorker extends EventTarget {
    port = new MessageChannel().port1;

    constructor() {
      super();
      report("message", "SharedWorker");
    }
  }
  if ("SharedWorker" in self) Reflect.set(self, "SharedWorker", SilentWorker);
}
