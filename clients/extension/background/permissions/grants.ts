// The sites that the person has allowed, under the policy and the read-only switch, and those where
// an agent may run scripts of its own. No grant of a site implies a grant for scripts.

import type { WaitingGrants } from "../../protocol/commands.ts";
import type { Agent } from "../../protocol/generated.ts";
import { limitsIn, withGrant, withoutGrant, withSiteLevel } from "../../protocol/grant-changes.ts";
import {
  ceiling,
  decide,
  type Grant,
  type Level,
  type Limits,
  type ScriptAccess,
  type ScriptGrant,
  sameSubject,
  scriptAccess,
} from "../../protocol/grant-rules.ts";
import { platform } from "../platform/index.ts";
import { bridgeId } from "../state/identity.ts";
import { readPolicy } from "../state/policy.ts";
import { requestStateOf } from "../state/request-state.ts";
import { readSettings } from "../state/settings.ts";
import { blockUnder, GrantStore, splitPending } from "./grant-store.ts";

export const siteGrants = new GrantStore<Grant>("grants");
export const scriptGrants = new GrantStore<ScriptGrant>("scriptGrants");

/** Undefined: the person has not decided. Cheap enough to ask at every step and frame. */
export async function levelFor(agent: Agent, origin: string): Promise<Level | undefined> {
  const level = await grantedLevelFor(agent, origin);
  const cannotHold = !platform.startWriteHolder || requestStateOf(agent).cannotHold;
  return level === "guard" && cannotHold ? "confirm" : level;
}

export async function isGuarded(agent: Agent, origin: string): Promise<boolean> {
  return (await grantedLevelFor(agent, origin)) === "guard";
}

/** Whether any site may be at `guard` for the agent. */
export async function usesGuard({ id }: Agent): Promise<boolean> {
  const [all, { grants, caps }] = await Promise.all([siteGrants.read(), readPolicy()]);
  return [...all, ...grants, ...caps].some((at) => at.level === "guard" && (at.agent ?? id) === id);
}

async function grantedLevelFor(agent: Agent, origin: string): Promise<Level | undefined> {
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
  return confirmed !== (await grantedLevelFor(agent, origin));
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

export async function scriptAccessFor(agent: Agent, origin: string): Promise<ScriptAccess> {
  const [policy, { active }, level, highest] = await Promise.all([
    readPolicy(),
    scriptGrants.list(),
    levelFor(agent, origin),
    ceilingFor(agent, origin),
  ]);
  return policy.blockScripts ? "refuse" : scriptAccess(active, agent, origin, level, highest);
}

export async function revokeScriptsOn(site: string): Promise<void> {
  await scriptGrants.update((all) => all.filter(({ origin }) => origin !== site));
}

/**
 * Call before the set-up changes. Nothing is left to do after the change, so a crash cannot pass
 * the grants on, and they are back in force if a pairing fails or is cancelled.
 */
export async function bindGrantsToBridge(): Promise<void> {
  const bridge = await bridgeId();
  if (bridge) await Promise.all([siteGrants.bindTo(bridge), scriptGrants.bindTo(bridge)]);
}

export async function listPendingGrants(): Promise<WaitingGrants> {
  const [sites, scripts] = await Promise.all([siteGrants.list(), scriptGrants.list()]);
  return { grants: sites.pending, scriptGrants: scripts.pending };
}

/** Confirms or discards the pending grants that the person was shown. */
export async function resolvePendingGrants(shown: WaitingGrants, isConfirmed: boolean) {
  await scriptGrants.resolvePending(shown.scriptGrants, isConfirmed);
  const policy = await readPolicy();
  await siteGrants.resolvePending(shown.grants, isConfirmed, (discarded, active) => {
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
