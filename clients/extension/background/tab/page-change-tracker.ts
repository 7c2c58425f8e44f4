// Whether anybody else may have changed a tab's page since a conversation last saw it.

import type { Agent } from "../../protocol/generated.ts";
import { listen } from "../lib/listen.ts";
import { conversationKey } from "../state/conversations.ts";
import { isFromBrowserUi, isFromHistory, type Transition } from "./transitions.ts";

interface TrackedTab {
  id: number;
  lock: { isHeld: boolean };
  userInput: { lastAt: number; onInput(listener: () => void, signal: AbortSignal): void };
  traffic: { steppedAt: number };
}

export class PageChangeTracker {
  /** Nobody but these has touched the tab since they saw its page. */
  private readonly upToDate = new Set<string>();
  /** Nobody else has touched the tab since this one acted in it. */
  private lastActor: string | undefined;
  private watching: AbortController | undefined;

  constructor(private readonly tab: TrackedTab) {}

  isUpToDate(agent: Agent): boolean {
    return this.upToDate.has(conversationKey(agent));
  }

  actedLast(agent: Agent): boolean {
    return this.lastActor === conversationKey(agent);
  }

  markSeen(agent: Agent): void {
    this.watch();
    this.upToDate.add(conversationKey(agent));
  }

  markActed(agent: Agent): void {
    const wasUpToDate = this.isUpToDate(agent);
    this.watch();
    this.invalidate();
    this.lastActor = conversationKey(agent);
    if (wasUpToDate) this.markSeen(agent);
  }

  /** What happens from now on is not watched, so it counts as somebody else's doing. */
  release(): void {
    this.watching?.abort();
    this.watching = undefined;
    this.invalidate();
  }

  private invalidate(): void {
    this.upToDate.clear();
    this.lastActor = undefined;
  }

  private watch(): void {
    if (this.watching) return;
    this.watching = new AbortController();
    const { signal } = this.watching;
    this.tab.userInput.onInput(() => this.invalidate(), signal);
    listen(signal, chrome.webNavigation.onCommitted, (navigation) => {
      const isHere = navigation.tabId === this.tab.id && navigation.frameId === 0;
      if (isHere && this.isUserNavigation(navigation)) this.invalidate();
    });
  }

  private isUserNavigation(navigation: Transition): boolean {
    const { lock, userInput, traffic } = this.tab;
    if (isFromBrowserUi(navigation)) return true;
    return !lock.isHeld && (isFromHistory(navigation) || userInput.lastAt > traffic.steppedAt);
  }
}
