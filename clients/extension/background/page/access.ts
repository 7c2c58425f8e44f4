// The one place that turns grants into a yes or a refusal.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { levelFor } from "../grants.ts";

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

export async function may(agent: Agent, need: Need, origin: string | undefined): Promise<boolean> {
  const level = origin && (await levelFor(agent, origin));
  return level === "act" || (need === "read" && (level === "read" || level === "confirm"));
}

export async function demand(agent: Agent, need: Need, origin: string): Promise<void> {
  if (await may(agent, need, origin)) return;
  const message = (await may(agent, "read", origin))
    ? `You may only read ${origin}. Ask the person to allow acting on it in the BrowserBridge popup.`
    : `${origin} is not granted. Ask the person to allow this site in the BrowserBridge popup.`;
  throw new BridgeError("permission_denied", message, { origin });
}

/** Of a page that the agent may not read, it learns the origin at most. */
export async function disclosedUrl(agent: Agent, url: string | undefined): Promise<string> {
  const origin = originOf(url);
  if (!url || !origin) return "";
  if (!(await may(agent, "read", origin))) return origin;
  return url.replace(/^(https?:\/\/)[^/?#]*@/, "$1");
}
