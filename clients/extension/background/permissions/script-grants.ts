// Where the person lets an agent run scripts of its own. No grant of a site implies that.

import type { Agent } from "../../protocol/generated.ts";
import { type ScriptAccess, type ScriptGrant, scriptAccess } from "../../protocol/grant-rules.ts";
import { readPolicy } from "../state/policy.ts";
import { GrantStore } from "./grant-store.ts";
import { ceilingFor, levelFor } from "./grants.ts";

export const scriptGrants = new GrantStore<ScriptGrant>("scriptGrants");

export async function scriptAccessFor(agent: Agent, origin: string): Promise<ScriptAccess> {
  const [policy, { active }, level, ceiling] = await Promise.all([
    readPolicy(),
    scriptGrants.list(),
    levelFor(agent, origin),
    ceilingFor(agent, origin),
  ]);
  return policy.blockScripts ? "refuse" : scriptAccess(active, agent, origin, level, ceiling);
}

export async function revokeScriptsOn(site: string): Promise<void> {
  await scriptGrants.update((all) => all.filter(({ origin }) => origin !== site));
}
