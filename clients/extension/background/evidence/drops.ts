// What a full log has dropped. The kinds are finer than its lists, so that a page's many scripts do
// not put its failures in doubt.

import type { SeenRequest } from "../../protocol/generated.ts";

export interface Drops {
  dropped: number;
  /** As in `Coverage`, without the requests that have yet to end. */
  droppedUntil?: Record<string, number>;
}

type Dropped = SeenRequest | { at: number; level?: string };

const MAX_UNFINISHED = 1000;

/** Their outcome is still written to them, and decides whether a failure was lost. */
const unfinished = new WeakMap<Drops, SeenRequest[]>();

export function countDropped(log: Drops, list: string, event: Dropped): void {
  log.dropped++;
  if (!("resource" in event)) {
    note(log, event.level ? `${list}:${event.level}` : list, event.at);
    return;
  }
  note(log, `${list}:${event.resource}`, event.at);
  const open = stillOpen(log);
  if (open.length < MAX_UNFINISHED) open.push(event);
  else note(log, "failures:unknown", event.at);
  stillOpen(log);
}

export function droppedUntil(...logs: Drops[]): Record<string, number> | undefined {
  const all: Drops = { dropped: 0 };
  for (const log of logs) {
    for (const { at } of stillOpen(log)) note(all, "failures:unknown", at);
    for (const [kind, at] of Object.entries(log.droppedUntil ?? {})) note(all, kind, at);
  }
  return all.droppedUntil;
}

/** Also notes the failures among those that have ended. */
function stillOpen(log: Drops): SeenRequest[] {
  const open: SeenRequest[] = [];
  for (const request of unfinished.get(log) ?? []) {
    const { at, status = 0, error, durationMs } = request;
    if (status >= 400 || error) note(log, `failures:${status}`, at);
    else if (durationMs === undefined && status !== 101) open.push(request);
  }
  unfinished.set(log, open);
  return open;
}

function note(log: Drops, kind: string, at: number): void {
  log.droppedUntil ??= {};
  log.droppedUntil[kind] = Math.max(at, log.droppedUntil[kind] ?? 0);
}
