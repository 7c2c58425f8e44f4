// What the person allowed for one request alone.

import type { Agent } from "../../protocol/generated.ts";
import { type Access, requestStateOf } from "../state/request-state.ts";
import { ceilingFor, levelFor } from "./grants.ts";

export async function allowOnce(agent: Agent, need: Access, origin: string): Promise<void> {
  const level = await levelFor(agent, origin);
  requestStateOf(agent).oneTimeGrants.set(origin, { need, level });
}

/** The result of the steps may still be read. */
export function downgradeOneTimeGrants(agent: Agent): void {
  for (const grant of requestStateOf(agent).oneTimeGrants.values()) grant.need = "read";
}

export async function isAllowedOnce(agent: Agent, need: Access, origin: string): Promise<boolean> {
  const grant = requestStateOf(agent).oneTimeGrants.get(origin);
  if (!grant || (need === "act" && grant.need !== "act")) return false;
  const level = await levelFor(agent, origin);
  // Nobody is asked at these levels, so the person has lowered the site since they answered.
  if (level === "deny" || (level === "read" && need === "act")) return false;
  return grant.level === level && (await isWithinCeiling(agent, need, origin));
}

export async function isWithinCeiling(
  agent: Agent,
  need: Access,
  origin: string,
): Promise<boolean> {
  const ceiling = await ceilingFor(agent, origin);
  return ceiling !== "deny" && (need === "read" || ceiling !== "read");
}
