// The kinds of request that the person always allows, each for one agent on one site.

import type { Agent } from "../../../protocol/generated.ts";
import { grantedLevel, isBelow, sameSubject } from "../../../protocol/grant-rules.ts";
import type { AllowedWrite, ShownWrite, WriteKind } from "../../../protocol/writes.ts";
import { Stored } from "../../platform/stored.ts";
import { bridgeId } from "../../state/identity.ts";
import { readPolicy } from "../../state/policy.ts";
import { listGrants } from "../grants.ts";

// The oldest goes first, and is then asked about again.
const MAX_ALLOWED = 500;

const stored = new Stored<AllowedWrite[]>("allowedWrites", []);

/** `site` is the origin of the page that sends it. */
export async function isAlwaysAllowed(
  agent: Agent,
  site: string,
  { kind }: ShownWrite,
): Promise<boolean> {
  if (!kind) return false;
  const wanted = { agent: agent.id, origin: site, kind };
  return (await listAllowedWrites()).some((allowed) => isSame(allowed, wanted));
}

/** Those that were allowed for another bridge count again only if the browser returns to it. */
export async function listAllowedWrites(): Promise<AllowedWrite[]> {
  const [all, bridge] = await Promise.all([stored.read(), bridgeId()]);
  return all.filter((allowed) => allowed.bridge === bridge);
}

export async function allowAlways(agent: Agent, site: string, kinds: WriteKind[]): Promise<void> {
  const subject = {
    agent: agent.id,
    agentName: agent.name,
    origin: site,
    bridge: await bridgeId(),
  };
  const distinct = new Map(kinds.map((kind) => [kind.id, { ...subject, kind }]));
  const added = [...distinct.values()];
  await stored.update((all) => {
    const kept = all.filter((old) => !added.some((allowed) => isSame(allowed, old)));
    return [...kept, ...added].slice(-MAX_ALLOWED);
  });
}

export async function removeAllowedWrite(removed: AllowedWrite): Promise<void> {
  await stored.update((all) => all.filter((allowed) => !isSame(allowed, removed)));
}

/** After a change of grants. Otherwise they would come back when the level is raised again. */
export async function removeWritesOfLoweredSites(): Promise<void> {
  const [all, own, policy] = await Promise.all([stored.read(), listGrants(), readPolicy()]);
  const grants = [...own, ...policy.grants];
  const isLowered = ({ agent, origin }: AllowedWrite) =>
    isBelow(grantedLevel(grants, [], origin, agent) ?? "guard", "guard");
  if (all.some(isLowered)) await stored.update((all) => all.filter((each) => !isLowered(each)));
}

function isSame(a: AllowedWrite, b: AllowedWrite): boolean {
  return a.kind.id === b.kind.id && sameSubject(a, b);
}
