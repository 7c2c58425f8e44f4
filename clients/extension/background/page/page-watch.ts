// Whether anybody else may have changed a tab's page since a conversation last saw it.

import type { Agent } from "../../protocol/generated.ts";
import { listen } from "../listen.ts";
import { conversationKey } from "./conversations.ts";
import { isFromBrowserUi, isFromHistory, type Transition } from "./transitions.ts";

interface WatchedTab {
  id: number;
  turns: { isTaken: boolean };
  person: { lastAt: number; onInput(listener: () => void, signal: AbortSignal): void };
  traffic: { steppedAt: number };
}

export class PageWatch {
  /** Nobody but these has touched the tab since they saw its page. */
  private readonly upToDate = new Set<string>();
  /** Nobody else has touched the tab since this one acted in it. */
  private lastActor: string | undefined;
  private watching: AbortController | undefined;

  constructor(private readonly tab: WatchedTab) {}

  isUpToDate(agent: Agent): boolean {
    return this.upToDate.has(conversationKey(agent));
  }

  actedLast(agent: Agent): boolean {
    return this.lastActor === conversationKey(agent);
  }

  noteSeen(agent: Agent): void {
    this.watch();
    this.upToDate.add(conversationKey(agent));
  }

  noteActed(agent: Agent): void {
    const wasUpToDate = this.isUpToDate(agent);
    this.watch();
    this.disturb();
    this.lastActor = conversationKey(agent);
    if (wasUpToDate) this.noteSeen(agent);
  }

  /** What happens from now on goes unheard, so it counts as somebody else's doing. */
  release(): void {
    this.watching?.abort();
    this.watching = undefined;
    this.disturb();
  }

  private disturb(): void {
    this.upToDate.clear();
    this.lastActor = undefined;
  }

  private watch(): void {
    if (this.watching) return;
    this.watching = new AbortController();
    const { signal } = this.watching;
    this.tab.person.onInput(() => this.disturb(), signal);
    listen(signal, chrome.webNavigation.onCommitted, (navigation) => {
      const isHere = navigation.tabId === this.tab.id && navigation.frameId === 0;
      if (isHere && this.isThePersons(navigation)) this.disturb();
    });
  }

  private isThePersons(navigation: Transition): boolean {
    const { turns, person, traffic } = this.tab;
    if (isFromBrowserUi(navigation)) return true;
    return !turns.isTaken && (isFromHistory(navigation) || person.lastAt > traffic.steppedAt);
  }
}
