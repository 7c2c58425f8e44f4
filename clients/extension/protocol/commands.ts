// What the extension's own pages may ask of the worker, and what they get back.

import type { Grant } from "./grant-rules.ts";
import type { RelaySettings } from "./settings.ts";

export type Command =
  | { command: "overview" | "start" | "stop" }
  | { command: "save"; relay: RelaySettings }
  | { command: "setGrant" | "removeGrant"; grant: Grant }
  | { command: "revokeSite"; site: string };

export type Reply = { overview: Overview } | { error: string };

export interface Overview {
  status: Status;
  relay: RelaySettings;
  instanceId: string;
  grants: Grant[];
  presetsProblem?: string;
}

export type Status =
  { state: "stopped" | "connecting" | "connected" } | { state: "failed"; failure: Failure };

export interface Failure {
  cause: "unreachable" | "no_answer" | "token_refused" | "refused" | "replaced" | "lost";
  /** The relay's own words, for `refused`. */
  detail?: string;
}
