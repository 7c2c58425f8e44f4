// The sites that the person has allowed, under the policy and the read-only switch.

import type { Agent } from "../../protocol/generated.ts";
import { limitsIn, withGrant, withoutGrant, withSiteLevel } from "../../protocol/grant-changes.ts";
import {
  ceiling,
  decide,
  type Grant,
  inForce,
  type Level,
  type Limits,
  sameSubject,
} from "../../protocol/grant-rules.ts";
import { Stored } from "../platform/stored.ts";
import { forOtherBridge } from "../state/bridge-id.ts";
import { readPolicy } from "../state/policy.ts";
import { readSettings } from "../state/settings.ts";

export type { Level };

const grants = new Stored<Grant[]>("grants", []);

/** Undefined: the person has not decided. Cheap enough to ask at every step and frame. */
export async function levelFor(agent: Agent, origin: string): Promise<Level | undefined> {
  const [{ active, waiting }, policy, limits] = await Promise.all([
    grants.read().then(splitWaiting),
    readPolicy(),
    readLimits(),
  ]);
  return decide([...active, ...policy.grants], agent, origin, { ...limits, waiting });
}

/** Whether the agent would have more there, once the person confirmed the grants that wait. */
export async function waitsForConfirmation(agent: Agent, origin: string): Promise<boolean> {
  const [all, policy, limits] = await Promise.all([grants.read(), readPolicy(), readLimits()]);
  const confirmed = decide([...inForce(all, Date.now()), ...policy.grants], agent, origin, limits);
  return confirmed !== (await levelFor(agent, origin));
}

/** The most that any grant or prompt could give. */
export async function ceilingFor(agent: Agent, origin: string): Promise<Level> {
  return ceiling(agent, origin, await readLimits());
}

/** The person's own, without those that have run out or that wait. */
export async function listGrants(): Promise<Grant[]> {
  return (await splitWaiting(await grants.read())).active;
}

export async function listWaitingGrants(): Promise<Grant[]> {
  return (await splitWaiting(await grants.read())).waiting;
}

export async function setGrant(grant: Grant): Promise<void> {
  await changeGrants(async (all) =>
    withGrant(await withoutWaiting(all, (other) => sameSubject(grant, other)), grant),
  );
}

export async function removeGrant(grant: Grant): Promise<void> {
  await changeGrants(async (all) => {
    const isWaiting = (await splitWaiting(all)).waiting.some((other) => sameSubject(grant, other));
    // What the person saw of a waiting grant is the block under it.
    return isWaiting ? all.filter((other) => !sameSubject(grant, other)) : withoutGrant(all, grant);
  });
}

/** For every agent. */
export async function setSiteLevel(site: string, level: Level): Promise<void> {
  const policy = await readPolicy();
  await changeGrants(async (all) => {
    const rest = await withoutWaiting(all, ({ origin, agent }) => origin === site && !agent);
    return withSiteLevel(rest, site, level, policy.grants);
  });
}

export async function bindGrants(bridge: string): Promise<void> {
  await changeGrants((all) => all.map((grant) => ({ ...grant, bridge: grant.bridge ?? bridge })));
}

export async function settleWaitingGrants(shown: Grant[], isConfirmed: boolean): Promise<void> {
  const policy = await readPolicy();
  await changeGrants(async (all) => {
    const { active, waiting } = await splitWaiting(all);
    return all.flatMap((grant) => {
      if (!waiting.includes(grant) || !shown.some((one) => sameSubject(grant, one))) return [grant];
      if (isConfirmed) return [{ ...grant, bridge: undefined }];
      const blocks = blockUnder(grant);
      return blocks.length > 0 ? blocks : limitsIn(grant, [...active, ...policy.grants]);
    });
  });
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

async function changeGrants(change: (all: Grant[]) => Grant[] | Promise<Grant[]>): Promise<void> {
  await grants.update((all) => change(inForce(all, Date.now())));
}

/** A block never waits. */
async function splitWaiting(stored: Grant[]): Promise<{ active: Grant[]; waiting: Grant[] }> {
  const all = inForce(stored, Date.now());
  const isForOther = await forOtherBridge(all);
  const waits = (grant: Grant) => grant.level !== "deny" && isForOther(grant);
  return {
    active: all.flatMap((grant) => (waits(grant) ? blockUnder(grant) : [grant])),
    waiting: all.filter(waits),
  };
}

/** The block that a timed grant lifts. It holds while that grant waits. */
function blockUnder(grant: Grant): Grant[] {
  const { expiresAt, afterwards } = grant;
  return expiresAt && afterwards === "deny" ? inForce([grant], expiresAt) : [];
}

/** A new choice must not inherit from a grant that the person has not confirmed. */
async function withoutWaiting(all: Grant[], isMeant: (grant: Grant) => boolean): Promise<Grant[]> {
  const { waiting } = await splitWaiting(all);
  return all.flatMap((grant) =>
    waiting.includes(grant) && isMeant(grant) ? blockUnder(grant) : [grant],
  );
}

async function readLimits(): Promise<Limits> {
  const [settings, policy] = await Promise.all([readSettings(), readPolicy()]);
  return { readOnly: settings.readOnly || policy.readOnly, caps: policy.caps };
}
