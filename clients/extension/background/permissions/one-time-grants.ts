// What the person allowed for one request alone. Each request has an agent object of its own,
// so an allowance ends with its request and can never serve another.

import type { Agent } from "../../protocol/generated.ts";
import type { Access } from "./grants.ts";
import { ceilingFor, type Level, levelFor } from "./grants.ts";

interface Allowance {
  need: Access;
  /** The grant that stood when it was given. If the person changes that, they have changed their mind. */
  level: Level | undefined;
}

const allowances = new WeakMap<Agent, Map<string, Allowance>>();

export async function allowOnce(agent: Agent, need: Access, origin: string): Promise<void> {
  const level = await levelFor(agent, origin);
  allowances.set(agent, (allowances.get(agent) ?? new Map()).set(origin, { need, level }));
}

/** The result of the steps may still be read. */
export function endActing(agent: Agent): void {
  for (const allowance of allowances.get(agent)?.values() ?? []) allowance.need = "read";
}

export async function isAllowedOnce(agent: Agent, need: Access, origin: string): Promise<boolean> {
  const allowance = allowances.get(agent)?.get(origin);
  if (!allowance || (need === "act" && allowance.need !== "act")) return false;
  const level = await levelFor(agent, origin);
  // Nobody is asked at these levels, so the person has lowered the site since they answered.
  if (level === "deny" || (level === "read" && need === "act")) return false;
  return allowance.level === level && (await isWithinCeiling(agent, need, origin));
}

export async function isWithinCeiling(
  agent: Agent,
  need: Access,
  origin: string,
): Promise<boolean> {
  const ceiling = await ceilingFor(agent, origin);
  return ceiling !== "deny" && (need === "read" || ceiling !== "read");
}
