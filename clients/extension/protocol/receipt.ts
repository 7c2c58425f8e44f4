// The receipt: what the extension saw of each agent's work. Secrets are masked. Every text came
// from a page, and is only ever shown as text.

import type { Agent } from "./generated.ts";
import type { Question } from "./prompts.ts";

export const HIDDEN_VALUE = "••••••••";
export const SCRIPT_ACTION = "run a script";
export const PERSONS_UNDO_ACTION = "undo by you";
/** The outcome of a step that has not ended. */
export const RUNNING = "still_running";
/** Its value in session storage changes whenever steps are saved, which tells the panel. */
export const RECEIPT_SAVED_KEY = "receiptSaved";

/** A line of the log, which is kept on disk. It has no values and no page content. */
export interface LogEntry {
  /** Of a step that ran. */
  id?: string;
  time: number;
  agent: Pick<Agent, "id" | "name">;
  origin?: string;
  action: string;
  outcome: string;
  isDryRun?: boolean;
  crossings?: RefusedCrossing[];
}

/** Text that was not let from one site to another. A private window's site is not named. */
export interface RefusedCrossing {
  from?: string;
  to?: string;
}

/** An element, as its page names it. */
export interface ShownControl {
  role: string;
  name: string;
  row?: string;
}

/** A tick is a boolean. */
export type ShownValue = string | boolean;

export interface ValueChange {
  control: ShownControl;
  before?: ShownValue;
  /** As the page showed it afterwards. */
  after?: ShownValue;
  /** What was entered, if the page could not be asked what it kept. */
  entered?: string;
}

/** What was decided on a write that was held. */
export type WriteFate = "allowed" | "remembered" | "denied" | "refused" | "dry run" | "abandoned";

export interface WriteEvent {
  kind: "write";
  time: number;
  method: string;
  /** The origin and the path. */
  address: string;
  /** What may name its action in the query, such as `?do=send&…`. */
  query?: string;
  /** Of a write that was held: the words of its kind, since its action may be in the body. */
  operation?: string;
  /** The HTTP status, or the browser's name for the failure. Absent while it is under way. */
  status?: number | string;
  fate?: WriteFate;
  /** Known only of a write that was held. */
  fields?: [name: string, value: string][];
  isCut?: boolean;
  /** Set if it was repeated with the same result. */
  times?: number;
}

/** The status of a write whose end the extension did not see. */
export const END_NOT_SEEN = "end not seen";

export type StepEvent =
  | WriteEvent
  | { kind: "download"; name: string }
  | { kind: "tab"; url: string }
  | { kind: "dialog"; type: string; message: string; answer: string }
  | { kind: "message"; text: string };

/** A step that ran. It has the id of its line in the log, which outlasts it. */
export interface ReceiptStep extends LogEntry {
  id: string;
  tabId: number;
  isPrivate?: boolean;
  page?: { title: string; url: string };
  /** A drag has two. */
  controls: ShownControl[];
  changes: ValueChange[];
  events: StepEvent[];
  /** Counts the events for which there was no room. */
  omitted?: number;
  /** The key that was pressed, the script, or the names of the files. */
  texts?: string[];
}

export type ReceiptEntry = LogEntry | (ReceiptStep & { mayUndo?: boolean });

export interface ReceiptQuery {
  limit: number;
  /** Entries from this time on are given even beyond the limit. */
  keepFrom?: number;
  agentId?: string;
}

export interface Receipt {
  /** Newest first. */
  entries: ReceiptEntry[];
  total: number;
  /** All that have an entry, whichever was asked for. */
  agents: LogEntry["agent"][];
  questions: { kind: Question["kind"]; agent: LogEntry["agent"]; origin: string }[];
}

export function wasKeptBack({ fate }: Pick<WriteEvent, "fate">): boolean {
  return fate !== undefined && fate !== "allowed" && fate !== "remembered";
}
