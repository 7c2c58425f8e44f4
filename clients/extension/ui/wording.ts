// The words for each state, shared by the extension's pages.

import { builtInName, nameFromId, shortName } from "../protocol/agent-names.ts";
import type { Failure, NamedAgent, Overview } from "../protocol/commands.ts";
import type { Grant, Level, ScriptGrant } from "../protocol/grant-rules.ts";
import { replaceInvisible } from "./invisible-characters.ts";

interface Wording {
  headline: string;
  explanation: string;
}

export const LEVEL_NAMES: Record<Level, string> = {
  deny: "Blocked",
  read: "Read only",
  confirm: "Ask each time",
  guard: "Ask before sending",
  act: "Read and act",
};

/** For a name in the popup, which has little room. */
export const SHORT_NAME = 44;

/** A name is in quotation marks, so that it cannot pass for words of ours. */
export function agentName(agent: NamedAgent, length = Number.POSITIVE_INFINITY): string {
  const named = agent.name ? `Agent “${shortName(agent, length)}”` : nameFromId(agent);
  return builtInName(agent) ?? replaceInvisible(named);
}

export function grantee({ agent, agentName: name }: ScriptGrant, length?: number): string {
  return agent === undefined ? "All agents" : agentName({ id: agent, name }, length);
}

export function siteName({ origin }: ScriptGrant): string {
  return origin === "*" ? "Every site" : origin;
}

export function clockTime(time: number): string {
  return new Date(time).toLocaleTimeString([], { timeStyle: "short" });
}

/** What a timed grant gives way to, as the end of a line about it. */
export function describeReturn({ expiresAt, afterwards }: Grant): string {
  return expiresAt && afterwards ? `, then ${LEVEL_NAMES[afterwards]}` : "";
}

export function pluralize(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function isSetUp({ relay, pairing }: Overview): boolean {
  return relay.token !== "" || pairing !== undefined;
}

export function describeStatus(overview: Overview): Wording {
  const { status, relay, pairing, stopped } = overview;
  const { url } = pairing ?? relay;
  if (stopped && status.state !== "disconnected") {
    return {
      headline: "Agents are stopped",
      explanation:
        "They cannot see or do anything until you resume. They are told that you stopped them.",
    };
  }
  switch (status.state) {
    case "disconnected":
      return isSetUp(overview)
        ? { headline: "Disconnected", explanation: "No agent can reach this browser." }
        : {
            headline: "Not set up yet",
            explanation: "No agent can reach this browser until you set it up and start it.",
          };
    case "connecting":
      return { headline: "Connecting…", explanation: `Calling the relay at ${url}.` };
    case "pairing":
      return {
        headline: "Pairing…",
        explanation:
          "The relay has let this browser in. Waiting for the MCP server. If this lasts, check that it runs, that the string was made with its settings, and that this computer’s clock is right, or pair with a new string.",
      };
    case "connected":
      return { headline: "Connected", explanation: describeReach(overview) };
    case "failed":
      return describeFailure(status.failure, url, overview);
  }
}

function describeReach({ switches, policy, noPrompt }: Overview): string {
  if (switches.readOnly || policy.readOnly) {
    return "Read-only mode is on. Agents can read the sites that you allow, but act on none.";
  }
  return noPrompt
    ? "Agents can use the sites that you allowed, and no others."
    : "Agents can use the sites that you allowed. For any other, they must ask you.";
}

/** Whether the person has to paste a string. `setup` itself repairs a pairing that it made. */
export function needsPairing(overview: Overview): boolean {
  const { status } = overview;
  const cause = status.state === "failed" && status.failure.cause;
  const isLost = cause === "revoked" || cause === "pairing_refused";
  return !isSetUp(overview) || (isLost && !overview.isPairedByFolder);
}

export function describePairingProblem(overview: Overview): string {
  const { pairingProblem } = overview;
  return pairingProblem && `Pairing failed. ${pairingProblem} ${howToPairAgain(overview)}`;
}

function howToPairAgain({ command, isPairedByFolder }: Overview): string {
  return isPairedByFolder
    ? `To pair again, run “${command} setup”, or paste a new pairing string in the settings.`
    : `To pair again, paste a new string from “${command} pair” in the settings.`;
}

function describeFailure({ cause, detail }: Failure, url: string, overview: Overview): Wording {
  const { command } = overview;
  const byCause: Record<Failure["cause"], Wording> = {
    unreachable: {
      headline: "Cannot reach the relay",
      explanation: `No relay answers at ${url}. If the bridge is on this computer, “${command} setup” starts it. Otherwise check the address in the settings. BrowserBridge keeps trying.`,
    },
    no_answer: {
      headline: "The relay does not respond",
      explanation: `${url} took too long. Check your network or VPN, and the address in the settings. BrowserBridge keeps trying.`,
    },
    lost: {
      headline: "Connection lost",
      explanation: "Reconnecting. You need not do anything.",
    },
    restarting: {
      headline: "The relay is restarting",
      explanation: "Reconnecting in a few seconds. You need not do anything.",
    },
    busy: {
      headline: "The relay is busy",
      explanation: "It cannot take this browser right now. BrowserBridge keeps trying.",
    },
    revoked: {
      headline: "Pairing revoked",
      explanation: `No agent can reach this browser. ${howToPairAgain(overview)}`,
    },
    pairing_refused: {
      headline: "No longer paired",
      explanation: `The relay does not know this browser. Most likely its pairing was revoked. ${howToPairAgain(overview)}`,
    },
    forbidden: {
      headline: "This relay is not allowed",
      explanation: `Your organization does not let this browser connect to ${url}. Choose its own relay in the settings.`,
    },
    token_refused: {
      headline: "Wrong pairing token",
      explanation: `The relay refused this token. Run “${command} token show pairing” where the relay runs, and paste the result in the settings.`,
    },
    refused: {
      headline: "The relay refused this browser",
      explanation: `Check that the relay and this extension are the same version. The relay said: ${detail}`,
    },
    replaced: {
      headline: "Another browser took over",
      explanation:
        "A browser with the same ID connected, most likely a copy of this profile. Close it, or reinstall the extension there, then try again.",
    },
  };
  return byCause[cause];
}
