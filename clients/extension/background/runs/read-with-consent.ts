// When a request would read a site that has no grant, this asks the person and then runs it.

import type { BridgeRequest } from "../../protocol/generated.ts";
import { askAboutPage, canAskAbout } from "../engine/consent/ask-user.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import type { Caller, NotGrantedError } from "../permissions/access.ts";
import { allowOnce } from "../permissions/one-time-grants.ts";
import type { Outcome } from "./outcome.ts";
import { runToOutcome } from "./runs.ts";

// One call of `read_current_page` or `GET /files` is several requests, and "once" means the call.
const FOLLOW_UPS: Partial<Record<BridgeRequest["type"], BridgeRequest["type"]>> = {
  get_page_context: "get_page_content",
  get_file_part: "get_file_part",
};
const FOLLOW_UP_MS = 10_000;

const followUps = ownedByConnection(new BoundedMap<string, { origin: string; until: number }>(100));

export async function readWithConsent(
  request: BridgeRequest,
  caller: Caller,
  read: () => Promise<Outcome>,
): Promise<Outcome> {
  const { agent } = caller;
  const earlier = followUps.get(`${request.type} ${agent.id}`);
  if (earlier && Date.now() < earlier.until) await allowOnce(agent, "read", earlier.origin);
  try {
    return await read();
  } catch (error) {
    if (!(await canAskAbout(agent, error))) throw error;
    const { origin, tabId } = error as NotGrantedError;
    return runToOutcome(request, caller, async (batch) => {
      await askAboutPage(batch, { kind: "access", agent, origin, need: "read", steps: [] }, tabId);
      await allowOnce(agent, "read", origin);
      const followUp = FOLLOW_UPS[request.type];
      if (followUp)
        followUps.set(`${followUp} ${agent.id}`, { origin, until: Date.now() + FOLLOW_UP_MS });
      return read();
    });
  }
}
