// Joins the two reports of one write: the browser's, which has its status, and the hold's, which
// has its fields and the decision. Either may come first, and either may be the only one.

import {
  END_NOT_SEEN,
  type ReceiptStep,
  type StepEvent,
  type WriteEvent,
  wasKeptBack,
} from "../../../protocol/receipt.ts";
import { mayBeSameQuery } from "./shown-query.ts";

const MAX_EVENTS = 40;
const MAX_OPEN = 200;
// The two reports of a write that is not waiting for the person are no further apart.
const JOINS_WITHIN_MS = 5000;
const FOLLOWED_FOR_MS = 15 * 60_000;

export type SeenWrite = Pick<WriteEvent, "time" | "method" | "address" | "query">;
export type DecidedWrite = Omit<WriteEvent, "kind" | "status" | "times">;

interface OpenWrite {
  step: ReceiptStep;
  event: WriteEvent;
  requestId?: string;
  endedAt?: number;
}

/** A write takes the place of any other event, since it matters most. */
export function addEvent(step: ReceiptStep, event: StepEvent): void {
  const { events } = step;
  if (events.push(event) <= MAX_EVENTS) return;
  step.omitted = (step.omitted ?? 0) + 1;
  const minor = events.findLastIndex(({ kind }) => kind !== "write");
  events.splice(minor, 1);
}

export class WriteList {
  private open: OpenWrite[] = [];

  constructor(private readonly onChange: (step: ReceiptStep) => void) {}

  /** Whether the end of some write is still awaited. */
  isWaiting(now: number): boolean {
    this.prune(now);
    return this.open.some(
      ({ event, requestId }) => requestId && event.status === undefined && !wasKeptBack(event),
    );
  }

  /** `step` is undefined if no agent seems to have caused it. A redirect starts a request again. */
  onStarted(requestId: string, seen: SeenWrite, step: ReceiptStep | undefined): void {
    this.prune(seen.time);
    if (this.open.some((write) => write.requestId === requestId)) return;
    const decided = this.open.find(
      ({ event, requestId: known }) =>
        !known && isSame(event, seen) && (!wasKeptBack(event) || seen.time <= event.time),
    );
    if (decided) decided.requestId = requestId;
    else if (step) this.add({ step, event: { kind: "write", ...seen }, requestId });
  }

  /** The first end counts: what follows a redirect to a page is the load of that page. */
  onEnded(requestId: string, status: number | string, now: number): void {
    const write = this.open.find((other) => other.requestId === requestId);
    if (!write || write.endedAt) return;
    write.event.status = status;
    write.endedAt = now;
    if (typeof status === "string" && !write.event.fate) this.dropIfKeptBack(write);
    this.onChange(write.step);
  }

  onDecided(decided: DecidedWrite, step: ReceiptStep | undefined): void {
    this.prune(decided.time);
    // The page may turn out to have given up a write that was allowed.
    const isOpen = (event: WriteEvent) =>
      !event.fate ||
      (decided.fate === "abandoned" && !wasKeptBack(event) && typeof event.status !== "number");
    const alike = this.open.filter(({ event }) => isOpen(event) && isSame(event, decided));
    const seen =
      alike.find(({ endedAt }) => !endedAt) ??
      // One that the server has answered is not the one that was kept back.
      alike.findLast(({ event }) => !wasKeptBack(decided) || typeof event.status !== "number");
    if (seen) {
      Object.assign(seen.event, decided, { time: seen.event.time });
      if (wasKeptBack(decided)) seen.endedAt ??= decided.time;
      this.onChange(seen.step);
    } else if (step) this.add({ step, event: { kind: "write", ...decided } });
  }

  /** A hold that comes before the browser's report makes the request fail as it starts. */
  private dropIfKeptBack(failed: OpenWrite): void {
    const decided = this.open.find(
      ({ event, requestId }) => !requestId && wasKeptBack(event) && isSame(event, failed.event),
    );
    if (!decided) return;
    Object.assign(decided, { requestId: failed.requestId, endedAt: failed.endedAt });
    this.open = this.open.filter((write) => write !== failed);
    failed.step.events = failed.step.events.filter((event) => event !== failed.event);
  }

  private add(write: OpenWrite): void {
    this.open.push(write);
    addEvent(write.step, write.event);
    this.onChange(write.step);
  }

  private prune(now: number): void {
    const isOver = ({ event, requestId, endedAt }: OpenWrite, index: number) =>
      index < this.open.length - MAX_OPEN ||
      now - (endedAt ?? event.time) > (requestId && !endedAt ? FOLLOWED_FOR_MS : JOINS_WITHIN_MS);
    const over = this.open.filter(isOver);
    this.open = this.open.filter((write) => !over.includes(write));
    for (const { step, event } of over) {
      event.status ??= END_NOT_SEEN;
      mergeRepeat(step, event);
      this.onChange(step);
    }
  }
}

/** A page that saves or reports every few seconds must not fill its step. */
function mergeRepeat({ events }: ReceiptStep, event: WriteEvent): void {
  const resultOf = (write: WriteEvent) =>
    JSON.stringify([
      write.method,
      write.address,
      write.query,
      write.operation,
      write.status,
      write.fate,
      write.fields,
    ]);
  const index = events.indexOf(event);
  const first = events.find(
    (other) => other.kind === "write" && resultOf(other) === resultOf(event),
  );
  if (index < 0 || first === event || first?.kind !== "write") return;
  first.times = (first.times ?? 1) + (event.times ?? 1);
  events.splice(index, 1);
}

/** The two reports may mask different parts of an address. */
function isSame(one: SeenWrite, other: SeenWrite): boolean {
  const [first, second] = [one.address.split("/"), other.address.split("/")];
  const isMasked = (part = "") => /[…•]|\[secret/.test(part);
  return (
    one.method === other.method &&
    mayBeSameQuery(one.query, other.query) &&
    first.length === second.length &&
    first.every((part, at) => part === second[at] || isMasked(part) || isMasked(second[at]))
  );
}
