// One agent's bounded buffer for one tab. When it is full, noise goes first and failures last.

import type {
  SeenAction,
  SeenConsole,
  SeenDialog,
  SeenNavigation,
  SeenRequest,
  SeenToast,
} from "../../protocol/generated.ts";
import { countDropped, type Drops } from "./drops.ts";

/** `origin` is the page whose event it is. Its grant decides who may learn of it. */
export type WithOrigin<Event> = Event & { origin: string };

export interface EventLists {
  actions: WithOrigin<SeenAction>[];
  requests: WithOrigin<SeenRequest>[];
  console: WithOrigin<SeenConsole>[];
  toasts: WithOrigin<SeenToast>[];
  messages: WithOrigin<SeenToast>[];
  dialogs: WithOrigin<SeenDialog>[];
  downloads: { at: number; id: string }[];
  navigations: WithOrigin<SeenNavigation>[];
}

/** The person's `input` or `navigation`, another `agent`, an `idle` tab, or the worker's `restart`. */
export type StopCause = "input" | "navigation" | "agent" | "idle" | "restart";

/** The logs of one tab, by agent id. */
export type LogsByAgent = Map<string, Log>;

export interface Log extends EventLists, Drops {
  since: number;
  /** When the agent last acted or asked. */
  usedAt: number;
  /** The last time in which nothing was recorded. `to` is absent while it lasts. */
  gap?: { from: number; to?: number; cause: StopCause };
}

const MAX_EVENTS: Record<keyof EventLists, number> = {
  actions: 50,
  requests: 200,
  console: 60,
  toasts: 20,
  messages: 20,
  dialogs: 20,
  downloads: 10,
  navigations: 20,
};

export function newLog(now: number): Log {
  const lists = { actions: [], requests: [], console: [], toasts: [], messages: [], dialogs: [] };
  return { ...lists, downloads: [], navigations: [], since: now, usedAt: now, dropped: 0 };
}

export function append<Kind extends keyof EventLists>(
  log: Log,
  kind: Kind,
  event: EventLists[Kind][0],
): void {
  const list: EventLists[Kind][0][] = log[kind];
  if (list.push(event) <= MAX_EVENTS[kind]) return;
  const priorities =
    kind === "requests"
      ? requestPriorities(log)
      : kind === "console"
        ? messagePriorities(log)
        : [0];
  const [oldest] = list.splice(priorities.indexOf(Math.min(...priorities)), 1);
  if (oldest) countDropped(log, kind, oldest);
}

/** Messages that differ only in their numbers and ids are one entry, counted anew in each page. */
export function appendMessage(log: Log, message: WithOrigin<SeenConsole>): void {
  const fingerprint = ({ level, origin, file, line, text }: WithOrigin<SeenConsole>) =>
    [level, origin, file, line, text.replace(/[\da-f-]*\d[\da-f-]*/gi, "0")].join();
  const wanted = fingerprint(message);
  const at = log.console.findIndex(
    (other) => other.line === message.line && fingerprint(other) === wanted,
  );
  const [earlier] = at < 0 ? [] : log.console.splice(at, 1);
  const before = earlier && earlier.at >= loadedAt(log) ? (earlier.count ?? 1) : 0;
  append(log, "console", { ...message, count: before + 1 });
}

/** The recording stopped after all that the log holds, so that it may lack how things went on. */
export function endsInGap({ gap, actions, requests, console, toasts, messages }: Log): boolean {
  if (!gap) return false;
  const { to = Number.POSITIVE_INFINITY } = gap;
  const essential = requests.filter((each) => !each.incidental);
  return ![...actions, ...essential, ...console, ...toasts, ...messages].some(({ at }) => at >= to);
}

export function loadedAt({ requests = [] }: { requests?: SeenRequest[] }): number {
  const documents = requests.filter(({ resource }) => resource === "document");
  return documents.findLast(({ error }) => !/ABORTED/.test(error ?? ""))?.at ?? 0;
}

export function hasFailed({ status = 0, error }: SeenRequest): boolean {
  return status >= 400 || (!!error && !isAborted(error));
}

export function isAborted(error: string): boolean {
  return /ABORTED|UNWATCHED/.test(error);
}

/** The same call, whatever its parameters. */
export function endpointOf({ method, url, operation = "" }: SeenRequest): string {
  return `${method} ${url.replace(/[?#].*/s, "")} ${operation}`;
}

function requestPriorities({ requests }: Log): number[] {
  const kindOf = (request: SeenRequest) =>
    `${endpointOf(request).replace(/\d+/g, "0")} ${request.status} ${request.error}`;
  const kinds = requests.map(kindOf);
  const lastOfKind = new Map(kinds.map((kind, at) => [kind, at]));
  const failedEndpoints = new Set(requests.filter(hasFailed).map(endpointOf));
  const page = requests.findLast(({ resource }) => resource === "document");
  return requests.map((request, at) => {
    // It tells which events are the present page's.
    if (request === page) return 5;
    if (request.incidental) return 0;
    if (request.durationMs === undefined) return 3;
    const isRepeated = lastOfKind.get(kinds[at] ?? "") !== at;
    if (hasFailed(request)) return isRepeated ? 2 : 4;
    // Without the success that resolved it, an old failure would seem to stand.
    if (!isRepeated && failedEndpoints.has(endpointOf(request))) return 4;
    if (request.resource === "document") return 3;
    return isRepeated || request.resource !== "fetch" ? 1 : 2;
  });
}

function messagePriorities(log: Log): number[] {
  const levels = ["debug", "log", "warning", "error", "exception"];
  return log.console.map(({ level }) => levels.indexOf(level));
}

export const READ_ACTIONS = /^(read|wait|expect|highlight|focus_tab|handoff)$/;

export const NAVIGATION_ACTIONS = /^(open_tab|navigate|reload|back|forward)$/;
