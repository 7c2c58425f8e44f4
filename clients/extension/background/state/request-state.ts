// What lasts for one request alone. Each request has an agent object of its own, so the state is
// freed with its request and can never serve another.

import type { Agent } from "../../protocol/generated.ts";
import type { Level } from "../../protocol/grant-rules.ts";
import type { RefusedCrossing } from "../../protocol/receipt.ts";

export type Access = "read" | "act";

interface OneTimeGrant {
  need: Access;
  /** The site's level when it was given. If the person changes that, they have changed their mind. */
  level: Level | undefined;
}

/** A document that a result is made from. */
export interface Source {
  origin: string;
  /** All that it holds, of which the result may show only a part. */
  text(): string;
}

class RequestState {
  /** The tab that the request was last about. */
  tabId?: number;
  /** Why the present step's writes cannot be held. `guard` then counts as `confirm`. */
  cannotHold?: string;
  /** By origin. */
  readonly oneTimeGrants = new Map<string, OneTimeGrant>();
  /** To tell which site a text of the result came from. */
  sources = new Map<unknown, Source>();
  /** The text that the result's picture shows. */
  pictured?: () => string;
  /** For the activity log. */
  readonly originsUsed: Record<Access, Set<string>> = { read: new Set(), act: new Set() };
  /** For the log: the crossings for which the request ended. */
  refusedCrossings?: RefusedCrossing[];
  /** It has been in a private window. */
  isPrivate = false;
  /** Of the last step that has a line of its own in the log. */
  loggedOutcome?: string;
}

const states = new WeakMap<Agent, RequestState>();

export function requestStateOf(agent: Agent): RequestState {
  const state = states.get(agent) ?? new RequestState();
  states.set(agent, state);
  return state;
}
