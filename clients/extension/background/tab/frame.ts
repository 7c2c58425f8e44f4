// The connection to the content script of one document.

import type * as calls from "../../content/calls.ts";
import type { Call, Notice, Reply } from "../../protocol/content-messages.ts";
import { BridgeError } from "../../protocol/errors.ts";
import type { ErrorCode } from "../../protocol/generated.ts";
import type { PointerReport, Receipt } from "../../protocol/input.ts";
import type { ToolEnd } from "../../protocol/page-tools.ts";
import type { DocumentTree } from "../../protocol/tree.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import type { MaskedSecret } from "../view/mask-tree.ts";
import type { TreeNode } from "../view/nodes.ts";
import { runInPage } from "./browser-tabs.ts";
import { EmbeddedPdfs } from "./embedded-pdfs.ts";

export type Calls = typeof calls;

const MAX_DEFERRAL_MS = 2000;

export class FrameGone extends BridgeError {
  constructor() {
    super("stale_ref", "The page navigated or closed. Observe again.");
  }
}

export class ScriptsRefused extends BridgeError {
  constructor(message: string) {
    super("unsupported_page", message);
  }
}

export function throwPageTimeout(): never {
  throw new BridgeError(
    "timeout",
    "The page does not answer. It may be busy, or show a dialog that the person has to close.",
  );
}

/** The tab that holds a frame. */
export interface FrameHost {
  id: number;
  traffic: { showsErrorPage: boolean };
  timeoutMs: number;
  onNotice(frame: Frame, notice: Notice): void;
}

/** A document's last tree, with what the worker has worked out from it. */
export interface FrameTree extends DocumentTree {
  root: TreeNode;
  agentId: string;
  byId: Map<number, TreeNode>;
  frameNodes: TreeNode[];
  /** The address in each frame's markup, before masking. */
  frameAddresses: Map<TreeNode, string | undefined>;
}

/** It also holds all that we know of the document, which goes when the connection closes. */
export class Frame {
  key = "";
  origin = "";
  frameIndex = -1;
  contentType = "";
  hasWebMcp = false;
  isOpen = true;
  /** The `<iframe>` that shows this document, as of the last snapshot. */
  owner?: { frame: Frame; id: number };
  /** What the page has pushed about the last gesture. This outlives the document. */
  receipt: Receipt | undefined;
  pointer: { move?: PointerReport; press?: PointerReport } = {};
  toolEnd: ToolEnd | undefined;
  onBlur: ((isIntoFrame: boolean) => void) | undefined;
  onHidden: (() => void) | undefined;
  /** At the agent's last turn here, nothing about the person called for a wait. */
  wasTurnPlain = false;
  tree: FrameTree | undefined;
  /** The page changed between two calls, so its last tree is not worth assuming. */
  changesByItself = false;
  /** What was masked in the last tree. */
  masked: MaskedSecret[] = [];
  /** The debugger's handle of the document, and the nodes that it has found click listeners on. */
  documentHandle: string | undefined;
  listeningNodes = new Set<number | undefined>();
  hasAwaitedPaint = false;
  /** Whether Back or Forward led to the document, once that is known. */
  isFromHistory: boolean | undefined;
  /** The field that we took the focus from, for a key press that names no target. */
  lastFilledId: number | undefined;
  /** The last check that found no unsent input, and the time of the person's last input by then. */
  emptyCheck: { lastAt: number; isUsed: boolean } | undefined;
  readonly pdfs = new EmbeddedPdfs();
  private readonly shims = new Map<unknown, Promise<unknown>>();
  private lastCall = 0;
  private nextNotice = Promise.withResolvers<void>();
  private unsent: Omit<Call, "deadline">[] = [];
  private flushTimer: ReturnType<typeof setTimeout> | undefined;
  private readonly waiting = new Map<number, PromiseWithResolvers<unknown>>();

  private constructor(
    private readonly host: FrameHost,
    readonly frameId: number,
    private readonly port: chrome.runtime.Port,
  ) {
    port.onMessage.addListener((message: Reply[] | Notice) => this.onMessage(message));
    port.onDisconnect.addListener(() => {
      // Reading it tells the browser that we expected this.
      void chrome.runtime.lastError;
      this.close();
    });
  }

  get tabId(): number {
    return this.host.id;
  }

  /** The `<iframe>` elements around this document, innermost first. */
  get owners(): NonNullable<Frame["owner"]>[] {
    return this.owner ? [this.owner, ...this.owner.frame.owners] : [];
  }

  static async open(host: FrameHost, frameId: number): Promise<Frame> {
    const injection = chrome.scripting
      .executeScript({
        target: { tabId: host.id, frameIds: [frameId] },
        files: ["content.js"],
        injectImmediately: true,
      })
      .catch((error: Error) => {
        if (/removed|No frame|No tab|Invalid (frame|tab)|not found|destroyed/.test(error.message))
          throw new FrameGone();
        // Firefox refuses an error page in the same words as a PDF.
        const isErrorPage = frameId === 0 && host.traffic.showsErrorPage;
        const cause =
          isErrorPage || /error page/.test(error.message)
            ? `The tab shows the browser's error page. Reload, or navigate elsewhere, with tabId ${tabNumberOf(host.id)}.`
            : "The browser does not let extensions into this page. If it is a PDF, use observe.";
        throw new ScriptsRefused(cause);
      });
    await withTimeout(host.timeoutMs, injection, throwPageTimeout);
    const frame = new Frame(host, frameId, chrome.tabs.connect(host.id, { frameId }));
    const { documentKey, ...identity } = await frame.call("identity").catch((error) => {
      frame.close();
      throw error;
    });
    return Object.assign(frame, identity, { key: documentKey });
  }

  /** The page answers in order. Each message is slow, so calls that are made together share one. */
  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    queueMicrotask(() => this.flush());
    return this.replyTo(this.enqueue(name, args), this.host.timeoutMs);
  }

  /**
   * A call that is in no hurry, such as clean-up. It goes with the next one, at the end of the
   * batch, or else after two seconds. Its answer may be ignored.
   */
  defer<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>> {
    this.flushTimer ??= setTimeout(() => this.flush(), MAX_DEFERRAL_MS);
    const timeoutMs = this.host.timeoutMs + MAX_DEFERRAL_MS;
    const answer = this.replyTo<ReturnType<Calls[Name]>>(this.enqueue(name, args), timeoutMs);
    answer.catch(ignorePageError);
    return answer;
  }

  /** A call whose answer does not matter. It goes with the next one, or else in a moment. */
  notify<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): void {
    this.enqueue(name, args);
    clearTimeout(this.flushTimer);
    this.flushTimer = setTimeout(() => this.flush());
  }

  /** Waits for the page to push what `read` looks for. Gives up once the document is gone. */
  async awaitPushed<T>(ms: number, read: () => T | undefined): Promise<T | undefined> {
    const end = Date.now() + ms;
    while (read() === undefined && this.isOpen && Date.now() < end)
      await withTimeout(end - Date.now(), this.nextNotice.promise, () => {});
    return read();
  }

  /** Runs a function in the page's own world. */
  inject<Args extends unknown[]>(func: (...args: Args) => void, ...args: Args): Promise<unknown> {
    const injection = runInPage(this, "MAIN", func, ...args);
    return withTimeout(this.host.timeoutMs, injection, throwPageTimeout);
  }

  /** The same, but once for this document. The shim talks to the content script by `events`. */
  async injectShim<Events>(shim: (events: Events) => void, events: Events): Promise<void> {
    const injection = this.shims.get(shim) ?? runInPage(this, "MAIN", shim, events);
    this.shims.set(shim, injection);
    await withTimeout(this.host.timeoutMs, injection, throwPageTimeout);
  }

  private enqueue(name: string, args: unknown[]): number {
    const id = ++this.lastCall;
    this.unsent.push({ id, name, args });
    return id;
  }

  private replyTo<Result>(id: number, timeoutMs: number): Promise<Result> {
    const reply = Promise.withResolvers<unknown>();
    this.waiting.set(id, reply);
    const answer = withTimeout(timeoutMs, reply.promise, throwPageTimeout);
    return answer.finally(() => this.waiting.delete(id)) as Promise<Result>;
  }

  /** Sends the calls that are still waiting for a message. */
  flush(): void {
    clearTimeout(this.flushTimer);
    this.flushTimer = undefined;
    const deadline = Date.now() + this.host.timeoutMs;
    const calls = this.unsent.splice(0).map((call): Call => ({ ...call, deadline }));
    try {
      if (calls.length) this.port.postMessage(calls);
    } catch (error) {
      // The port is disconnected.
      ignoreBrowserError(error);
      this.close();
    }
  }

  /** Fails the calls that are waiting, as when a dialog has stopped the page. */
  interrupt(error: Error): void {
    for (const reply of this.waiting.values()) reply.reject(error);
  }

  close(): void {
    this.isOpen = false;
    this.port.disconnect();
    this.interrupt(new FrameGone());
    this.nextNotice.resolve();
  }

  private onNotice(notice: Notice): void {
    if (notice.notice === "receipt") this.receipt = notice.receipt;
    else if (notice.notice === "pointer") this.pointer[notice.after] = notice.report;
    else if (notice.notice === "tool ended") this.toolEnd = notice.end;
    else if (notice.notice === "blur") this.onBlur?.(notice.isIntoFrame);
    else if (notice.notice === "hidden") this.onHidden?.();
    else this.host.onNotice(this, notice);
    this.nextNotice.resolve();
    this.nextNotice = Promise.withResolvers();
  }

  private onMessage(message: Reply[] | Notice): void {
    if ("notice" in message) {
      this.onNotice(message);
      return;
    }
    for (const { id, result, error } of message) {
      const reply = this.waiting.get(id);
      if (error) reply?.reject(new BridgeError(error.code as ErrorCode, error.message));
      else reply?.resolve(result);
    }
  }
}

/** For a call whose answer does not matter once the document is gone. */
export function ignoreFrameGone(error: unknown): undefined {
  if (!(error instanceof FrameGone)) throw error;
}

/** For work that only helps: its page may be gone, hung, behind a dialog, or closed to the agent. */
export function ignorePageError(error: unknown): undefined {
  if (!(error instanceof BridgeError)) ignoreBrowserError(error);
}
