// `observe` in mode `storage`.

import { BridgeError } from "../../../protocol/errors.ts";
import { describeItem } from "../../../protocol/stored-items.ts";
import { ignoring } from "../../lib/errors.ts";
import { poll } from "../../lib/time.ts";
import { type Caller, may, originOf } from "../../permissions/access.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Snapshot } from "../../tab/snapshot.ts";
import type { Tab } from "../../tab/tab.ts";
import type { View } from "../../view/paging.ts";
import { type Search, searchBlocks } from "../../view/query.ts";
import { type Cookie, storageLines } from "./storage-lines.ts";

interface DebuggerCookie {
  name: string;
  value: string;
  httpOnly: boolean;
  /** In seconds since 1970, or -1. */
  expires: number;
}

export async function storageView(
  tab: Tab,
  caller: Caller,
  { frames, url }: Snapshot,
  search: Search,
): Promise<View> {
  const [top, ...inner] = frames as [Frame, ...Frame[]];
  const others = new Map(inner.map((frame) => [frame.origin, frame]));
  others.delete(top.origin);
  const cookies = await allCookies(tab, caller, top, url);
  const [own = [], ...framed] = await Promise.all([
    linesOf(top, caller, cookies),
    ...[...others].map(async ([origin, frame]) => {
      const lines = await linesOf(frame, caller).catch(ignoring(BridgeError));
      return (lines ?? ["could not be read"]).map((line) => `frame ${origin} ${line}`);
    }),
  ]);
  const lines = [...own, ...framed.flat()];
  const { entries } = await searchBlocks(lines, search);
  return { entries: cookies ? entries : ["HttpOnly cookies are not listed.", ...entries] };
}

async function linesOf(frame: Frame, { timeoutMs }: Caller, cookies?: Cookie[]): Promise<string[]> {
  await frame.call("beginListingStores");
  await poll(timeoutMs / 2, () => frame.call("areStoresListed"));
  const stores = await frame.call("stores");
  return storageLines({ ...stores, cookies: cookies ?? stores.cookies }, Date.now());
}

/** Only the debugger sees HttpOnly cookies, and it serves those who may act. */
async function allCookies(
  tab: Tab,
  { agent }: Caller,
  { origin }: Frame,
  url: string,
): Promise<Cookie[] | undefined> {
  if (originOf(url) !== origin || !(await may(agent, "act", origin))) return undefined;
  const found = await tab.debugger.trySend<{ cookies: DebuggerCookie[] }>("Network.getCookies", {
    urls: [url],
  });
  return found?.cookies.map(({ name, value, httpOnly, expires }) => ({
    ...describeItem(name, value),
    httpOnly,
    expires: expires > 0 ? expires * 1000 : undefined,
  }));
}
