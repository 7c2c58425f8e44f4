// What the person is asked, and how they may answer. Every text here came from an agent or a
// page, and is only ever shown as text.

import type { Agent } from "./generated.ts";

/** One step in plain words: `Type` `ada@example.com` `into the field` `Email`. */
export type Sentence = Phrase[];

export interface Phrase {
  text: string;
  /** `element`: a name that the page gave. `value`: what the agent gives. Absent: our own words. */
  quotes?: "element" | "value";
}

interface Asking {
  agent: Agent;
  origin: string;
}

export type Question =
  /** The site has no grant. With `act`, `steps` are what would run first. */
  | (Asking & { kind: "access"; need: "read" | "act"; steps: Sentence[] })
  /** The site is granted at `confirm`. */
  | (Asking & { kind: "confirm"; steps: Sentence[] })
  | (Asking & { kind: "handoff"; reason: string })
  | (Asking & { kind: "pick"; element: string; accept: string; multiple: boolean });

export type Decision =
  /** For a handoff: done. For a pick: with the files. */
  | { answer: "allowed"; files?: File[] }
  /** `withdrawn`: the asker's signal aborted. */
  | { answer: "denied" | "expired" | "withdrawn" };
