// A cursor is a place in a view that is kept as it was, so that paging reaches each line once.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { demand } from "../page/access.ts";
import { randomId } from "../random-id.ts";
import { Recent } from "../recent.ts";
import type { Position, View } from "./paging.ts";

export interface Source {
  tabId?: number;
  url: string;
  title: string;
  /** Each must still be granted when a later page is asked for. */
  origins: string[];
}

export interface KeptView extends View {
  id: string;
  source: Source;
}

const KEPT_VIEWS = 24;
const FEWEST_KEPT_VIEWS = 2;
const KEPT_ENTRIES = 30_000;

const views = new Recent<string, KeptView>(KEPT_VIEWS);

export function newView(view: View, source: Source): KeptView {
  return { ...view, source, id: randomId("c").slice(0, 7) };
}

export function cursorAt(view: KeptView, { index, offset }: Position): string {
  return [view.id, index, ...(offset ? [offset] : [])].join(".");
}

export function keepView(agent: Agent, view: KeptView): void {
  views.set(`${view.id} ${agent.id}`, view);
  // A view holds its page's whole tree, so a few of a huge page are all that memory allows.
  let entries = [...views.values()].reduce((sum, kept) => sum + kept.entries.length, 0);
  for (const [key, oldest] of views) {
    if (entries <= KEPT_ENTRIES || views.size <= FEWEST_KEPT_VIEWS) break;
    entries -= oldest.entries.length;
    views.delete(key);
  }
}

export async function openCursor(agent: Agent, cursor: string): Promise<[KeptView, Position]> {
  const [, id, index, offset] = /^(c\d+)\.(\d+)(?:\.(\d+))?$/.exec(cursor) ?? [];
  const view = views.get(`${id} ${agent.id}`);
  if (!view || Number(index) >= view.entries.length) {
    throw new BridgeError(
      "invalid_cursor",
      "This cursor is unknown or too old. Observe again without it.",
    );
  }
  for (const origin of view.source.origins) await demand(agent, "read", origin);
  return [view, { index: Number(index), offset: Number(offset ?? 0) }];
}

export function forgetViews(): void {
  views.clear();
}
