// The sites that the person has allowed, under the policy and the read-only switch.

import type { Agent } from "../../protocol/generated.ts";
import { limitsIn, withGrant, withoutGrant, withSiteLevel } from "../../protocol/grant-changes.ts";
import {
  ceiling,
  decide,
  type Grant,
  type Level,
  type Limits,
  sameSubject,
} from "../../protocol/grant-rules.ts";
import { readPolicy } from "../state/policy.ts";
import { readSettings } from "../state/settings.ts";
import { blockUnder, GrantStore, splitPending } from "./grant-store.ts";

export type { Level };

export const siteGrants = new GrantStore<Grant>("grants");

/** Undefined: the person has not decided. Cheap enough to ask at every step and frame. */
export async function levelFor(agent: Agent, origin: string): Promise<Level | undefined> {
  const [{ active, pending }, policy, limits] = await Promise.all([
    siteGrants.list(),
    readPolicy(),
    readLimits(),
  ]);
  return decide([...active, ...policy.grants], agent, origin, { ...limits, waiting: pending });
}

/** Whether the agent would have more there, once the person confirmed the pending grants. */
export async function hasPendingGrant(agent: Agent, origin: string): Promise<boolean> {
  const [all, policy, limits] = await Promise.all([siteGrants.read(), readPolicy(), readLimits()]);
  const confirmed = decide([...all, ...policy.grants], agent, origin, limits);
  return confirmed !== (await levelFor(agent, origin));
}

/** The most that any grant or prompt could give. */
export async function ceilingFor(agent: Agent, origin: string): Promise<Level> {
  return ceiling(agent, origin, await readLimits());
}

/** The person's own, without those that have expired or are pending. */
export async function listGrants(): Promise<Grant[]> {
  return (await siteGrants.list()).active;
}

export async function setGrant(grant: Grant): Promise<void> {
  await siteGrants.update(async (all) =>
    withGrant(await withoutPending(all, (other) => sameSubject(grant, other)), grant),
  );
}

export async function removeGrant(grant: Grant): Promise<void> {
  await siteGrants.update(async (all) => {
    const isPending = (await splitPending(all)).pending.some((other) => sameSubject(grant, other));
    // What the person saw of a pending grant is the block under it.
    return isPending ? all.filter((other) => !sameSubject(grant, other)) : withoutGrant(all, grant);
  });
}

/** For every agent. */
export async function setSiteLevel(site: string, level: Level): Promise<void> {
  const policy = await readPolicy();
  await siteGrants.update(async (all) => {
    const rest = await withoutPending(all, ({ origin, agent }) => origin === site && !agent);
    return withSiteLevel(rest, site, level, policy.grants);
  });
}

export async function resolvePendingSites(shown: Grant[], isConfirmed: boolean): Promise<void> {
  const policy = await readPolicy();
  await siteGrants.resolvePending(shown, isConfirmed, (discarded, active) => {
    const blocks = blockUnder(discarded);
    return blocks.length > 0 ? blocks : limitsIn(discarded, [...active, ...policy.grants]);
  });
}

/** A new choice must not inherit from a grant that the person has not confirmed. */
async function withoutPending(all: Grant[], matches: (grant: Grant) => boolean): Promise<Grant[]> {
  const { pending } = await splitPending(all);
  return all.flatMap((grant) =>
    pending.includes(grant) && matches(grant) ? blockUnder(grant) : [grant],
  );
}

async function readLimits(): Promise<Limits> {
  const [settings, policy] = await Promise.all([readSettings(), readPolicy()]);
  return { readOnly: settings.readOnly || policy.readOnly, caps: policy.caps };
}
