// The words for each state, shared by the popup and the set-up page.

import type { Failure, Overview } from "../protocol/commands.ts";
import type { Level } from "../protocol/grant-rules.ts";

interface Wording {
  headline: string;
  explanation: string;
}

export const LEVEL_NAMES: Record<Level, string> = {
  deny: "Blocked",
  read: "Read only",
  confirm: "Read, and act if you approve",
  act: "Read and act",
};

export function describeStatus({ status, relay, grants }: Overview): Wording {
  switch (status.state) {
    case "disconnected":
      return relay.token
        ? { headline: "Stopped", explanation: "No agent can reach this browser." }
        : {
            headline: "Not set up yet",
            explanation: "No agent can reach this browser until you set it up and start it.",
          };
    case "connecting":
      return { headline: "Connecting…", explanation: `Calling the relay at ${relay.url}.` };
    case "connected":
      return {
        headline: "Connected",
        explanation: grants.some(({ level }) => level !== "deny")
          ? "Agents can use the sites that you allowed, and no others."
          : "Agents cannot see any page yet. Allow a site to let them in.",
      };
    case "failed":
      return describeFailure(status.failure, relay.url);
  }
}

function describeFailure({ cause, detail }: Failure, url: string): Wording {
  switch (cause) {
    case "unreachable":
      return {
        headline: "Cannot reach the relay",
        explanation: `No relay answers at ${url}. Check that “browserbridge up” is running, and that the address in the settings is right. BrowserBridge keeps trying.`,
      };
    case "no_answer":
      return {
        headline: "The relay does not respond",
        explanation: `${url} took too long. Check your network or VPN, and the address in the settings. BrowserBridge keeps trying.`,
      };
    case "lost":
      return {
        headline: "Connection lost",
        explanation: "Reconnecting. You need not do anything.",
      };
    case "token_refused":
      return {
        headline: "Wrong pairing token",
        explanation:
          "The relay refused this token. Run “browserbridge token show pairing” where the relay runs, and paste the result in the settings.",
      };
    case "refused":
      return {
        headline: "The relay refused this browser",
        explanation: `Check that the relay and this extension are the same version. The relay said: ${detail}`,
      };
    case "replaced":
      return {
        headline: "Another browser took over",
        explanation:
          "A browser with the same ID connected, most likely a copy of this profile. Close it, or reinstall the extension there, then try again.",
      };
  }
}
