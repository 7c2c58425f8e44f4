// Writes that the browser itself fails. A script that is refused may try again at once, or later, when
// no debugger and no worker is there to hold it. A block ends when the person uses the tab, and
// at an agent's next step there.

import { ignoreBrowserError } from "../../lib/errors.ts";
import { listen } from "../../lib/listen.ts";
import { type WriteScope, withoutFragment } from "../../platform/write-hold.ts";
import { shutOnLeaving } from "./leaving.ts";

const MAX_URLS = 20;
const USED = "the person uses this tab";

interface Block {
  /** Each with how many questions and refusals need it. */
  urls: Map<string, number>;
  isTotal: boolean;
  /** Set once no guard watches for the person any more. */
  watching?: AbortController;
}

export class Blocks {
  private readonly tabs = new Map<number, Block>();

  /** Call as the worker loads, so that the person's input wakes it. */
  constructor(private readonly onChange: () => Promise<void>) {
    chrome.runtime.onMessage.addListener((message, { tab }) => {
      if (message === USED && tab?.id !== undefined) this.lift(tab.id).catch(console.error);
    });
  }

  get scope(): WriteScope["blocked"] {
    return [...this.tabs].flatMap(([tabId, { urls, isTotal }]) => {
      if (isTotal || urls.size > MAX_URLS) return [{ tabId }];
      return urls.size > 0 ? [{ tabId, urls: [...urls.keys()] }] : [];
    });
  }

  /** The result takes it back. */
  add(tabId: number, address: string): () => void {
    const { urls } = this.blockOf(tabId);
    const url = withoutFragment(address);
    urls.set(url, (urls.get(url) ?? 0) + 1);
    return () => {
      const left = (urls.get(url) ?? 0) - 1;
      if (left > 0) urls.set(url, left);
      else urls.delete(url);
    };
  }

  /** For a tab that nothing guards any more. All of its writes fail for `totalMs`. */
  async keep(tabId: number, totalMs: number): Promise<void> {
    const block = this.blockOf(tabId);
    if (totalMs <= 0 && !block.isTotal && block.urls.size === 0) return this.lift(tabId);
    block.watching?.abort();
    block.watching = new AbortController();
    const { signal } = block.watching;
    block.isTotal = totalMs > 0;
    const timer = setTimeout(() => {
      block.isTotal = false;
      if (totalMs > 0) this.keep(tabId, 0).catch(console.error);
    }, totalMs);
    signal.addEventListener("abort", () => clearTimeout(timer));
    const lift = () => this.lift(tabId).catch(console.error);
    listen(signal, chrome.tabs.onRemoved, (id) => {
      // What a page sends as it closes comes a moment later.
      if (id === tabId) setTimeout(lift, 1000);
    });
    listen(signal, chrome.webNavigation.onCommitted, (at) => {
      if (at.tabId === tabId && at.frameId === 0) lift();
    });
    // A page that hangs, or has closed, takes no input either.
    void chrome.scripting
      .executeScript({
        target: { tabId, allFrames: true },
        injectImmediately: true,
        func: reportFirstUse,
        args: [USED],
      })
      .catch(ignoreBrowserError);
    shutOnLeaving(tabId);
    await this.onChange();
  }

  /** Takes effect with the next change. */
  forget(tabId: number): void {
    this.tabs.get(tabId)?.watching?.abort();
    this.tabs.delete(tabId);
  }

  private async lift(tabId: number): Promise<void> {
    // While a guard watches, a key or a click may be the agent's own.
    const block = this.tabs.get(tabId);
    if (block?.watching || block?.urls.size === 0) this.forget(tabId);
    await this.onChange();
  }

  private blockOf(tabId: number): Block {
    const block = this.tabs.get(tabId) ?? { urls: new Map(), isTotal: false };
    this.tabs.set(tabId, block);
    return block;
  }
}

/** Runs in the page, so it may use nothing from outside its body. It reads nothing there. */
function reportFirstUse(message: string): void {
  const used = new AbortController();
  const report = ({ isTrusted }: Event) => {
    if (!isTrusted) return;
    used.abort();
    void chrome.runtime.sendMessage(message);
  };
  for (const type of ["keydown", "pointerdown", "drop"])
    addEventListener(type, report, { capture: true, signal: used.signal });
}
