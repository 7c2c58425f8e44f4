// Tells the content script which timers a step sets, and which socket messages it sends. Neither
// leaves a trace in the DOM or in the browser's requests until its work is done. It tells of requests
// too, since a busy browser reports one later than the page comes to rest. So it does of
// frames and other tasks, or where their end cannot be seen, only that there are some.

import type { WORK_EVENTS } from "../../protocol/activity.ts";

/** Runs in the page's own world, so it may use nothing from outside its body. */
export function workShim(events: typeof WORK_EVENTS): void {
  dispatchEvent(new Event(events.remove));
  const MAX_CHAIN = 8;
  const MAX_REMEMBERED = 200;
  // Code that awaits a timer goes on just after its callback has returned.
  const CONTINUATION_MS = 4;
  // A longer run of frames or tasks is a loop of the page's, and no answer to a step.
  const MAX_FRAMES = 30;
  const MAX_RUN_MS = 1500;
  const RUN_GAP_MS = 100;
  const WORKER_REPLY_MS = 300;
  // Their promises may stay open for as long as the page lives, or wait for the person.
  const STAYS_OPEN = /Stream|Lock|Credentials|Media/;
  // For each interface, the methods whose work ends later and leaves no trace until then.
  // biome-ignore format: interfaces of one kind share a line
  const UNSEEN_WORK = {
    MessagePort: /^post/, Worker: /^post/, ServiceWorker: /^post/, BroadcastChannel: /^post/,
    RTCDataChannel: /^send/, Scheduler: /./, LockManager: /./, History: /^(go|back|forward)$/,
    IDBFactory: /./, IDBDatabase: /./, Cache: /./, CacheStorage: /./, CookieStore: /./,
    StorageManager: /./, FileSystemFileHandle: /./, FileSystemDirectoryHandle: /./,
    Blob: /./, FileReader: /./, Response: /./, ReadableStreamDefaultReader: /./,
    SubtleCrypto: /./, Clipboard: /./, Permissions: /./, CredentialsContainer: /./,
    HTMLImageElement: /./, HTMLCanvasElement: /^toBlob/, OffscreenCanvas: /Blob$/,
    HTMLMediaElement: /^(play|load)$/, FontFaceSet: /^load/, Document: /^startViewTransition/,
  };

  /** `chain` has a signature for the timer, and one for each timer that led to it. */
  type Timer = { isCaused: boolean; chain: string[] };
  const { setTimeout, clearTimeout, requestAnimationFrame, cancelAnimationFrame, fetch } = window;
  const { send: sendRequest } = XMLHttpRequest.prototype;
  const { send } = WebSocket.prototype;
  const { toString: sourceOf } = Function.prototype;
  const listening = new AbortController();
  const { signal } = listening;
  /** The signatures of timers that the page also sets while no step runs. */
  const habitual = new Set<string>();
  const caused = new Set<number>();
  const unanswered = new WeakSet<WebSocket>();
  let running: { timer: Timer; until: number } | undefined;
  // It is injected as a step begins.
  let inStep = true;
  let count = 0;
  /** How many frames in a row the step has led to, while the last of them runs. */
  let frames = 0;
  const run = { since: 0, at: 0 };

  const tell = (type: string, detail: object) =>
    signal.aborted || dispatchEvent(new CustomEvent(type, { detail: JSON.stringify(detail) }));
  // A framework draws a large change in slices, and each slice posts the next.
  const tellUnseen = () => {
    const now = performance.now();
    if (now - run.at > RUN_GAP_MS) run.since = now;
    run.at = now;
    if (inStep) tell(events.unseen, { goesOn: now - run.since < MAX_RUN_MS });
  };
  const runningTimer = () =>
    running && performance.now() < running.until ? running.timer : undefined;
  const handlesInput = () =>
    /^(pointer|mouse|key|focus|blur|click|input|change|submit)/.test(window.event?.type ?? "");
  const isCausedNow = () => (handlesInput() ? undefined : runningTimer()?.isCaused) ?? inStep;
  const endTimer = (id: number) => caused.delete(id) && tell(events.ended, { id: `timer ${id}` });

  /** Until the shim is removed, unless the page has put something else there by then. */
  function replace(owner: object, key: string, ours: unknown): void {
    const original = Reflect.get(owner, key);
    Reflect.set(owner, key, ours);
    const restore = () => Reflect.get(owner, key) === ours && Reflect.set(owner, key, original);
    signal.addEventListener("abort", restore);
  }

  function classify(signature: string): Timer {
    if (handlesInput()) return { isCaused: inStep, chain: [signature] };
    const parent = runningTimer();
    if (!parent) {
      if (!inStep && habitual.size < MAX_REMEMBERED) habitual.add(signature);
      return { isCaused: inStep && !habitual.has(signature), chain: [signature] };
    }
    // A timer that sets itself again is a loop, which never ends.
    const isLoop = parent.chain.includes(signature) || parent.chain.length >= MAX_CHAIN;
    const isCaused = parent.isCaused && !isLoop;
    return { isCaused, chain: isCaused ? [...parent.chain, signature] : [] };
  }

  // A proxy keeps a function's name, length and text as they were.
  const shimmedSet = new Proxy(setTimeout, {
    apply(set, self, [callback, wait, ...rest]) {
      if (typeof callback !== "function" || signal.aborted)
        return Reflect.apply(set, self, [callback, wait, ...rest]);
      const delay = Math.max(Number(wait) || 0, 0);
      const timer = classify(`${delay} ${sourceOf.call(callback).length}`);
      function runTimer(this: unknown, ...args: unknown[]) {
        const current = { timer, until: Number.POSITIVE_INFINITY };
        running = current;
        try {
          callback.apply(this, args);
        } finally {
          current.until = performance.now() + CONTINUATION_MS;
          endTimer(id);
        }
      }
      const id: number = Reflect.apply(set, self, [runTimer, wait, ...rest]);
      const isCaused = timer.isCaused && caused.size < MAX_REMEMBERED;
      if (isCaused) caused.add(id);
      if (isCaused || inStep)
        tell(events.began, { id: `timer ${id}`, kind: "timer", delay, isCaused });
      return id;
    },
  });
  const shimmedClear = new Proxy(clearTimeout, {
    apply(clear, self, args) {
      endTimer(args[0]);
      return Reflect.apply(clear, self, args);
    },
  });
  const shimmedSend = new Proxy(send, {
    apply(original, socket: WebSocket, args) {
      Reflect.apply(original, socket, args);
      // The first reply may only be an acknowledgement.
      tellUnseen();
      if (!isCausedNow() || unanswered.has(socket) || socket.readyState !== socket.OPEN) return;
      const id = `socket ${++count}`;
      const answered = new AbortController();
      const end = () => {
        answered.abort();
        unanswered.delete(socket);
        tell(events.ended, { id });
      };
      unanswered.add(socket);
      for (const type of ["message", "close"])
        socket.addEventListener(type, end, { signal: AbortSignal.any([answered.signal, signal]) });
      tell(events.began, { id, kind: "socket", isCaused: true });
    },
  });
  const begin = (kind: "request" | "task") => {
    const id = `${kind} ${++count}`;
    tell(events.began, { id, kind, isCaused: true });
    // The browser names no tab for such a request. Without an origin, a document may not ask.
    if (kind === "request" && window.origin !== "null" && navigator.serviceWorker?.controller)
      tell(events.viaServiceWorker, {});
    return () => tell(events.ended, { id });
  };
  const frameEnds = new Map<number, () => unknown>();
  const endFrame = (id: number) => {
    frameEnds.get(id)?.();
    frameEnds.delete(id);
  };
  const shimmedRequestFrame = new Proxy(requestAnimationFrame, {
    apply(request, self, [callback]) {
      const depth = frames + 1;
      const follows = frames ? depth <= MAX_FRAMES : handlesInput() || runningTimer()?.isCaused;
      if (!inStep || !follows || typeof callback !== "function" || frameEnds.size > MAX_FRAMES)
        return Reflect.apply(request, self, [callback]);
      const draw = (time: number) => {
        frames = depth;
        try {
          callback(time);
        } finally {
          frames = 0;
          endFrame(id);
        }
      };
      const id: number = Reflect.apply(request, self, [draw]);
      frameEnds.set(id, begin("task"));
      return id;
    },
  });
  const shimmedCancelFrame = new Proxy(cancelAnimationFrame, {
    apply(cancel, self, args) {
      endFrame(args[0]);
      return Reflect.apply(cancel, self, args);
    },
  });
  const shimmedFetch = new Proxy(fetch, {
    apply(original, self, args) {
      const response = Reflect.apply(original, self, args);
      return isCausedNow() && response instanceof Promise
        ? response.finally(begin("request"))
        : response;
    },
  });
  const shimmedSendRequest = new Proxy(sendRequest, {
    apply(original, request: XMLHttpRequest, args) {
      if (isCausedNow()) request.addEventListener("loadend", begin("request"), { once: true });
      return Reflect.apply(original, request, args);
    },
  });

  const awaitReply = (worker: Worker) => {
    const [end, late] = [begin("task"), AbortSignal.timeout(WORKER_REPLY_MS)];
    worker.addEventListener("message", end, { once: true, signal: late });
    late.addEventListener("abort", end);
  };
  for (const [name, methods] of Object.entries(UNSEEN_WORK)) {
    const prototype = Reflect.get(window, name)?.prototype ?? {};
    for (const key of Object.keys(prototype).filter((own) => methods.test(own))) {
      const original = Object.getOwnPropertyDescriptor(prototype, key)?.value;
      if (typeof original !== "function") continue;
      const ours = new Proxy(original, {
        apply(method, self, args) {
          tellUnseen();
          const result = Reflect.apply(method, self, args);
          if (!isCausedNow() || run.at - run.since > MAX_RUN_MS) return result;
          if (name === "Worker") awaitReply(self);
          const settles = result instanceof Promise && !STAYS_OPEN.test(name);
          return settles ? result.finally(begin("task")) : result;
        },
      });
      replace(prototype, key, ours);
    }
  }

  const remove = () => {
    listening.abort();
    inStep = false;
  };
  replace(window, "fetch", shimmedFetch);
  replace(window, "setTimeout", shimmedSet);
  replace(window, "clearTimeout", shimmedClear);
  replace(window, "requestAnimationFrame", shimmedRequestFrame);
  replace(window, "cancelAnimationFrame", shimmedCancelFrame);
  replace(XMLHttpRequest.prototype, "send", shimmedSendRequest);
  replace(WebSocket.prototype, "send", shimmedSend);
  const [onBegin, onEnd] = [() => (inStep = true), () => (inStep = false)];
  const listen = () => {
    addEventListener(events.stepBegan, onBegin, { signal });
    addEventListener(events.stepEnded, onEnd, { signal });
    addEventListener(events.remove, remove, { signal });
  };
  listen();
  // `document.open()` erases every listener.
  const rewrites = new MutationObserver(listen);
  rewrites.observe(document, { childList: true });
  signal.addEventListener("abort", () => rewrites.disconnect());
}
