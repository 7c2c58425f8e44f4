// Searches the heap, with Chromium's debugger, for sockets whose handshake was not seen.

import { ignoreBrowserError, ignoring } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { withTimeout } from "../lib/time.ts";
import { DebuggerLost, detachOrphanedSessions } from "./debugger.ts";
import { listFrames } from "./list-frames.ts";
import type { Tab } from "./tab.ts";

interface FrameTree {
  childFrames?: FrameTree[];
}

type Handle = { objectId?: string; value?: unknown };
type Send = <Result>(method: string, parameters?: object) => Promise<Result>;

// A page may wrap `WebSocket`, so sockets are found among the event targets, as workers are.
const ALL_CLASSES = ["EventTarget", "WebTransport", "WebSocketStream"];
// Each search collects the garbage of the whole page.
const MAX_CONTEXTS = 5;
const WORKER_TIMEOUT_MS = 5000;
const objectGroup = "browserbridge-sockets";

/** `socket`: it has had one, or that is unknown. */
type WorkerFinding = "socket" | "shared" | "service" | "ended";

/** By target id, those that are being searched or watched. */
const workers = new Map<string, Promise<WorkerFinding>>();

/** Also true for a page with a worker, or a frame in another process, which are not searched. */
export function mayHaveAny(tab: Tab): Promise<boolean> {
  return searchPage(tab, async (send) => {
    const { frameTree } = await send<{ frameTree: FrameTree }>("Page.getFrameTree");
    if ((await listFrames(tab.id, tab.topFrame)).length > countFrames(frameTree)) return true;
    const contexts = [...tab.contextOrigins].filter(([, at]) => !/^chrome-extension:/.test(at));
    if (contexts.length === 0 || contexts.length > MAX_CONTEXTS) return true;
    for (const [id] of contexts) if (await findsSocket(send, ALL_CLASSES, id)) return true;
    return false;
  });
}

/** Searches only the top document. */
export function mayHaveTransport(tab: Tab): Promise<boolean> {
  return searchPage(tab, (send) => findsSocket(send, ["WebTransport"]));
}

/**
 * `webRequest` does not see the handshake of a shared worker or a service worker. So each is
 * searched once, and then watched until the signal aborts. See test_sockets.py.
 */
export async function searchWorkers(origins: string[], signal: AbortSignal) {
  const own = (await chrome.debugger.getTargets()).filter(
    ({ type, url }) => type === "worker" && origins.includes(URL.parse(url)?.origin ?? ""),
  );
  for (const { id } of own) if (!workers.has(id)) workers.set(id, watchWorker(id, signal));
  const answers = Promise.all(own.map(({ id }) => workers.get(id)));
  return withTimeout(WORKER_TIMEOUT_MS, answers, (): WorkerFinding[] => ["socket"]);
}

/** Call as the worker loads. A shared worker that ended while it was watched next starts paused. */
export function resumeRestartedWorkers(): void {
  chrome.debugger.onEvent.addListener(({ targetId }, event) => {
    if (!targetId || event !== "Inspector.targetReloadedAfterCrash") return;
    void chrome.debugger
      .sendCommand({ targetId }, "Runtime.runIfWaitingForDebugger")
      .then(() => chrome.debugger.detach({ targetId }))
      .catch(ignoreBrowserError)
      .finally(() => workers.delete(targetId));
  });
}

async function watchWorker(targetId: string, released: AbortSignal): Promise<WorkerFinding> {
  const watching = new AbortController();
  const { signal } = watching;
  const end = async () => {
    watching.abort();
    await chrome.debugger.detach({ targetId }).catch(ignoreBrowserError);
    workers.delete(targetId);
  };
  released.addEventListener("abort", end, { signal });
  listen(signal, chrome.debugger.onDetach, (from) => from.targetId === targetId && end());
  listen(signal, chrome.debugger.onEvent, (from, event) => {
    if (from.targetId === targetId && /^Network\.web(Socket|Transport)Created$/.test(event))
      workers.set(targetId, Promise.resolve("socket"));
  });
  const send = ((method, parameters) =>
    chrome.debugger.sendCommand({ targetId }, method, { ...parameters })) as Send;
  try {
    await detachOrphanedSessions();
    await chrome.debugger.attach({ targetId }, "1.3");
    const expression = "'onconnect' in self";
    const isShared = (await send<{ result: Handle }>("Runtime.evaluate", { expression })).result
      .value;
    await send("Network.enable", { maxTotalBufferSize: 0 });
    const hasSocket = await findsSocket(send, ALL_CLASSES);
    // It ends with its last page, and then nothing can end its session, or the debugging bar.
    if (isShared) {
      listen(signal, chrome.tabs.onRemoved, end);
      listen(signal, chrome.webNavigation.onBeforeNavigate, (at) => at.frameId === 0 && end());
    }
    return hasSocket ? "socket" : isShared ? "shared" : "service";
  } catch (error) {
    ignoreBrowserError(error);
    await end();
    const isRunning = (await chrome.debugger.getTargets()).some(({ id }) => id === targetId);
    return isRunning ? "socket" : "ended";
  }
}

async function searchPage(tab: Tab, search: (send: Send) => Promise<boolean>): Promise<boolean> {
  if (!(await tab.debugger.attach())) return true;
  const send: Send = (method, parameters) => tab.debugger.send(method, parameters);
  return (await search(send).catch(ignoring(DebuggerLost, "timeout"))) ?? true;
}

function countFrames({ childFrames = [] }: FrameTree): number {
  return childFrames.reduce((sum, child) => sum + countFrames(child), 1);
}

async function findsSocket(send: Send, classes: string[], contextId?: number): Promise<boolean> {
  for (const name of classes) {
    const prototype = await send<{ result: Handle }>("Runtime.evaluate", {
      expression: `self.${name}?.prototype`,
      contextId,
      objectGroup,
      silent: true,
    });
    const prototypeObjectId = prototype.result.objectId;
    if (!prototypeObjectId) continue;
    const { objects } = await send<{ objects: Handle }>("Runtime.queryObjects", {
      prototypeObjectId,
      objectGroup,
    });
    const { result } = await send<{ result: Handle }>("Runtime.callFunctionOn", {
      objectId: objects.objectId,
      functionDeclaration: String(includesSocket),
      silent: true,
    });
    await send("Runtime.releaseObjectGroup", { objectGroup });
    if (result.value !== false) return true;
  }
  return false;
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function includesSocket(this: WebSocket[]): boolean {
  return this.some((object) => {
    // The prototype of a subclass is found too.
    if (Object.hasOwn(object, "constructor")) return false;
    const type = Object.prototype.toString.call(object).slice(8, -1);
    if (type === "WebSocket") return object.readyState <= object.OPEN;
    return ["WebTransport", "WebSocketStream", "Worker"].includes(type);
  });
}
