// What a browser has to do to hold writes until they are checked.

import type { RawWrite } from "../../protocol/writes.ts";

/** The tab id of a request from a service worker or a shared worker. */
export const NO_TAB = -1;

export interface HeldWrite extends RawWrite {
  /** As `webRequest` knows it, if it does. */
  requestId?: string;
  tabId: number;
  /** The origin that made it, which may be `null`. */
  initiator?: string;
  /** Set for a form that loads a document. */
  navigates?: "top" | "frame";
  /** Aborts once it can no longer be sent, as when the page has given it up. */
  abandoned: AbortSignal;
}

export interface WriteScope {
  /** Every write of these tabs is held, with those of their frames and workers. */
  tabIds: number[];
  /** So is one that these origins make outside a tab, or as the first request of a new tab. */
  origins: string[];
  /** These tabs cannot open a WebSocket, until their top frame asks for another document. */
  socketlessTabIds: number[];
  /** Writes that fail unchecked, also while the worker is dead. Addresses have no query. */
  blocked: { tabId: number; addresses: string[] }[];
}

export interface WriteListener {
  /** Gives whether it may go. A navigation that may not leaves its page as it was. */
  check(write: HeldWrite): Promise<boolean>;
  /** The browser failed a write or a socket that it could not hold, or that was blocked. */
  onBlocked(request: { tabId: number; method: string; url: string }): void;
}

export interface WriteHolder {
  /** Replaces the scope, and resolves once that is in force. */
  hold(scope: WriteScope): Promise<void>;
  /** For a tab in the scope: whether its writes can be held now, and not only failed. */
  canHold(tabId: number): Promise<boolean>;
}
