// The window in which the person is asked, from the first question to the last. It is never used
// again. It gets the keyboard only when the person goes to it, so where a window cannot open
// without the focus, it does not open until then. tests/e2e/test_prompt_keyboard.py holds it to that.

import {
  type Answered,
  type FromPrompt,
  PROMPT_WIDTH,
  type ShownQuestion,
  type ToPrompt,
} from "../../protocol/prompts.ts";
import { listen } from "../lib/listen.ts";
import { poll } from "../lib/time.ts";
import { platform } from "../platform/index.ts";
import { isOwnPage } from "../platform/senders.ts";
import { Stored } from "../platform/stored.ts";
import { clearNotification, drawAttention, notify } from "./prompt-notification.ts";

const PAGE = "prompt.html";
// The page then fits the height to its question.
const HEIGHT = 300;
const MARGIN = 16;
const BELOW_TOOLBAR = 90;
const LOADS_MS = 2000;
const FOCUS_ARRIVES_MS = 300;
const STRAY_KEY_CLOSES_MS = 2000;

/** Some window managers focus every new window, whatever the browser asks for. */
const newWindowsTakeFocus = new Stored("newWindowsTakeFocus", false);

interface PromptWindowEvents {
  onAnswer(answered: Answered): void;
  /** The person closed it, or it could not open. Never after `close`. */
  onClosed(): void;
}

export class PromptWindow {
  private readonly ended = new AbortController();
  /** Undefined while there is no window. */
  private windowId: Promise<number | undefined> = this.openUnfocused();
  private port?: chrome.runtime.Port;
  private showing?: ShownQuestion;
  /** The person asked for the window, and its page has yet to hear of that. */
  private isSummoned = false;
  private strayKeyAt = 0;

  constructor(private readonly events: PromptWindowEvents) {
    const { signal } = this.ended;
    listen(signal, chrome.windows.onRemoved, async (id) => {
      if (id === (await this.windowId)) this.onRemoved();
    });
    listen(signal, chrome.windows.onFocusChanged, async (id) => {
      if (id === (await this.windowId)) clearNotification();
    });
    if (chrome.notifications) listen(signal, chrome.notifications.onClicked, () => this.summon());
    signal.addEventListener("abort", clearNotification);
  }

  show(showing: ShownQuestion): void {
    const isNews = !this.showing || showing.othersWaiting > this.showing.othersWaiting;
    this.showing = showing;
    this.send(showing);
    if (isNews) this.announce().catch(console.error);
  }

  /** Only the page in this very window may see and answer questions. */
  async accept(port: chrome.runtime.Port): Promise<void> {
    port.onDisconnect.addListener(() => {
      if (this.port === port) this.port = undefined;
    });
    const { sender = {} } = port;
    const windowId = await this.windowId;
    const isOurs =
      isOwnPage(sender) &&
      sender.url === chrome.runtime.getURL(PAGE) &&
      windowId !== undefined &&
      sender.tab?.windowId === windowId;
    if (!isOurs || this.ended.signal.aborted) return port.disconnect();
    this.port = port;
    listen(this.ended.signal, port.onMessage, (message: FromPrompt) => {
      if (message === "strayKey") this.strayKeyAt = Date.now();
      else this.events.onAnswer(message);
    });
    if (this.showing) this.send(this.showing);
    this.passOnSummons();
  }

  /** The person asked to see the question: by Show, the shortcut or the notification. */
  async summon(): Promise<void> {
    clearNotification();
    const question = this.showing?.question;
    if (question?.kind === "handoff") await bringTabForward(question.tabId);
    if (this.ended.signal.aborted) return;
    this.windowId = this.windowId.then((id) => id ?? openWindow(true));
    const id = await this.windowId;
    if (id === undefined) return this.lose();
    // It may have closed meanwhile.
    await chrome.windows.update(id, { focused: true }).catch(() => {});
    this.isSummoned = true;
    this.passOnSummons();
  }

  close(): void {
    this.ended.abort();
    void this.windowId.then(removeWindow);
  }

  private async openUnfocused(): Promise<number | undefined> {
    // Firefox focuses a new window even with `focused: false` or `state: "minimized"`.
    if (platform.kind !== "chromium" || (await newWindowsTakeFocus.read())) return undefined;
    const id = await openWindow(false);
    if (id === undefined || !(await takesFocus(id))) return id;
    await Promise.all([removeWindow(id), newWindowsTakeFocus.update(() => true)]);
    return undefined;
  }

  private async announce(): Promise<void> {
    const id = await this.windowId;
    if (!(await hasFocus(id))) await Promise.all([notify(this.ended.signal), drawAttention(id)]);
  }

  /** No page can hold back Firefox's Ctrl+W, or Alt+F4. One meant for another window is no answer. */
  private onRemoved(): void {
    if (Date.now() - this.strayKeyAt > STRAY_KEY_CLOSES_MS) {
      this.lose();
      return;
    }
    this.windowId = Promise.resolve(undefined);
    this.port = undefined;
    this.announce().catch(console.error);
  }

  private passOnSummons(): void {
    if (!this.port || !this.isSummoned) return;
    this.isSummoned = false;
    this.send("summoned");
  }

  private send(message: ToPrompt): void {
    try {
      this.port?.postMessage(message);
    } catch {
      // The page is closing or reloading, and we hear of either next.
    }
  }

  private lose(): void {
    if (this.ended.signal.aborted) return;
    this.ended.abort();
    this.events.onClosed();
  }
}

async function openWindow(focused: boolean): Promise<number | undefined> {
  const url = chrome.runtime.getURL(PAGE);
  const options = { url, focused, type: "popup", width: PROMPT_WIDTH, height: HEIGHT } as const;
  // The browser refuses a place that is mostly off the screen.
  const opened = await topRightCorner()
    .then((corner) => chrome.windows.create({ ...options, ...corner }))
    .catch(() => chrome.windows.create(options))
    .catch(console.error);
  return opened?.id;
}

/** Under the toolbar button, where it hides the least of a page. */
async function topRightCorner(): Promise<{ left: number; top: number }> {
  const { left = 0, top = 0, width = PROMPT_WIDTH } = await chrome.windows.getLastFocused();
  return { left: left + width - PROMPT_WIDTH - MARGIN, top: top + BELOW_TOOLBAR };
}

/** For a new window, whose page stays empty meanwhile, so that nobody goes to it. */
async function takesFocus(id: number): Promise<boolean> {
  const hasLoaded = async () =>
    (await chrome.tabs.query({ windowId: id, status: "loading" })).length === 0;
  await poll(LOADS_MS, async () => (await hasFocus(id)) || hasLoaded());
  return poll(FOCUS_ARRIVES_MS, () => hasFocus(id));
}

// In each of these, the person may have closed the window or the tab in the same instant.

async function hasFocus(id: number | undefined): Promise<boolean> {
  return id !== undefined && !!(await chrome.windows.get(id).catch(() => {}))?.focused;
}

async function removeWindow(id: number | undefined): Promise<void> {
  if (id !== undefined) await chrome.windows.remove(id).catch(() => {});
}

async function bringTabForward(tabId: number): Promise<void> {
  const tab = await chrome.tabs.update(tabId, { active: true }).catch(() => {});
  if (tab) await chrome.windows.update(tab.windowId, { focused: true }).catch(() => {});
}
