// What a grant is, and which one applies. Plain logic: storage is in background/grants.ts.

import type { Agent } from "./generated.ts";

export const LEVELS = ["deny", "read", "confirm", "act"] as const;
export type Level = (typeof LEVELS)[number];

export interface Grant {
  /** An agent's id. Absent: every agent. */
  agent?: string;
  /** `https://a.example`, `https://*.example` or `*`, as `parsePattern` spells it. */
  origin: string;
  level: Level;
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

/** What the agent may do there. Undefined: the person has not decided. */
export function decide(grants: Grant[], agent: Agent, origin: string): Level | undefined {
  const site = parsePattern(origin);
  if (!site || site.includes("*")) return "deny";
  if (agent.origins && !agent.origins.some((text) => covers(parsePattern(text), site))) {
    return "deny";
  }
  const level = winningGrant(grants, site, agent.id)?.level;
  return agent.scope === "read" && level && level !== "deny" ? "read" : level;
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

/** The grants with the site closed to every agent, also where a wider grant covers it. */
export function withoutSite(grants: Grant[], site: string): Grant[] {
  const rest = grants.filter(({ origin }) => origin !== site);
  const stillOpen = rest.some(({ origin, level }) => level !== "deny" && covers(origin, site));
  return stillOpen ? [...rest, { origin: site, level: "deny" }] : rest;
}

function covers(pattern: string | undefined, site: string): boolean {
  if (pattern === "*" || pattern === site) return true;
  const [scheme, suffix] = pattern?.split("*") ?? [];
  return !!scheme && !!suffix && site.startsWith(scheme) && site.endsWith(suffix);
}

function specificity(pattern: string): number {
  return pattern.includes("*") ? pattern.length : Number.MAX_SAFE_INTEGER;
}
