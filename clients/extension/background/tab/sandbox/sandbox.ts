// A sandbox is a background tab in which an audit tries a page's actions. Its page opens no tab,
// download or app, and stays where it is unless it may navigate. In a dry one, the page also works
// on a copy of its storage. Shims in the page stop these and say so, and the browser's own rules
// stop what the shims miss. The page never outlives its sandbox.

import { appSchemeOf } from "../../../protocol/app-links.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Stopped } from "../../../protocol/generated.ts";
import { BoundedMap } from "../../lib/bounded-map.ts";
import { ignoreBrowserError } from "../../lib/errors.ts";
import { listen } from "../../lib/listen.ts";
import { poll } from "../../lib/time.ts";
import { platform } from "../../platform/index.ts";
import { isolatedTabs } from "../../platform/isolated-tabs.ts";
import { refusalUrl, sandboxRulesFor } from "../../platform/sandbox-rules.ts";
import { SessionRules } from "../../platform/session-rules.ts";
import { Stored } from "../../platform/stored.ts";
import { getTab, removeTab } from "../browser-tabs.ts";
import type { Frame } from "../frame.ts";
import type { Tab } from "../tab.ts";
import { leaveGroup } from "../tab-groups.ts";
import { BINDING, pageScript, prepareWorker, type SandboxSetup, shimWorker } from "./scripts.ts";
import type { Report } from "./shim-tools.ts";

const KINDS = /^(page|new tab|download|other app|addition|change|removal|message|service worker)$/;
const MAX_STOPPED = 50;
const MAX_URL_LENGTH = 2000;
const DROP_TIMEOUT_MS = 2000;

const sandboxes = new Map<number, SandboxedTab>();
const takenOver = new WeakSet<Tab>();
const openTabIds = new Stored<number[]>("sandboxes", [], chrome.storage.session);
const rules = new SessionRules("sandboxes", () =>
  [...sandboxes.values()].flatMap((sandbox) => sandboxRulesFor(sandbox.scope)),
);
let orphansClosed: Promise<void> | undefined;

export function sandboxOf(tab: Tab): SandboxedTab | undefined {
  return sandboxes.get(tab.id);
}

/** The agent's sandbox in this tab, if it is still whole. */
export function requireSandbox(tab: Tab, agentId: string): SandboxedTab {
  const sandbox = sandboxOf(tab);
  if (takenOver.has(tab))
    throw new BridgeError("interrupted_by_user", "The person has taken over the audit's tab.");
  if (sandbox?.setup.agentId === agentId && !sandbox.hasEnded && tab.debugger.isAttached)
    return sandbox;
  throw new BridgeError("tab_not_found", "The audit's tab is closed. Call the audit again.");
}

/** Those of a worker that was killed, which nothing guards any more. */
export function closeOrphanedSandboxes(): Promise<void> {
  const close = async () => {
    const tabIds = await openTabIds.read();
    if (tabIds.length === 0) return;
    await Promise.all(tabIds.map((tabId) => dropPage(tabId).then(() => closeTab(tabId))));
    await Promise.all([openTabIds.update(() => []), rules.update()]);
  };
  orphansClosed ??= close();
  return orphansClosed;
}

/**
 * A page runs on for a moment after its tab has closed, and nothing holds its requests then. See
 * test_writes_of_the_load_of_timers_and_of_leaving_are_held.
 */
async function dropPage(tabId: number): Promise<void> {
  await chrome.tabs.update(tabId, { url: "about:blank" }).catch(ignoreBrowserError);
  await poll(DROP_TIMEOUT_MS, async () => {
    const tab = await getTab(tabId);
    return !tab || (tab.url === "about:blank" && tab.status === "complete");
  });
}

async function closeTab(tabId: number): Promise<void> {
  await leaveGroup(tabId);
  await removeTab(tabId);
}

export class SandboxedTab {
  hasServiceWorker = false;
  private stopped: Stopped[] = [];
  private isLoading = false;
  private ending: Promise<void> | undefined;
  private scriptId: { identifier: string } | undefined;
  private readonly watching = new AbortController();

  constructor(
    private readonly tab: Tab,
    readonly setup: SandboxSetup,
  ) {}

  get isDry(): boolean {
    return this.setup.isDry;
  }

  get hasEnded(): boolean {
    return this.ending !== undefined;
  }

  get scope() {
    const { url, isDry, allowsNavigation } = this.setup;
    const openOrigin = allowsNavigation ? new URL(url).origin : undefined;
    return {
      tabId: this.tab.id,
      isDry,
      isLoading: this.isLoading,
      isClosing: this.hasEnded,
      openOrigin,
    };
  }

  /** Call while the tab is empty. It throws unless all is in place. */
  async start(): Promise<void> {
    const { tab } = this;
    sandboxes.set(tab.id, this);
    const { origin } = new URL(this.setup.url);
    if (this.isDry) isolatedTabs.set(tab.id, { origin, prepareWorker });
    this.watch(this.watching.signal);
    await openTabIds.update((ids) => [...ids, tab.id]);
    await tab.debugger.send("Runtime.addBinding", { name: BINDING });
    const source = pageScript(this.setup);
    this.scriptId = await tab.debugger.send("Page.addScriptToEvaluateOnNewDocument", { source });
  }

  async whileLoading(load: () => Promise<void>): Promise<void> {
    this.isLoading = true;
    try {
      await rules.update();
      await load();
    } finally {
      this.isLoading = false;
      await rules.update();
    }
  }

  takeStopped(): Stopped[] {
    return this.stopped.splice(0);
  }

  /** Closes the tab. If the person has begun to use it, it stays, with its page loaded afresh. */
  end(): Promise<void> {
    this.ending ??= Promise.resolve().then(() => this.finish());
    return this.ending;
  }

  private async finish(): Promise<void> {
    const { tab } = this;
    this.watching.abort();
    await rules.update();
    await tab.debugger.trySend("Page.removeScriptToEvaluateOnNewDocument", this.scriptId);
    const { url } = (await getTab(tab.id)) ?? {};
    await dropPage(tab.id);
    if (!takenOver.has(tab)) await closeTab(tab.id);
    sandboxes.delete(tab.id);
    isolatedTabs.delete(tab.id);
    await rules.update();
    if (takenOver.has(tab)) {
      tab.onTabRequested = undefined;
      await chrome.tabs.update(tab.id, { url }).catch(ignoreBrowserError);
    }
    await openTabIds.update((ids) => ids.filter((id) => id !== tab.id));
  }

  private watch(signal: AbortSignal): void {
    const { tab } = this;
    const end = () => void this.end().catch(console.error);
    const handOver = () => {
      takenOver.add(tab);
      end();
    };
    tab.userInput.onInput(handOver, signal);
    tab.traffic.released.addEventListener("abort", end, { signal });
    listen(signal, chrome.debugger.onDetach, ({ tabId }) => tabId === tab.id && end());
    listen(signal, chrome.debugger.onEvent, ({ tabId, sessionId }, event, parameters) => {
      if (tabId !== tab.id) return;
      if (sessionId && event === "Debugger.paused") void shimWorker({ tabId, sessionId });
      if (event !== "Runtime.bindingCalled") return;
      const { name, payload } = parameters as { name: string; payload: string };
      // The page's world can send anything.
      const [, kind = "", what = ""] = /^([^:]*):(.*)/s.exec(payload) ?? [];
      if (name === BINDING && KINDS.test(kind)) this.note(kind as Parameters<Report>[0], what);
    });
    tab.onTabRequested = (frame) => tab.traffic.countAsRequest(this.dropTabs(frame));

    const filter: chrome.webRequest.RequestFilter = {
      urls: ["http://*/*", "https://*/*"],
      tabId: tab.id,
      types: ["main_frame", "sub_frame"],
    };
    const locations = new BoundedMap<string, string | undefined>(MAX_STOPPED);
    const onResponse = (response: chrome.webRequest.OnHeadersReceivedDetails): undefined => {
      const { requestId, responseHeaders, url } = response;
      const location = responseHeaders?.find(({ name }) => /^location$/i.test(name))?.value;
      locations.set(requestId, location && URL.parse(location, url)?.href);
    };
    listen(signal, chrome.webRequest.onHeadersReceived, onResponse, filter, ["responseHeaders"]);
    const onRedirect = (request: chrome.webRequest.OnBeforeRedirectDetails) => {
      if (request.redirectUrl !== refusalUrl()) return;
      this.note("page", locations.get(request.requestId) ?? request.url);
      tab.traffic.onRequestStopped(request.requestId, request.frameId);
    };
    listen(signal, chrome.webRequest.onBeforeRedirect, onRedirect, filter);
    const onRequest = (request: chrome.webRequest.OnBeforeRequestDetails): undefined => {
      // The person has used the address bar or a bookmark.
      if (request.type === "main_frame" && !platform.initiatorOf(request) && !tab.lock.isHeld)
        handOver();
    };
    listen(signal, chrome.webRequest.onBeforeRequest, onRequest, filter);
  }

  private async dropTabs(frame: Frame): Promise<void> {
    for (const url of await frame.call("deferredUrls")) {
      this.note("new tab", url);
      await frame.call("dropDeferredTabs", url);
    }
  }

  private note(kind: Parameters<Report>[0], text: string): void {
    this.hasServiceWorker ||= kind === "service worker";
    if (kind === "service worker") return;
    const app = appSchemeOf(text);
    const what = text.slice(0, MAX_URL_LENGTH);
    const event = app ? ({ kind: "other app", what: app } as const) : { kind, what };
    const isKnown = this.stopped.some((at) => at.kind === event.kind && at.what === event.what);
    if (!isKnown && this.stopped.length < MAX_STOPPED)
      this.stopped.push({ ...event, at: Date.now() });
  }
}
