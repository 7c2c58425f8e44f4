// The sites that the person has allowed.

import type { Agent } from "../protocol/generated.ts";
import { decide, type Grant, type Level, withoutSite } from "../protocol/grant-rules.ts";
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
  await replaceGrants([], [grant]);
}

export async function removeGrant(grant: Grant): Promise<void> {
  await grants.update((all) => all.filter((other) => !sameSubject(grant, other)));
}

export async function revokeSite(site: string): Promise<void> {
  await grants.update((all) => withoutSite(all, site));
}

/** Swaps one set of grants for another. An old one that the person has changed since stays. */
export async function replaceGrants(old: Grant[], added: Grant[]): Promise<void> {
  const isOld = (grant: Grant) =>
    old.some((other) => sameSubject(grant, other) && grant.level === other.level);
  const isReplaced = (grant: Grant) => added.some((other) => sameSubject(grant, other));
  await grants.update((all) => [
    ...all.filter((grant) => !isOld(grant) && !isReplaced(grant)),
    ...added,
  ]);
}

function sameSubject(a: Grant, b: Grant): boolean {
  return a.agent === b.agent && a.origin === b.origin;
}
