// The enterprise policy. policy-schema.json tells the browser its shape.

import { type Grant, type Limits, parseGrant } from "./grant-rules.ts";
import { listIn } from "./json.ts";
import { VALIDATORS } from "./settings.ts";

export interface Policy extends Limits {
  grants: Grant[];
  blockPrivateWindows: boolean;
  blockScripts: boolean;
  askAcrossSites: boolean;
  /** The only relay that this browser may connect to. */
  relayUrl?: string;
  /** Why the policy could not be used. */
  problem?: string;
}

/** Any error at all closes every site: the faulty entry may have been the one that forbids. */
export function parsePolicy(managed: Record<string, unknown>): Policy {
  try {
    return {
      grants: listIn(managed, "grants").map(parseGrant),
      caps: listIn(managed, "caps").map(parseGrant),
      readOnly: parseFlag(managed, "readOnly"),
      blockPrivateWindows: parseFlag(managed, "blockPrivateWindows"),
      blockScripts: parseFlag(managed, "blockScripts"),
      askAcrossSites: parseFlag(managed, "askAcrossSites"),
      ...parseRelayUrl(managed),
    };
  } catch (error) {
    return {
      grants: [],
      caps: [{ origin: "*", level: "deny" }],
      readOnly: false,
      blockPrivateWindows: true,
      blockScripts: true,
      askAcrossSites: true,
      problem: (error as Error).message,
    };
  }
}

export function allowsRelay({ relayUrl }: Policy, url: string): boolean {
  return (
    relayUrl === undefined || (URL.canParse(url) && new URL(url).href === new URL(relayUrl).href)
  );
}

function parseRelayUrl({ relayUrl }: Record<string, unknown>): Pick<Policy, "relayUrl"> {
  if (relayUrl === undefined) return {};
  if (typeof relayUrl === "string" && !VALIDATORS.url(relayUrl)) return { relayUrl };
  throw new Error('"relayUrl" must be a ws:// or wss:// address.');
}

function parseFlag(managed: Record<string, unknown>, field: string): boolean {
  const flag = managed[field] ?? false;
  if (typeof flag !== "boolean") throw new Error(`"${field}" must be true or false.`);
  return flag;
}
