// Leaves out of a result what says nothing: empty fields, and a long address that the caller has.

import type { Agent, BridgeRequest } from "../../protocol/generated.ts";
import { isObject } from "../../protocol/json.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import type { Outcome } from "../runs/outcome.ts";
import { conversationKey } from "../state/conversations.ts";

// Elsewhere, an empty value is the answer: no tabs, no rows, a script's empty string.
const OPTIONAL_FIELDS = ["title", "effects", "delta"];
const MAX_REPEATED_URL_LENGTH = 50;

/** The tab and the address in each conversation's last result. */
const lastTold = ownedByConnection(new BoundedMap<string, string>(500));

export function trimResult(outcome: Outcome, request: BridgeRequest, agent: Agent): Outcome {
  // The classic reading has a fixed shape.
  if (!outcome.data || request.type === "get_page_context") return outcome;
  const data = { ...outcome.data };
  for (const name of OPTIONAL_FIELDS) if (isEmpty(data[name])) delete data[name];
  if (typeof data.url === "string") {
    const [key, place] = [conversationKey(agent), `${data.tabId} ${data.url}`];
    const isAsTold =
      lastTold.get(key) === place && !(isObject(data.effects) && data.effects.navigated);
    lastTold.set(key, place);
    // A retry comes from a caller that may have missed the first result.
    const mayOmit = outcome.ok && !data.repeated && data.url.length > MAX_REPEATED_URL_LENGTH;
    if (mayOmit && request.type === "perform_action") {
      const asked = request.steps.findLast(({ action }) => /^(navigate|open_tab)$/.test(action));
      if (asked ? asked.url === data.url : isAsTold) delete data.url;
    }
  }
  return { ...outcome, data };
}

function isEmpty(value: unknown): boolean {
  return value === "" || (isObject(value) && Object.values(value).every((at) => at === undefined));
}
