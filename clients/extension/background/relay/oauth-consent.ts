// The person lets an OAuth client in, with the code that the bridge's consent page shows.

import type { ConsentDecision, ConsentLookup, ConsentRequest } from "../../protocol/generated.ts";
import { pairedSession } from "./connection.ts";

const MAX_CODE_LENGTH = 40;

export async function lookUpConsent(typed: string): Promise<ConsentRequest> {
  const lookup: ConsentLookup = { type: "consent_lookup", code: parseCode(typed) };
  const { clientName, redirectHost, scope } = await pairedSession().request(lookup);
  if (typeof clientName !== "string" || typeof redirectHost !== "string") {
    throw new Error("The MCP server’s reply makes no sense. Update it and this extension.");
  }
  return { clientName, redirectHost, scope: scope === "act" ? "act" : "read" };
}

export async function decideConsent(typed: string, decision: ConsentDecision["decision"]) {
  const notice: ConsentDecision = { type: "consent_decision", code: parseCode(typed), decision };
  await pairedSession().request(notice);
}

function parseCode(typed: string): string {
  const code = typed.trim();
  if (code && code.length <= MAX_CODE_LENGTH) return code;
  throw new Error("Type the short code that the BrowserBridge page shows.");
}
