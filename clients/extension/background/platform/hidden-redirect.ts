// Pages take `response.redirected` for an expired session or a finished form. So the redirect by
// which a parked write is sent again is hidden from them, unless the server redirects it too.

import { ignoreBrowserError } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";

const HIDDEN_MS = 120_000;
// A page that waits for a synchronous request runs no script.
const PAGE_TIMEOUT_MS = 300;

export async function setRedirectHidden(
  tabId: number,
  origin: string | undefined,
  url: string,
  isHidden: boolean,
): Promise<void> {
  const frames = await chrome.webNavigation.getAllFrames({ tabId }).catch(ignoreBrowserError);
  const own = frames?.filter((frame) => URL.parse(frame.url)?.origin === origin) ?? [];
  if (own.length === 0) return;
  const injecting = chrome.scripting.executeScript({
    target: { tabId, frameIds: own.map(({ frameId }) => frameId) },
    world: "MAIN",
    injectImmediately: true,
    func: redirectShim,
    args: [url, isHidden ? HIDDEN_MS : 0],
  });
  await withTimeout(PAGE_TIMEOUT_MS, injecting.catch(ignoreBrowserError), () => undefined);
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function redirectShim(url: string, milliseconds: number): void {
  const replaced = `browserbridge-redirect ${url}`;
  dispatchEvent(new Event(replaced));
  const original = Object.getOwnPropertyDescriptor(Response.prototype, "redirected");
  if (!milliseconds || !original?.get) return;
  let until = Date.now() + milliseconds;
  addEventListener(replaced, () => (until = 0), { once: true });
  const get = new Proxy(original.get, {
    apply: (read, response: Response) =>
      Reflect.apply(read, response, []) && !(response.url === url && Date.now() < until),
  });
  Object.defineProperty(Response.prototype, "redirected", { ...original, get });
}
