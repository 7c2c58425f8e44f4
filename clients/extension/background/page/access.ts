// The one place that turns grants into a yes or a refusal.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { isAllowedOnce } from "../consent/allowances.ts";
import { type Level, levelFor } from "../grants.ts";
import { mayUsePrivateWindows } from "../settings.ts";
import { withoutSecrets } from "./addresses.ts";

export type Need = "read" | "act";

/** Who asks, and how long one read or one step may take. */
export interface Caller {
  agent: Agent;
  timeoutMs: number;
}

/** Undefined for anything but a web page. A `blob:` URL has the origin that made it. */
export function originOf(url: string | undefined): string | undefined {
  const origin = url && URL.canParse(url) ? new URL(url).origin : "";
  return /^https?:/.test(origin) ? origin : undefined;
}

export class NotGranted extends BridgeError {
  constructor(
    readonly need: Need,
    readonly origin: string,
    level: Level | undefined,
  ) {
    super("permission_denied", refusalOf(origin, level), { origin });
  }
}

function refusalOf(origin: string, level: Level | undefined): string {
  if (level === "deny") return `${origin} is closed to you. Do not try another way in.`;
  if (level === "read")
    return `You may only read ${origin}. The person can change that in the BrowserBridge popup.`;
  if (level === "confirm")
    return `Each action on ${origin} needs the person's approval, and this one has none.`;
  return `${origin} is not granted. Ask the person to allow this site in the BrowserBridge popup.`;
}

export async function may(agent: Agent, need: Need, origin: string | undefined): Promise<boolean> {
  if (!origin) return false;
  const level = await levelFor(agent, origin);
  if (level === "act" || (need === "read" && (level === "read" || level === "confirm")))
    return true;
  return isAllowedOnce(agent, need, origin);
}

const lastOrigins = new WeakMap<Agent, string>();

export async function demand(agent: Agent, need: Need, origin: string): Promise<void> {
  if (need === "act" || !lastOrigins.has(agent)) lastOrigins.set(agent, origin);
  if (!(await may(agent, need, origin)))
    throw new NotGranted(need, origin, await levelFor(agent, origin));
}

/** The site that a request last acted on or tried to, else the one that it read. */
export function lastOriginOf(agent: Agent): string | undefined {
  return lastOrigins.get(agent);
}

/** Of a page that the agent may not read, it learns the origin at most. */
export async function disclosedUrl(agent: Agent, url: string | undefined): Promise<string> {
  const origin = originOf(url);
  if (!url || !origin) return "";
  if (!(await may(agent, "read", origin))) return origin;
  return withoutSecrets(url);
}

export async function isOpenToAgents({ incognito }: { incognito: boolean }): Promise<boolean> {
  return !incognito || mayUsePrivateWindows();
}
