// Fetches a text outside any tab. It asks only origins that the agent may read, also after a
// redirect, and never prompts. A GET can have an effect, so the person's cookies go along only where
// the agent could also navigate.

import type { Agent } from "../../protocol/generated.ts";
import { ignoring } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { withTimeout } from "../lib/time.ts";
import { may, originOf, recordOriginUse } from "../permissions/access.ts";
import { NO_TAB } from "../platform/write-hold.ts";

/** `url` is where the text was. `missing` says why there is none. */
export type Fetched = { url: string; text: string } | { missing: string };

const MAX_MIB = 20;
export const MAX_TEXT_BYTES = MAX_MIB * 1024 * 1024;
const MAX_REDIRECTS = 5;
const LOCATION_TIMEOUT_MS = 1000;

export async function fetchReadable(
  agent: Agent,
  url: string,
  timeoutMs: number,
): Promise<Fetched> {
  const signal = AbortSignal.timeout(Math.max(0, timeoutMs));
  let address = url;
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const origin = originOf(address);
      if (!origin) return { missing: "it is no web address" };
      if (!(await may(agent, "read", origin)))
        return {
          missing: `${redirects ? "it redirects to " : "it is on "}${origin}, which is not granted`,
        };
      recordOriginUse(agent, "read", origin);
      const credentials = (await may(agent, "act", origin)) ? "include" : "omit";
      const { response, location } = await get(address, { credentials, signal });
      if (credentials === "omit" && [401, 403].includes(response.status))
        return { missing: "it needs a login, which is used only where you may act" };
      if (response.type !== "opaqueredirect") return await textOf(response, address);
      if (!location) return { missing: "it redirects, and the browser does not say where to" };
      address = URL.parse(location, address)?.href ?? "";
    }
    return { missing: `it redirects more than ${MAX_REDIRECTS} times` };
  } catch (error) {
    ignoring(TypeError, DOMException)(error);
    return { missing: signal.aborted ? "it took too long" : "the connection failed" };
  }
}

/** `fetch` hides where a redirect leads unless it follows it, but `webRequest` shows that. */
async function get(url: string, options: RequestInit) {
  const address = new URL(url);
  address.hash = "";
  const target = Promise.withResolvers<string | undefined>();
  const watching = new AbortController();
  listen(
    watching.signal,
    chrome.webRequest.onHeadersReceived,
    ({ url, responseHeaders = [] }) => {
      const location = responseHeaders.find(({ name }) => /^location$/i.test(name));
      if (url === address.href && location) target.resolve(location.value);
      return undefined;
    },
    { urls: ["<all_urls>"], tabId: NO_TAB },
    ["responseHeaders"],
  );
  try {
    // Listeners are added in another process, which answers calls in their order.
    await chrome.tabs.query({ active: true });
    const response = await fetch(address, { ...options, redirect: "manual", cache: "no-store" });
    if (response.type !== "opaqueredirect") return { response };
    const location = await withTimeout(LOCATION_TIMEOUT_MS, target.promise, () => undefined);
    return { response, location };
  } finally {
    watching.abort();
  }
}

async function textOf({ ok, status, body }: Response, url: string): Promise<Fetched> {
  if (!ok || !body) {
    await body?.cancel();
    return { missing: `it answered ${status}` };
  }
  const parts: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const part of body) {
    size += part.length;
    if (size > MAX_TEXT_BYTES) return { missing: `it is over the limit of ${MAX_MIB} MiB` };
    parts.push(part);
  }
  return { url, text: await new Blob(parts).text() };
}
