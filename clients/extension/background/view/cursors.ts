// A cursor is a place in a view that is kept as it was, so that paging reaches each line once.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { randomId } from "../lib/random-id.ts";
import { assertGranted } from "../permissions/access.ts";
import { requestStateOf, type Source } from "../state/request-state.ts";
import type { Position, View } from "./paging.ts";

export interface ViewSource {
  tabId?: number;
  url: string;
  title: string;
  /** Each must still be granted when a later page is asked for. */
  origins: string[];
}

export interface CachedView extends View {
  id: string;
  source: ViewSource;
  /** The documents that it was made from, once it is cached. */
  sources?: Map<unknown, Source>;
}

const MAX_VIEWS = 24;
const MIN_VIEWS = 2;
const MAX_ENTRIES = 30_000;
// Plain text holds no tree, and this much of it weighs as one line that does.
const TEXT_PER_ENTRY = 1000;

const views = ownedByConnection(new BoundedMap<string, CachedView>(MAX_VIEWS));

export function newView(view: View, source: ViewSource): CachedView {
  return { ...view, source, id: randomId("c").slice(0, 7) };
}

export function cursorAt(view: CachedView, { index, offset }: Position): string {
  return [view.id, index, ...(offset ? [offset] : [])].join(".");
}

export function cacheView(agent: Agent, view: CachedView): void {
  view.sources = requestStateOf(agent).sources;
  views.set(`${view.id} ${agent.id}`, view);
  // A view holds its page's whole tree, so a few of a huge page are all that memory allows.
  let entries = [...views.values()].reduce((sum, kept) => sum + weightOf(kept), 0);
  for (const [key, oldest] of views) {
    if (entries <= MAX_ENTRIES || views.size <= MIN_VIEWS) break;
    entries -= weightOf(oldest);
    views.delete(key);
  }
}

function weightOf({ entries }: View): number {
  return entries.reduce(
    (sum: number, entry) => sum + (typeof entry === "string" ? entry.length / TEXT_PER_ENTRY : 1),
    0,
  );
}

export async function openCursor(agent: Agent, cursor: string): Promise<[CachedView, Position]> {
  const [, id, index, offset] = /^(c\d+)\.(\d+)(?:\.(\d+))?$/.exec(cursor) ?? [];
  const view = views.get(`${id} ${agent.id}`);
  if (!view || Number(index) >= view.entries.length) {
    throw new BridgeError(
      "invalid_cursor",
      "This cursor is unknown or too old. Observe again without it.",
    );
  }
  for (const origin of view.source.origins) await assertGranted(agent, "read", origin);
  requestStateOf(agent).sources = new Map(view.sources);
  return [view, { index: Number(index), offset: Number(offset ?? 0) }];
}
