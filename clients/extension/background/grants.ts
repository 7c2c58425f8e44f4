// The sites that the person has allowed, under the policy and the read-only switch.

import type { Agent } from "../protocol/generated.ts";
import {
  ceiling,
  decide,
  type Grant,
  inForce,
  type Level,
  type Limits,
  sameSubject,
  withSiteBlocked,
} from "../protocol/grant-rules.ts";
import { readPolicy } from "./policy.ts";
import { readSettings } from "./settings.ts";
import { Stored } from "./stored.ts";

export type { Level };

const grants = new Stored<Grant[]>("grants", []);

/** Undefined: the person has not decided. Cheap enough to ask at every step and frame. */
export async function levelFor(agent: Agent, origin: string): Promise<Level | undefined> {
  const [own, policy, limits] = await Promise.all([listGrants(), readPolicy(), readLimits()]);
  return decide([...own, ...policy.grants], agent, origin, limits);
}

/** The most that any grant or prompt could give. */
export async function ceilingFor(agent: Agent, origin: string): Promise<Level> {
  return ceiling(agent, origin, await readLimits());
}

/** The person's own, without those that have run out. */
export async function listGrants(): Promise<Grant[]> {
  return inForce(await grants.read(), Date.now());
}

export async function setGrant(grant: Grant): Promise<void> {
  await replaceGrants([], [grant]);
}

export async function removeGrant(grant: Grant): Promise<void> {
  await changeGrants((all) => all.filter((other) => !sameSubject(grant, other)));
}

export async function blockSite(site: string): Promise<void> {
  const policy = await readPolicy();
  await changeGrants((all) => withSiteBlocked(all, site, policy.grants));
}

/** Swaps one set of grants for another. An old one that the person has changed since stays. */
export async function replaceGrants(old: Grant[], added: Grant[]): Promise<void> {
  const isOld = (grant: Grant) =>
    old.some((other) => sameSubject(grant, other) && grant.level === other.level);
  const isReplaced = (grant: Grant) => added.some((other) => sameSubject(grant, other));
  await changeGrants((all) => [
    ...all.filter((grant) => !isOld(grant) && !isReplaced(grant)),
    ...added,
  ]);
}

async function changeGrants(change: (all: Grant[]) => Grant[]): Promise<void> {
  await grants.update((all) => change(inForce(all, Date.now())));
}

async function readLimits(): Promise<Limits> {
  const [settings, policy] = await Promise.all([readSettings(), readPolicy()]);
  return { readOnly: settings.readOnly || policy.readOnly, caps: policy.caps };
}
