// What each conversation knows of the site in a tab, so that a site's next page need not repeat it.

import type { Agent } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { conversationKey } from "../state/conversations.ts";
import type { Entry } from "./lines.ts";

export interface SeenSite {
  /** Of the last page that a result showed. */
  url: string;
  title: string;
  /** The `wordingOf` the controls that results have shown, by themselves or in a summary. */
  shown: BoundedMap<string, true>;
}

interface Page {
  url: string;
  title: string;
}

const MAX_SITES = 32;
const MAX_SHOWN = 1000;

const sites = ownedByConnection(new BoundedMap<string, SeenSite>(MAX_SITES));

/** A line without its states, which move from one item of a menu to the next. */
export function wordingOf(body: string): string {
  return body.replace(/ \[[a-z, ]+\]/g, "");
}

/** Undefined if the tab's last result was of another site. */
export function seenSite(agent: Agent, tabId: number, url: string): SeenSite | undefined {
  const site = sites.get(`${tabId} ${conversationKey(agent)}`);
  return site && new URL(site.url).origin === new URL(url).origin ? site : undefined;
}

export function rememberShown(agent: Agent, tabId: number, page: Page, entries: Entry[]): void {
  const { url, title } = page;
  const shown = seenSite(agent, tabId, url)?.shown ?? new BoundedMap(MAX_SHOWN);
  for (const entry of entries) {
    for (const line of typeof entry === "string" ? [] : (entry.standsFor ?? [entry]))
      if (line.kind === "control") shown.set(wordingOf(line.body), true);
  }
  sites.set(`${tabId} ${conversationKey(agent)}`, { url, title, shown });
}

export function forgetSites(tabId: number): void {
  for (const key of sites.keys()) if (key.startsWith(`${tabId} `)) sites.delete(key);
}
