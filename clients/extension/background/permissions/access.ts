// permissions/ decides what an agent may do on each site. It stores the person's grants, and asks
// the person when no grant applies. This file is the one place that turns grants into a yes or a
// refusal.

import { isConsentPage } from "../../protocol/consent-page.ts";
import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { isBelow, type Level } from "../../protocol/grant-rules.ts";
import { maskUrl } from "../privacy/urls.ts";
import { type Access, requestStateOf } from "../state/request-state.ts";
import { mayUsePrivateWindows } from "../state/settings.ts";
import { hasPendingGrant, isGuarded, levelFor } from "./grants.ts";
import { isAllowedOnce } from "./one-time-grants.ts";

/** Who asks, and how long one read or one step may take. */
export interface Caller {
  agent: Agent;
  timeoutMs: number;
  /** Set once a tab turns out to show a file, which has longer deadlines of its own. */
  isOpeningFile?: boolean;
  /** Set once such a read has become a run, which can be aborted. */
  signal?: AbortSignal;
}

/** Undefined for the consent page, and for anything but a web page. A `blob:` URL has the origin that made it. */
export function originOf(url: string | undefined): string | undefined {
  const origin = url && URL.canParse(url) ? new URL(url).origin : "";
  return /^https?:/.test(origin) && !isConsentPage(url) ? origin : undefined;
}

export class NotGrantedError extends BridgeError {
  constructor(
    readonly need: Access,
    readonly origin: string,
    level: Level | undefined,
    readonly tabId?: number,
  ) {
    super("permission_denied", refusalMessage(origin, level), { origin });
  }
}

function refusalMessage(origin: string, level: Level | undefined): string {
  if (level === "deny") return `${origin} is closed to you. Do not try another way in.`;
  if (level === "read") return `You may only read ${origin}. If you need more, tell the person.`;
  if (level === "confirm")
    return `Each action on ${origin} needs the person's approval, and this one has none.`;
  return `${origin} is not granted. Ask the person to allow this site in the BrowserBridge popup.`;
}

export async function may(
  agent: Agent,
  need: Access,
  origin: string | undefined,
): Promise<boolean> {
  if (!origin) return false;
  const level = await levelFor(agent, origin);
  if (level && !isBelow(level, need === "read" ? "read" : "guard")) return true;
  return isAllowedOnce(agent, need, origin);
}

/** For the activity log. */
export function recordOriginUse(agent: Agent, need: Access, origin: string): void {
  requestStateOf(agent).originsUsed[need].add(origin);
}

/** With `tabId`, a question about the site is void once that tab navigates. */
export async function assertGranted(
  agent: Agent,
  need: Access,
  origin: string,
  tabId?: number,
): Promise<void> {
  recordOriginUse(agent, need, origin);
  if (await may(agent, need, origin)) return;
  const refusal = new NotGrantedError(need, origin, await levelFor(agent, origin), tabId);
  const { cannotHold } = requestStateOf(agent);
  if (cannotHold && (await isGuarded(agent, origin))) {
    refusal.message = `On ${origin}, ${cannotHold}. So each action needs the person's approval, and this one has none.`;
  } else if (await hasPendingGrant(agent, origin)) {
    refusal.message = `The grant for ${origin} was made for another bridge, and waits. Ask the person to confirm the list of sites in the BrowserBridge popup.`;
  }
  throw refusal;
}

/** Of a page that the agent may not read, it learns the origin at most. */
export async function disclosedUrl(agent: Agent, url: string | undefined): Promise<string> {
  const origin = originOf(url);
  if (!url || !origin) return "";
  if (!(await may(agent, "read", origin))) return origin;
  return maskUrl(url);
}

export async function isOpenToAgents({ incognito }: { incognito: boolean }): Promise<boolean> {
  return !incognito || mayUsePrivateWindows();
}
