// A tab's debugger session, which gives trusted input and screenshots.

import { ignoreBrowserError, ignoring } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { withTimeout } from "../lib/time.ts";
import { type FrameHost, throwPageTimeout } from "./frame.ts";
import { makeUsable } from "./never-shown.ts";

/** The browser refused or ended the session, as it does beside another extension's frame. */
export class DebuggerLost extends Error {}

// biome-ignore lint/suspicious/noExplicitAny: each listener states the shape of its own event.
type EventListener = (parameters: any) => void;

type Command = [method: string, parameters?: object];

// A background tab loses input unless it believes that it has the focus, and keeps painting. The
// screencast is only there for that: its frames are never read or acknowledged. See
// test_a_background_tab_gets_the_mouse.
const AS_IF_IN_FRONT: Command[] = [
  ["Emulation.setFocusEmulationEnabled", { enabled: true }],
  ["Page.startScreencast", { format: "jpeg", quality: 0, maxWidth: 16, maxHeight: 16 }],
];
const SET_UP: Command[] = [["Page.enable"], ["Runtime.enable"], ...AS_IF_IN_FRONT];

let orphansDetached: Promise<unknown> | undefined;

// The sessions of a worker that was killed live on, with nobody to end them. See
// test_a_new_worker_keeps_refs_and_keys_and_lets_go_of_tabs.
export function detachOrphanedSessions(): Promise<unknown> {
  const release = async () => {
    const targets = (await chrome.debugger?.getTargets()) ?? [];
    const held = targets
      .filter(({ attached, tabId, type }) => attached && (tabId !== undefined || type === "worker"))
      .map(({ id, tabId }) => (tabId === undefined ? { targetId: id } : { tabId }));
    // This fails for a session that is not ours.
    await Promise.all(
      held.map((target) => chrome.debugger.detach(target).catch(ignoreBrowserError)),
    );
  };
  orphansDetached ??= release().catch(console.error);
  return orphansDetached;
}

export class Debugger {
  isAttached = false;
  /** The debugger's own name for the top frame. */
  topFrameId: string | undefined;
  /** A navigation waits for the person. Until it ends, the browser keeps commands from the page. */
  isPageSuspended = false;
  /** Resolves once the browser blocks what the session was holding back. */
  mayDetach: Promise<unknown> | undefined;
  private attaching: Promise<boolean> | undefined;
  private session = new AbortController();
  private readonly listeners = new Map<string, Set<EventListener>>();
  private readonly domains = new Map<string, object>();
  /** Each script for new documents, with its id in this session. */
  private readonly scripts = new Map<string, Promise<{ identifier: string } | undefined>>();
  private readonly target: { tabId: number };

  constructor(private readonly tab: FrameHost) {
    this.target = { tabId: tab.id };
  }

  /** Aborts when the present session ends. */
  get ended(): AbortSignal {
    return this.session.signal;
  }

  /** A listener lasts across sessions, until the signal aborts. */
  on(event: string, listener: EventListener, signal?: AbortSignal): void {
    const listeners = this.listeners.get(event) ?? new Set();
    this.listeners.set(event, listeners.add(listener));
    signal?.addEventListener("abort", () => listeners.delete(listener));
  }

  /** Turns a domain on in this session and in later ones, until the signal aborts. */
  async keepEnabled(domain: string, parameters: object, signal: AbortSignal): Promise<void> {
    this.domains.set(domain, parameters);
    signal.addEventListener("abort", () => {
      this.domains.delete(domain);
      void this.trySend(`${domain}.disable`);
    });
    await this.attaching?.catch(ignoring("timeout"));
    await this.trySend(`${domain}.enable`, parameters);
  }

  /** Undoes both of the next two. */
  async emulateFront(): Promise<void> {
    await Promise.all(AS_IF_IN_FRONT.map((command) => this.trySend(...command)));
  }

  async stopEmulatingFocus(): Promise<void> {
    await this.trySend("Emulation.setFocusEmulationEnabled", { enabled: false });
  }

  /** The browser copies each frame for a screencast, which slows a tab that paints anyway. */
  stopScreencast(): void {
    void this.trySend("Page.stopScreencast");
  }

  hasEnabled(domain: string): boolean {
    return this.isAttached && this.domains.has(domain);
  }

  /** Runs a script first in each new document, in this session and later ones, until the signal. */
  keepScript(source: string, signal: AbortSignal): void {
    this.addScript(source);
    signal.addEventListener("abort", async () => {
      const adding = this.scripts.get(source);
      this.scripts.delete(source);
      const added = await adding;
      if (added) await this.trySend("Page.removeScriptToEvaluateOnNewDocument", added);
    });
  }

  private addScript(source: string): void {
    this.scripts.set(source, this.trySend("Page.addScriptToEvaluateOnNewDocument", { source }));
  }

  /** Gives false where the browser refuses, or the tab cannot paint. */
  attach(): Promise<boolean> {
    if (this.isAttached) return Promise.resolve(true);
    this.attaching ??= this.start().finally(() => {
      this.attaching = undefined;
    });
    return this.attaching;
  }

  private async start(): Promise<boolean> {
    if (!chrome.debugger) return false;
    try {
      await detachOrphanedSessions();
      if (!(await makeUsable(this.tab.id))) return false;
      // The browser can keep a session that it will not let us use, or end one without an event.
      // See test_the_frame_comes_in_the_middle_of_a_click.
      await chrome.debugger.attach(this.target, "1.3").catch(async (error) => {
        ignoreBrowserError(error);
        await chrome.debugger.detach(this.target);
        await chrome.debugger.attach(this.target, "1.3");
      });
    } catch (error) {
      ignoreBrowserError(error);
      return false;
    }
    this.session = new AbortController();
    const { signal } = this.session;
    listen(signal, chrome.debugger.onEvent, ({ tabId, sessionId }, event, parameters) => {
      if (tabId !== this.tab.id || sessionId) return;
      for (const listener of this.listeners.get(event) ?? []) listener(parameters);
    });
    listen(signal, chrome.debugger.onDetach, ({ tabId }) => {
      if (tabId === this.tab.id) this.forget();
    });
    try {
      const [{ frameTree }] = await Promise.all([
        this.send<{ frameTree: { frame: { id: string } } }>("Page.getFrameTree"),
        ...SET_UP.map(([method, parameters]) => this.send(method, parameters)),
        ...[...this.domains].map(([name, parameters]) => this.send(`${name}.enable`, parameters)),
      ]);
      this.topFrameId = frameTree.frame.id;
      this.isAttached = !signal.aborted;
      for (const source of this.scripts.keys()) this.addScript(source);
    } catch (error) {
      await this.detach();
      if (!(error instanceof DebuggerLost)) throw error;
    }
    return this.isAttached;
  }

  send<Result = unknown>(
    method: string,
    parameters: object = {},
    timeoutMs = this.tab.timeoutMs,
  ): Promise<Result> {
    const sent = chrome.debugger
      .sendCommand(this.target, method, { ...parameters })
      .catch((error: Error) => {
        throw new DebuggerLost(error.message);
      });
    return withTimeout(timeoutMs, sent, throwPageTimeout) as Promise<Result>;
  }

  /** For a command that only helps, and whose failure changes nothing. */
  async trySend<Result>(method: string, parameters?: object): Promise<Result | undefined> {
    if (this.isPageSuspended && /^(Runtime|DOM)/.test(method)) return undefined;
    return this.isAttached
      ? this.send<Result>(method, parameters).catch(ignoring(DebuggerLost, "timeout"))
      : undefined;
  }

  async detach(): Promise<void> {
    this.forget();
    await this.mayDetach;
    await chrome.debugger?.detach(this.target).catch(ignoreBrowserError);
  }

  private forget(): void {
    this.isAttached = false;
    this.session.abort();
  }
}
