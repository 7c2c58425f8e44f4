// What a grant is, and which one applies. This is pure logic, and the worker stores the grants.

import type { Agent } from "./generated.ts";

export const LEVELS = ["deny", "read", "confirm", "guard", "act"] as const;
export type Level = (typeof LEVELS)[number];

export interface Grant {
  /** An agent's id. Absent: every agent. */
  agent?: string;
  /** `https://a.example`, `https://*.example` or `*`, as `parsePattern` spells it. */
  origin: string;
  level: Level;
  /** What the agent was called when the grant was made. Only for show. */
  agentName?: string;
  /** In milliseconds since 1970. Absent: always. */
  expiresAt?: number;
  /** The lower level that this grant replaced, which returns for good when its time is over. */
  afterwards?: Level;
  /** The bridge that it was made for. Absent: the present one. Under another, the grant waits. */
  bridge?: string;
}

/** Lets an agent run scripts of its own where it may act. `origin` is never a pattern. */
export type ScriptGrant = Omit<Grant, "level" | "afterwards">;

export type Duration = "hour" | "always";

const HOUR_MS = 3_600_000;

export function withDuration<G extends ScriptGrant>(grant: G, duration: Duration, now: number): G {
  return { ...grant, expiresAt: duration === "hour" ? now + HOUR_MS : undefined };
}

/** A grant whose time is over is left out, or gives way to the level that it replaced. */
export function inForce<G extends Partial<Grant>>(grants: G[], now: number): G[] {
  return grants.flatMap((grant) => {
    const { expiresAt, afterwards, ...rest } = grant;
    if (expiresAt === undefined || now < expiresAt) return [grant];
    return afterwards ? [{ ...rest, level: afterwards } as G] : [];
  });
}

export function isBelow(a: Level, b: Level): boolean {
  return LEVELS.indexOf(a) < LEVELS.indexOf(b);
}

export function lowest(a: Level, b: Level): Level {
  return isBelow(a, b) ? a : b;
}

export function sameSubject(a: ScriptGrant, b: ScriptGrant): boolean {
  return a.agent === b.agent && a.origin === b.origin;
}

/** The one spelling of an origin or a pattern, or undefined if the text is neither. */
export function parsePattern(text: string): string | undefined {
  if (text === "*") return text;
  const [, scheme, wildcard = "", host] =
    text.match(/^(https?):\/\/(\*\.)?([^\s/\\?#@*]+)\/?$/i) ?? [];
  if (!host || !URL.canParse(`${scheme}://${host}`)) return undefined;
  const { protocol, hostname, port } = new URL(`${scheme}://${host}`);
  if (hostname.includes("*") || hostname.includes("%")) return undefined;
  // "a.example." is the same server as "a.example", and must not slip past a denial.
  return `${protocol}//${wildcard}${hostname.replace(/\.$/, "")}${port && `:${port}`}`;
}

/** Checks a grant that a person or a file spelled. Throws an error that says what is wrong. */
export function parseGrant(value: unknown): Grant {
  const { agent, origin, level } = (value ?? {}) as Record<string, unknown>;
  const pattern = typeof origin === "string" && parsePattern(origin);
  if (!pattern) {
    const example = "https://example.com, or https://*.example.com for its subdomains";
    throw new Error(`“${origin ?? ""}” is not a site. Write it without a path, like ${example}.`);
  }
  const known = LEVELS.find((name) => name === level);
  if (!known) throw new Error(`The level for ${pattern} must be one of: ${LEVELS.join(", ")}.`);
  if (agent === undefined) return { origin: pattern, level: known };
  if (typeof agent !== "string") throw new Error(`The agent for ${pattern} must be an id.`);
  return { agent, origin: pattern, level: known };
}

/** Throws unless the text is one exact origin. */
export function parseScriptOrigin(text: unknown): string {
  const origin = typeof text === "string" && parsePattern(text);
  if (origin && !origin.includes("*")) return origin;
  throw new Error(`Scripts need one exact site, like https://example.com. “${text}” is not one.`);
}

/** `ask`: the answer may be kept. `confirm`: it holds for one script. */
export type ScriptAccess = "refuse" | "confirm" | "ask" | "run";

/** `level` is what `decide` gives, and `most` the ceiling. */
export function scriptAccess(
  grants: ScriptGrant[],
  agent: Agent,
  origin: string,
  level: Level | undefined,
  most: Level,
): ScriptAccess {
  if (lowest(level ?? most, "confirm") !== "confirm") return "refuse";
  if (level !== "act") return "confirm";
  const site = parsePattern(origin);
  const isGranted = grants.some(
    (grant) => grant.origin === site && (grant.agent ?? agent.id) === agent.id,
  );
  return isGranted ? "run" : "ask";
}

/** What stands above every grant. */
export interface Limits {
  readOnly: boolean;
  /** The enterprise policy's highest level for each site. */
  caps: Grant[];
  /** Grants that wait for the person. They give nothing, but still lower a wider grant. */
  waiting?: Grant[];
}

const NO_LIMITS: Limits = { readOnly: false, caps: [] };

/** What the agent may do there. Undefined: the person has not decided, and could allow it. */
export function decide(
  grants: Grant[],
  agent: Agent,
  origin: string,
  limits = NO_LIMITS,
): Level | undefined {
  const most = ceiling(agent, origin, limits);
  const site = parsePattern(origin);
  if (!site || most === "deny") return "deny";
  const level = grantedLevel(grants, limits.waiting ?? [], site, agent.id);
  return level && lowest(level, most);
}

export function grantedLevel(
  grants: Grant[],
  waiting: Grant[],
  site: string,
  agentId?: string,
): Level | undefined {
  const level = winningGrant(grants, site, agentId)?.level;
  if (!level || waiting.length === 0) return level;
  return lowest(level, winningGrant([...grants, ...waiting], site, agentId)?.level ?? level);
}

/** The most that any grant or approval could give. */
export function ceiling(agent: Agent, origin: string, { readOnly, caps }: Limits): Level {
  const site = parsePattern(origin);
  if (!site || site.includes("*")) return "deny";
  if (agent.origins && !agent.origins.some((text) => covers(parsePattern(text), site))) {
    return "deny";
  }
  const cap = winningGrant(caps, site, agent.id)?.level ?? "act";
  return readOnly || agent.scope === "read" ? lowest(cap, "read") : cap;
}

/** The most specific origin wins, then a named agent over every agent, then the lower level. */
export function winningGrant(grants: Grant[], site: string, agentId?: string): Grant | undefined {
  return grants
    .filter(
      ({ agent, origin }) => (agent === undefined || agent === agentId) && covers(origin, site),
    )
    .sort(
      (a, b) =>
        specificity(b.origin) - specificity(a.origin) ||
        Number(b.agent !== undefined) - Number(a.agent !== undefined) ||
        LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level),
    )[0];
}

function covers(pattern: string | undefined, site: string): boolean {
  if (pattern === "*" || pattern === site) return true;
  const [scheme, suffix] = pattern?.split("*") ?? [];
  return !!scheme && !!suffix && site.startsWith(scheme) && site.endsWith(suffix);
}

function specificity(pattern: string): number {
  return pattern.includes("*") ? pattern.length : Number.MAX_SAFE_INTEGER;
}
