// The sites that the person has allowed.

import type { Agent } from "../protocol/generated.ts";
import { decide, type Grant, type Level } from "../protocol/grant-rules.ts";
import { Stored } from "./stored.ts";

export type { Level };

const grants = new Stored<Grant[]>("grants", []);

/** Undefined: the person has not decided. Cheap enough to ask at every step and frame. */
export async function levelFor(agent: Agent, origin: string): Promise<Level | undefined> {
  return decide(await grants.read(), agent, origin);
}

export function listGrants(): Promise<Grant[]> {
  return grants.read();
}

export async function setGrant(grant: Grant): Promise<void> {
  await grants.update((all) => [...others(all, grant), grant]);
}

export async function removeGrant(grant: Grant): Promise<void> {
  await grants.update((all) => others(all, grant));
}

function others(all: Grant[], { agent, origin }: Grant): Grant[] {
  return all.filter((grant) => grant.agent !== agent || grant.origin !== origin);
}
