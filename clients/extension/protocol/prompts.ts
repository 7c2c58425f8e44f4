// What the person is asked, and how they may answer. Every text here came from an agent or a
// page, and is only ever shown as text.

import type { Agent } from "./generated.ts";
import type { Duration, Level } from "./grant-rules.ts";
import type { ShownWrite } from "./writes.ts";

/** One step in plain words: `Type` `ada@example.com` `into the field` `Email`. */
export type Sentence = Phrase[];

export interface Phrase {
  text: string;
  /** `element`: a name that the page gave. `value`: what the agent gives. Absent: our own words. */
  quotes?: "element" | "value";
}

/** Text that the agent read on one site, and is about to give to another. Secrets are masked. */
export interface Crossing {
  from: string;
  to: string;
  way: "text" | "address" | "file";
  text: string;
  /** What was recognised, decoded, if `text` does not plainly show it. */
  part?: string;
}

interface QuestionBase {
  agent: Agent;
  origin: string;
  /** To allow the question is also to allow these. */
  crossings?: Crossing[];
}

export type LeaveKind = "leave" | "reload" | "close";

export type Question =
  /** The site has no grant. With `act`, `steps` are what would run first. */
  | (QuestionBase & { kind: "access"; need: "read" | "act"; steps: Sentence[] })
  /** The site is granted at `confirm`. */
  | (QuestionBase & { kind: "confirm"; steps: Sentence[] })
  /**
   * The site is granted at `guard`, and its page is about to send these for the step. With
   * `confirmsStep`, the answer also covers the step's further writes.
   */
  | (QuestionBase & {
      kind: "send";
      steps: Sentence[];
      writes: ShownWrite[];
      confirmsStep?: boolean;
    })
  /** Nothing else about the step needs an answer. */
  | (QuestionBase & { kind: "crossing"; crossings: Crossing[] })
  /** With `mayLast`, the person can also allow later scripts. */
  | (QuestionBase & { kind: "script"; script: string; mayLast: boolean })
  /** The agent would take a page from the person. `hasInput`: it holds what they have not sent. */
  | (QuestionBase & { kind: "leave"; way: LeaveKind; title: string; hasInput: boolean })
  /** What the agent did sends a tab to `origin`, which has no grant. */
  | (QuestionBase & { kind: "visit"; url: string; method: string })
  /** The agent wants one masked value. `name` is what the page calls it. */
  | (QuestionBase & { kind: "reveal"; name: string; value: string })
  /** Its tab comes forward when the person goes to the question. */
  | (QuestionBase & { kind: "handoff"; reason: string; tabId: number })
  | (QuestionBase & { kind: "pick"; element: string; accept: string; multiple: boolean });

/** Whether the site has no grant, so that one can be given as the answer. */
export function asksForGrant({ kind }: Question): boolean {
  return kind === "access" || kind === "visit";
}

/** A site at `read` denies the questions that need `act`. */
export function levelNeeded(question: Question): "read" | "act" {
  if (question.kind === "access") return question.need;
  return ["leave", "visit", "reveal"].includes(question.kind) ? "read" : "act";
}

export type Decision =
  /** For a handoff: done. For a pick: with the files. */
  | { answer: "allowed"; files?: File[] }
  /** `withdrawn`: the asker's signal aborted. */
  | { answer: "denied" | "expired" | "withdrawn" };

// Between the worker and the prompt window, over a port of this name.
export const PROMPT_PORT = "prompt";

// Wide enough for the whole sentence in Chromium's debugging bar.
export const PROMPT_WIDTH = 520;

export const MAX_PICKED_FILES = 10;

/** The oldest question. A question that changes gets a new id. */
export interface ShownQuestion {
  id: number;
  question: Question;
  /** The highest level that the window may offer. */
  ceiling: Level;
  othersWaiting: number;
}

/** `summoned`: the person asked to see the window. */
export type ToPrompt = ShownQuestion | "summoned";

export type Choice =
  | { choice: "allow" | "deny" | "block" }
  | { choice: "grant"; level: Level; duration: Duration }
  | { choice: "grantScripts"; duration: Duration }
  /** Allows the writes, and from now on those of these kinds. */
  | { choice: "allowKinds"; kindIds: string[] }
  | { choice: "files"; files: PickedFile[] };

/** Messages carry JSON only, so the worker fetches the bytes from a `blob:` URL. */
export interface PickedFile {
  name: string;
  type: string;
  url: string;
}

export type Answered = Choice & { id: number };

/** `strayKey`: the window got a key although the person has not gone to it. */
export type FromPrompt = Answered | "strayKey";
