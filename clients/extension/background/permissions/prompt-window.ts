// The window in which the person is asked, from the first question to the last. It is never used
// again. It gets the keyboard only when the person goes to it, so where a window cannot open
// without the focus, it does not open until then. tests/e2e/test_prompt_keyboard.py checks that.

import {
  type Answered,
  type FromPrompt,
  PROMPT_WIDTH,
  type ShownQuestion,
  type ToPrompt,
} from "../../protocol/prompts.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { poll } from "../lib/time.ts";
import { platform } from "../platform/index.ts";
import { isOwnPage } from "../platform/senders.ts";
import { Stored } from "../platform/stored.ts";
import { clearNotification, drawAttention, showNotification } from "./prompt-notification.ts";

const PAGE = "prompt.html";
// The page then fits the height to its question.
const HEIGHT = 300;
const MARGIN = 16;
const TOOLBAR_HEIGHT = 90;
const LOAD_TIMEOUT_MS = 2000;
const FOCUS_TIMEOUT_MS = 300;
const STRAY_KEY_GRACE_MS = 2000;

/**
 * Some window managers focus every new window, whatever the browser asks for. See
 * test_a_desktop_that_focuses_every_new_window_gets_none_unasked.
 */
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
  /** The person asked for the window, and its page has yet to be told. */
  private isFocusRequested = false;
  private strayKeyAt = 0;

  constructor(private readonly events: PromptWindowEvents) {
    const { signal } = this.ended;
    listen(signal, chrome.windows.onRemoved, async (id) => {
      if (id === (await this.windowId)) this.onRemoved();
    });
    listen(signal, chrome.windows.onFocusChanged, async (id) => {
      if (id === (await this.windowId)) clearNotification();
    });
    if (chrome.notifications) listen(signal, chrome.notifications.onClicked, () => this.focus());
    signal.addEventListener("abort", clearNotification);
  }

  show(showing: ShownQuestion): void {
    const hasNewQuestion = !this.showing || showing.othersWaiting > this.showing.othersWaiting;
    this.showing = showing;
    this.send(showing);
    if (hasNewQuestion) this.alertUser().catch(console.error);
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
    this.forwardFocusRequest();
  }

  /** The person asked to see the question: by Show, the shortcut or the notification. */
  async focus(): Promise<void> {
    clearNotification();
    const question = this.showing?.question;
    if (question?.kind === "handoff") await bringTabForward(question.tabId);
    if (this.ended.signal.aborted) return;
    this.windowId = this.windowId.then((id) => id ?? openWindow(true));
    const id = await this.windowId;
    if (id === undefined) return this.reportClosed();
    // It may have closed meanwhile.
    await chrome.windows.update(id, { focused: true }).catch(ignoreBrowserError);
    this.isFocusRequested = true;
    this.forwardFocusRequest();
  }

  close(): void {
    this.ended.abort();
    void this.windowId.then(removeWindow);
  }

  private async openUnfocused(): Promise<number | undefined> {
    // Firefox focuses a new window even with `focused: false` or `state: "minimized"`:
    // https://github.com/mdn/browser-compat-data/pull/8898
    if (platform.kind !== "chromium" || (await newWindowsTakeFocus.read())) return undefined;
    const id = await openWindow(false);
    if (id === undefined || !(await takesFocus(id))) return id;
    await Promise.all([removeWindow(id), newWindowsTakeFocus.update(() => true)]);
    return undefined;
  }

  private async alertUser(): Promise<void> {
    const id = await this.windowId;
    if (await hasFocus(id)) return;
    // The window may have closed, or the browser may run without any.
    await Promise.all([
      showNotification(this.ended.signal),
      drawAttention(id).catch(ignoreBrowserError),
    ]);
  }

  /** A page cannot block Alt+F4 or Firefox's Ctrl+W. If meant for another window, it is no denial. */
  private onRemoved(): void {
    if (Date.now() - this.strayKeyAt > STRAY_KEY_GRACE_MS) {
      this.reportClosed();
      return;
    }
    this.windowId = Promise.resolve(undefined);
    this.port = undefined;
    this.alertUser().catch(console.error);
  }

  private forwardFocusRequest(): void {
    if (!this.port || !this.isFocusRequested) return;
    this.isFocusRequested = false;
    this.send("summoned");
  }

  private send(message: ToPrompt): void {
    try {
      this.port?.postMessage(message);
    } catch (error) {
      // The page is closing or reloading, and an event for that follows.
      ignoreBrowserError(error);
    }
  }

  private reportClosed(): void {
    if (this.ended.signal.aborted) return;
    this.ended.abort();
    this.events.onClosed();
  }
}

async function openWindow(focused: boolean): Promise<number | undefined> {
  const url = chrome.runtime.getURL(PAGE);
  const options = { url, focused, type: "popup", width: PROMPT_WIDTH, height: HEIGHT } as const;
  const opened = await topRightCorner()
    .then((corner) => chrome.windows.create({ ...options, ...corner }))
    .catch((error) => {
      // The browser refuses a position that is mostly off the screen. Any position is better than none.
      console.warn(error);
      return chrome.windows.create(options);
    })
    .catch(console.error);
  return opened?.id;
}

/** Under the toolbar button, where it hides the least of a page. */
async function topRightCorner(): Promise<{ left: number; top: number }> {
  const { left = 0, top = 0, width = PROMPT_WIDTH } = await chrome.windows.getLastFocused();
  return { left: left + width - PROMPT_WIDTH - MARGIN, top: top + TOOLBAR_HEIGHT };
}

/** For a new window, whose page stays empty meanwhile, so that nobody goes to it. */
async function takesFocus(id: number): Promise<boolean> {
  const hasLoaded = async () =>
    (await chrome.tabs.query({ windowId: id, status: "loading" })).length === 0;
  await poll(LOAD_TIMEOUT_MS, async () => (await hasFocus(id)) || hasLoaded());
  return poll(FOCUS_TIMEOUT_MS, () => hasFocus(id));
}

// In each of these, the person may have closed the window or the tab in the same instant.

async function hasFocus(id: number | undefined): Promise<boolean> {
  return id !== undefined && !!(await chrome.windows.get(id).catch(ignoreBrowserError))?.focused;
}

async function removeWindow(id: number | undefined): Promise<void> {
  if (id !== undefined) await chrome.windows.remove(id).catch(ignoreBrowserError);
}

async function bringTabForward(tabId: number): Promise<void> {
  const tab = await chrome.tabs.update(tabId, { active: true }).catch(ignoreBrowserError);
  if (tab) await chrome.windows.update(tab.windowId, { focused: true }).catch(ignoreBrowserError);
}
