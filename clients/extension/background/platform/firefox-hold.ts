// Holds navigations in Firefox, where a `webRequest` listener may answer with a promise.

import { parsePattern } from "../../protocol/grant-rules.ts";
import { listen } from "../lib/listen.ts";
import {
  accessAt,
  type HoldScope,
  type NavigationCheck,
  type NavigationHolder,
  strictestOf,
} from "./hold-scope.ts";

type Request = chrome.webRequest.OnBeforeRequestDetails & { originUrl?: string };

const TYPES = ["main_frame", "sub_frame", "ping", "beacon", "object", "other", "speculative"];
const CANCEL = { cancel: true };

export class FirefoxHolder implements NavigationHolder {
  private scope: HoldScope = { tabs: [], openerHosts: [], otherTabIds: [] };
  private holding: AbortController | undefined;

  async hold(scope: HoldScope, check: NavigationCheck): Promise<void> {
    this.scope = scope;
    if (scope.tabs.length === 0) {
      this.holding?.abort();
      this.holding = undefined;
    } else if (!this.holding) {
      this.holding = new AbortController();
      const filter = { urls: ["http://*/*", "https://*/*"], types: TYPES };
      listen(
        this.holding.signal,
        chrome.webRequest.onBeforeRequest,
        (request) => this.respond(request, check) as chrome.webRequest.BlockingResponse,
        filter as chrome.webRequest.RequestFilter,
        ["blocking"],
      );
      // The listener is added in another process, which answers calls in their order. So it is in place
      // once this call returns. See test_a_click_does_not_get_there.
      await chrome.tabs.query({ active: true });
    }
  }

  private respond(request: Request, check: NavigationCheck): object | Promise<object> {
    const { requestId, tabId, frameId, type, url, method, originUrl } = request;
    const { tabs, openerHosts, otherTabIds } = this.scope;
    const from = originUrl ? URL.parse(originUrl.replace(/^blob:/, "")) : null;
    const tab = tabs.find((scoped) => scoped.tabId === tabId);
    const mayBeOpened =
      type === "main_frame" &&
      !otherTabIds.includes(tabId) &&
      openerHosts.includes(from?.hostname ?? "");
    if (!tab && !mayBeOpened) return {};

    const sites = tab?.sites ?? strictestOf(tabs.map((scoped) => scoped.sites));
    const access = accessAt(sites, parsePattern(new URL(url).origin) ?? "");
    const asksHere = type === "main_frame" || (type === "sub_frame" && tab?.asksInFrames);
    if (access === "open" || (access === "ask" && !asksHere)) return {};
    if (!type.endsWith("_frame")) return CANCEL;
    const navigation = { requestId, tabId, frameId, url, method, initiator: from?.origin };
    // Firefox sends a request whose listener fails, so any error has to cancel it.
    return check(navigation).then(
      (mayGo) => (mayGo ? {} : CANCEL),
      (error) => {
        console.error(error);
        return CANCEL;
      },
    );
  }
}
