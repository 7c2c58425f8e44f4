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
  /** Its headers have the cookies that it would be sent with. */
  showsCookies?: boolean;
  /** Its site's service worker was kept out of its way. */
  bypassesWorker?: boolean;
  /** Aborts once it can no longer be sent, as when the page has given it up. */
  abandoned: AbortSignal;
  /** Where that is known only once it is let go: whether it left. */
  hasLeft?: Promise<boolean>;
  /** Call once it is clear that the check will take a while. */
  onWait?(): void;
}

export interface WriteScope {
  /** Every write of these tabs is held, with those of their frames and workers. */
  tabIds: number[];
  /** Those of them whose writes must fail where they cannot be held. */
  strictTabIds: number[];
  /** So is one that these origins make outside a tab, or as the first request of a new tab. */
  origins: string[];
  /** Tabs that are known not to be such new ones. */
  otherTabIds: number[];
  /** These tabs cannot open a WebSocket, until their top frame asks for another document. */
  socketlessTabIds: number[];
  /** Writes that fail unchecked, also while the worker is dead: a script's to `urls`, or else all. */
  blocked: { tabId: number; urls?: string[] }[];
}

export const EMPTY_WRITE_SCOPE: WriteScope = {
  tabIds: [],
  strictTabIds: [],
  origins: [],
  otherTabIds: [],
  socketlessTabIds: [],
  blocked: [],
};

export type BlockedRequest = Pick<HeldWrite, "tabId" | "method" | "url" | "initiator">;

export function addressOf(url: string): string {
  return url.replace(/[?#].*/s, "");
}

export function isBlockedBy(
  { blocked }: WriteScope,
  request: { tabId: number; url: string; type?: string; navigates?: string },
): boolean {
  const isForm = !!request.navigates || !!request.type?.endsWith("_frame");
  const url = withoutFragment(request.url);
  return blocked.some(
    ({ tabId, urls }) => tabId === request.tabId && (!urls || (!isForm && urls.includes(url))),
  );
}

export function withoutFragment(url: string): string {
  return url.replace(/#.*/s, "");
}

export interface WriteListener {
  /** Gives whether it may go. A navigation that may not leaves its page as it was. */
  check(write: HeldWrite): Promise<boolean>;
  /** The browser failed a write or a socket that it could not hold, or that was blocked. */
  onBlocked(request: BlockedRequest): void;
}

export interface WriteHolder {
  /** Replaces the scope, and resolves once that is in force. */
  hold(scope: WriteScope): Promise<void>;
  /** Call before a tab joins the scope too. Gives whether its writes can be held now. */
  canHold(tabId: number, isStrict: boolean): Promise<boolean>;
}
