// What the extension's own pages may ask of the worker, and what they get back.

import type { Agent, ConsentDecision, ConsentRequest } from "./generated.ts";
import type { Duration, Grant, Level, ScriptGrant } from "./grant-rules.ts";
import type { Policy } from "./policy.ts";
import type { LogEntry, Receipt, ReceiptQuery } from "./receipt.ts";
import type { RelaySettings, Switches } from "./settings.ts";
import type { AllowedWrite } from "./writes.ts";

export type Command =
  | { command: "overview" | "start" | "disconnect" | "stop" | "resume" }
  | { command: "showQuestions" | "readLog" | "clearLog" }
  | { command: "readReceipt"; query: ReceiptQuery }
  | { command: "undo"; stepId: string }
  | { command: "save"; relay: RelaySettings }
  | { command: "pair"; pairingString: string; label: string }
  | { command: "rename"; label: string }
  | { command: "cancelPairing" | "unpair" }
  | { command: "lookUpConsent"; code: string }
  | { command: "decideConsent"; code: string; decision: ConsentDecision["decision"] }
  | { command: "setSwitch"; name: keyof Switches; on: boolean }
  /** Without a duration, the grant ends when it says. */
  | { command: "setGrant"; grant: Grant; duration?: Duration }
  | { command: "removeGrant"; grant: Grant }
  | { command: "removeScriptGrant"; grant: ScriptGrant }
  | { command: "removeAllowedWrite"; allowed: AllowedWrite }
  /** For every agent. */
  | { command: "setSiteLevel"; site: string; level: Level }
  | { command: "settleWaiting"; waiting: WaitingGrants; isConfirmed: boolean }
  | { command: "closeOwnTabs"; agentId: string };

/** `log`, newest first, `receipt` and `consent` come only with the commands that ask for them. */
export type Reply =
  | { overview: Overview; log?: LogEntry[]; receipt?: Receipt; consent?: ConsentRequest }
  | { error: string };

export interface Overview extends LiveState {
  relay: RelaySettings;
  instanceId: string;
  /** With a pairing, the address and token in `relay` are not used. */
  pairing?: PairingState;
  pairingProblem: string;
  grants: Grant[];
  scriptGrants: ScriptGrant[];
  allowedWrites: AllowedWrite[];
  waiting: WaitingGrants;
  ownTabs: { agent: NamedAgent; tabIds: number[] }[];
  switches: Switches;
  policy: Policy;
  noPrompt: boolean;
  presetsProblem?: string;
  /** What the person types to run BrowserBridge. */
  command: string;
  testPage?: string;
  /** Its presets have a pairing string, as those that `setup` writes do. */
  isPairedByFolder: boolean;
}

/** Made for another bridge, and not in force until the person confirms them. */
export interface WaitingGrants {
  grants: Grant[];
  scriptGrants: ScriptGrant[];
}

export interface PairingState {
  id: string;
  url: string;
  /** Until then it is an attempt, and the earlier set-up is kept. */
  confirmed: boolean;
}

/** What is going on right now. */
export interface LiveState {
  status: Status;
  /** The person pressed Stop, and has not pressed Resume since. */
  stopped: boolean;
  questions: number;
  working: Work[];
}

export type NamedAgent = Pick<Agent, "id" | "name">;

export interface Work {
  agent: NamedAgent;
  tabId: number;
}

/** `pairing`: the relay has let the browser in, and the MCP server has yet to confirm it. */
export type Status =
  | { state: "disconnected" | "connecting" | "pairing" | "connected" }
  | { state: "failed"; failure: Failure };

export interface Failure {
  cause:
    | "unreachable"
    | "no_answer"
    | "token_refused"
    | "refused"
    | "replaced"
    | "lost"
    | "restarting"
    | "busy"
    | "pairing_refused"
    | "revoked"
    | "forbidden";
  /** The relay's own words, for `refused`. */
  detail?: string;
}
