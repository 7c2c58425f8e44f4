// Where the person lets an agent run scripts of its own. No grant of a site implies that.

import type { Agent } from "../../protocol/generated.ts";
import {
  inForce,
  type ScriptAccess,
  type ScriptGrant,
  sameSubject,
  scriptAccess,
} from "../../protocol/grant-rules.ts";
import { Stored } from "../platform/stored.ts";
import { forOtherBridge } from "../state/bridge-id.ts";
import { readPolicy } from "../state/policy.ts";
import { ceilingFor, levelFor } from "./grants.ts";

const grants = new Stored<ScriptGrant[]>("scriptGrants", []);

export async function scriptAccessFor(agent: Agent, origin: string): Promise<ScriptAccess> {
  const [policy, granted, level, most] = await Promise.all([
    readPolicy(),
    listScriptGrants(),
    levelFor(agent, origin),
    ceilingFor(agent, origin),
  ]);
  return policy.blockScripts ? "refuse" : scriptAccess(granted, agent, origin, level, most);
}

export async function listScriptGrants(): Promise<ScriptGrant[]> {
  const all = inForce(await grants.read(), Date.now());
  const waits = await forOtherBridge(all);
  return all.filter((grant) => !waits(grant));
}

export async function listWaitingScriptGrants(): Promise<ScriptGrant[]> {
  const all = inForce(await grants.read(), Date.now());
  return all.filter(await forOtherBridge(all));
}

export async function bindScriptGrants(bridge: string): Promise<void> {
  await grants.update((all) => all.map((grant) => ({ ...grant, bridge: grant.bridge ?? bridge })));
}

export async function settleWaitingScriptGrants(
  shown: ScriptGrant[],
  isConfirmed: boolean,
): Promise<void> {
  await grants.update(async (all) => {
    const waits = await forOtherBridge(all);
    return all.flatMap((grant) => {
      if (!waits(grant) || !shown.some((one) => sameSubject(grant, one))) return [grant];
      return isConfirmed ? [{ ...grant, bridge: undefined }] : [];
    });
  });
}

export async function replaceScriptGrants(old: ScriptGrant[], added: ScriptGrant[]): Promise<void> {
  const stays = (grant: ScriptGrant) =>
    ![...old, ...added].some((other) => sameSubject(grant, other));
  await grants.update((all) => [...inForce(all, Date.now()).filter(stays), ...added]);
}

export async function revokeScriptsOn(site: string): Promise<void> {
  await grants.update((all) => all.filter(({ origin }) => origin !== site));
}
