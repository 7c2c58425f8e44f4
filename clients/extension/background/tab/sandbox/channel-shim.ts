// Mutes what a dry sandbox could say past the guard of writes: to a socket, or to the site's other
// tabs and workers. A socket still connects and receives, as a dev server's client needs it to.

import type { ShimTools } from "./shim-tools.ts";

/** The browser blocks a socket that lacks the user name `muted`, such as a worker's. */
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

  window.WebSocket = new Proxy(WebSocket, {
    construct(original, [given, ...rest], subclass) {
      const url = URL.parse(given, document.baseURI);
      if (url) url.username = muted;
      return Reflect.construct(original, [url ?? given, ...rest], subclass);
    },
  });
  window.Worker = new Proxy(Worker, {
    construct(original, args, subclass) {
      report("worker", "");
      return Reflect.construct(original, args, subclass);
    },
  });
  // The real one may serve the person's tabs too.
  class SilentWorker extends EventTarget {
    port = new MessageChannel().port1;

    constructor() {
      super();
      report("message", "SharedWorker");
    }
  }
  Reflect.set(window, "SharedWorker", SilentWorker);
}
