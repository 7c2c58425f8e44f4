// The window in which the person is asked, from its opening to its end. It is never used again.

import { type Answered, PROMPT_WIDTH, type Showing } from "../protocol/prompts.ts";
import { listen } from "./listen.ts";
import { isOwnPage } from "./senders.ts";

const PAGE = "prompt.html";
// The page then fits the height to its question.
const HEIGHT = 300;
const MARGIN = 16;
const BELOW_TOOLBAR = 90;

interface PromptWindowEvents {
  onAnswer(answered: Answered): void;
  /** The person closed it, or it could not open. Never after `close`. */
  onClosed(): void;
}

export class PromptWindow {
  private readonly ended = new AbortController();
  private readonly windowId = openWindow().catch(console.error);
  private port?: chrome.runtime.Port;
  private showing?: Showing;

  constructor(private readonly events: PromptWindowEvents) {
    listen(this.ended.signal, chrome.windows.onRemoved, async (id) => {
      if (id === (await this.windowId)) this.lose();
    });
    void this.windowId.then((id) => id === undefined && this.lose());
  }

  show(showing: Showing): void {
    this.showing = showing;
    this.send();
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
    listen(this.ended.signal, port.onMessage, (answered) => this.events.onAnswer(answered));
    this.send();
  }

  async focus(): Promise<void> {
    const id = await this.windowId;
    if (id !== undefined) await chrome.windows.update(id, { focused: true });
  }

  close(): void {
    this.ended.abort();
    // The person may have closed it in the same instant.
    this.windowId.then((id) => (id === undefined ? id : chrome.windows.remove(id))).catch(() => {});
  }

  private send(): void {
    try {
      this.port?.postMessage(this.showing);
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

async function openWindow(): Promise<number | undefined> {
  const url = chrome.runtime.getURL(PAGE);
  const options = { url, type: "popup", width: PROMPT_WIDTH, height: HEIGHT } as const;
  // The browser refuses a place that is mostly off the screen.
  const opened = await topRightCorner()
    .then((corner) => chrome.windows.create({ ...options, ...corner }))
    .catch(() => chrome.windows.create(options));
  return opened?.id;
}

/** Under the toolbar button, where it hides the least of a page. */
async function topRightCorner(): Promise<{ left: number; top: number }> {
  const { left = 0, top = 0, width = PROMPT_WIDTH } = await chrome.windows.getLastFocused();
  return { left: left + width - PROMPT_WIDTH - MARGIN, top: top + BELOW_TOOLBAR };
}
