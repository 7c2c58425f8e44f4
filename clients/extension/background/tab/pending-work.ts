// The requests and other work that an agent's steps set off in a tab, and that are not over. An
// agent that was told of some hears of its end too.

import type { PageWork } from "../../protocol/activity.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import type { Agent } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { may, originOf } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import type { Effects } from "../view/trim-effects.ts";
import { type DescribeUrl, WAIT_ADVICE } from "./effects.ts";
import type { Frame } from "./frame.ts";
import type { TabRequest, Traffic } from "./traffic.ts";

const MAX_WORK = 200;
const MAX_LISTED = 4;
// What starts this soon after the end of some work carries it on.
const FOLLOWS_WITHIN_MS = 150;
// After this long it is a long poll, a message that needs no reply, or a spinner for decoration.
const FOLLOWED_FOR_MS = {
  read: 30_000,
  write: 300_000,
  request: 10_000,
  task: 10_000,
  ellipsis: 10_000,
  timer: 20_000,
  socket: 10_000,
  indicator: 30_000,
};

export interface Work {
  agentId: string;
  since: number;
  endedAt?: number;
  request?: TabRequest;
  inPage?: PageWork & { frame: Frame };
  /** It is waited for a moment, but not reported, such as the timer that hides a toast. */
  isMinor?: boolean;
  /** What the agent was told of it. */
  label?: string;
}

export class PendingWork {
  /** When some work in the page last ended. */
  lastEndedAt = 0;
  private readonly work = new BoundedMap<TabRequest | string, Work>(MAX_WORK);
  private readonly seen = new WeakSet<TabRequest>();

  constructor(private readonly traffic: Traffic) {}

  /** The requests that began since then are this agent's. */
  claimRequests(agentId: string, since: number): void {
    for (const request of this.traffic.requestsSince(since)) this.claim(agentId, request);
  }

  /** Takes a document's whole list. Without an agent, what is new in it is nobody's. */
  updatePage(frame: Frame, listed: PageWork[], agentId: string | undefined): void {
    const now = new Map(listed.map((each) => [`${frame.key} ${each.id}`, each]));
    for (const [key, work] of this.work) {
      if (work.inPage?.frame !== frame || work.endedAt || now.has(key as string)) continue;
      work.endedAt = this.lastEndedAt = Date.now();
    }
    for (const [key, each] of agentId ? now : []) {
      // The browser's own report of a request says more, and an ellipsis may end a refusal too.
      const isMinor = /^(request|task|ellipsis)$/.test(each.kind);
      const work = {
        agentId: agentId as string,
        since: each.since,
        inPage: { ...each, frame },
        isMinor,
      };
      if (!this.work.has(key)) this.work.set(key, work);
    }
  }

  /** All that is not over, minor timers too. */
  unfinished(agentId: string): Work[] {
    this.claimFollowers();
    return [...this.work.values()].filter((work) => work.agentId === agentId && !isOver(work));
  }

  pending(agentId: string): Work[] {
    return this.unfinished(agentId).filter(({ isMinor }) => !isMinor);
  }

  /** One short line for each kind of pending work that the agent may know of. */
  async describe(agent: Agent, describeUrl: DescribeUrl): Promise<string[]> {
    const pending = this.pending(agent.id);
    // Beside a request, a timer is mostly that request's timeout. Of several, the last one says all.
    const others = pending.filter(({ inPage }) => inPage?.kind !== "timer");
    const dueAt = ({ since, inPage }: Work) => since + (inPage?.delay ?? 0);
    const lastTimer = pending.toSorted((one, other) => dueAt(one) - dueAt(other)).slice(-1);
    const lines = new Set<string>();
    for (const work of others.length ? others : lastTimer) {
      work.label = await labelOf(work, agent, describeUrl);
      if (work.label) lines.add(work.label);
    }
    return shortened([...lines]);
  }

  /** The `pending` and `finished` effects. */
  async report(agent: Agent, describeUrl: DescribeUrl): Promise<Effects> {
    const pending = await this.describe(agent, describeUrl);
    const finished = new Set<string>();
    for (const work of this.work.values()) {
      const { agentId, label, request } = work;
      if (agentId !== agent.id || !label || !isOver(work) || pending.includes(label)) continue;
      work.label = undefined;
      if (request) finished.add(`${label}: ${request.outcome ?? "its end was not seen"}`);
      else if (work.inPage?.kind !== "timer")
        finished.add(`${label}: ${work.endedAt ? "over" : "its end was not seen"}`);
    }
    return {
      ...(finished.size > 0 && { finished: shortened([...finished]) }),
      ...(pending.length > 0 && { pending: [...pending, WAIT_ADVICE] }),
    };
  }

  private claim(agentId: string, request: TabRequest): void {
    if (this.seen.has(request)) return;
    this.seen.add(request);
    if (!request.isPoll && !this.renewsLongPoll(request))
      this.work.set(request, { agentId, since: request.at, request });
  }

  /** A request that begins as the agent's work ends is the next part of that work. */
  private claimFollowers(): void {
    for (const work of this.work.values()) {
      const { inPage, request, agentId } = work;
      const endedAt = request?.endedAt ?? work.endedAt;
      if (!endedAt || work.isMinor || inPage?.kind === "indicator") continue;
      // The page reports the end of a timer a little late.
      const from = inPage?.kind === "timer" ? inPage.since + (inPage.delay ?? 0) : endedAt;
      for (const next of this.traffic.requestsSince(from - 5))
        if (next.at <= endedAt + FOLLOWS_WITHIN_MS) this.claim(agentId, next);
    }
  }

  private renewsLongPoll({ at, method, url }: TabRequest): boolean {
    const path = (address: string) => address.replace(/[?#].*/s, "");
    const isRenewed = (earlier: TabRequest) =>
      !!earlier.endedAt &&
      earlier.endedAt - earlier.at > 1000 &&
      Math.abs(at - earlier.endedAt) < FOLLOWS_WITHIN_MS &&
      path(earlier.url) === path(url);
    return method === "GET" && this.traffic.requestsSince(0).some(isRenewed);
  }
}

function isOver({ since, endedAt, request, inPage }: Work): boolean {
  if (endedAt || request?.endedAt || inPage?.frame.isOpen === false) return true;
  const kind = inPage?.kind ?? (request?.method === "GET" ? "read" : "write");
  return Date.now() - since > FOLLOWED_FOR_MS[kind];
}

async function labelOf({ request, inPage }: Work, agent: Agent, describeUrl: DescribeUrl) {
  if (request) {
    const url = await describeUrl(request);
    return url === undefined ? undefined : `${request.method} ${url}`;
  }
  if (!inPage || !(await may(agent, "read", originOf(inPage.frame.origin)))) return undefined;
  if (inPage.kind === "timer") return `a timer of ${Math.round((inPage.delay ?? 0) / 100) / 10} s`;
  if (inPage.kind === "socket") return "a WebSocket message without a reply";
  return inPage.text ? `the page shows "${clip(maskText(inPage.text), 50)}"` : "a busy indicator";
}

function shortened(lines: string[]): string[] {
  const more = lines.length - MAX_LISTED;
  return more > 1 ? [...lines.slice(0, MAX_LISTED), `and ${more} more`] : lines;
}
