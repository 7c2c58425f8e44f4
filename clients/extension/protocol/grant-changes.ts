// What the person's choices do to the list of grants. Plain logic, as in grant-rules.ts.

import {
  type Grant,
  inForce,
  isBelow,
  type Level,
  lowest,
  sameSubject,
  winningGrant,
} from "./grant-rules.ts";

/** Puts the grant in place of the one for the same agent and pattern, which it may remember. */
export function withGrant(grants: Grant[], { afterwards, bridge, ...grant }: Grant): Grant[] {
  const earlier = grants.find((other) => sameSubject(grant, other));
  const below = earlier && levelToReturnTo(earlier, grant);
  const isKept = below && (isBelow(below, grant.level) || (grant.expiresAt && below === "deny"));
  return [
    ...grants.filter((other) => other !== earlier),
    isKept ? { ...grant, afterwards: below } : grant,
  ];
}

/** The popup sets the level first and the hour next, so a lasting grant has to remember too. */
function levelToReturnTo(earlier: Grant, grant: Grant): Level | undefined {
  if (earlier.expiresAt || earlier.level === grant.level) return earlier.afterwards;
  if (grant.expiresAt && isBelow(earlier.level, grant.level)) return earlier.level;
  return lowest(earlier.level, earlier.afterwards ?? earlier.level);
}

/** A grant that is removed before its hour is over ends as it would have then. */
export function withoutGrant(grants: Grant[], removed: Grant): Grant[] {
  return grants.flatMap((grant) => {
    if (!sameSubject(grant, removed)) return [grant];
    return grant.expiresAt ? inForce([grant], grant.expiresAt) : [];
  });
}

/** Afterwards no agent has more than `level` on the site. One that was given less keeps that. */
export function withSiteLevel(
  grants: Grant[],
  site: string,
  level: Level,
  fromPolicy: Grant[],
): Grant[] {
  const all = [...grants, ...fromPolicy];
  const exceptions = namedAgents(all).flatMap((agent): Grant[] => {
    const own = grants.find((grant) => sameSubject(grant, { agent, origin: site }));
    const winner = winningGrant(all, site, agent);
    // A grant for this very site would win over the agent's own for a wider pattern.
    if (winner?.agent && (isBelow(winner.level, level) || winner.level === "deny")) {
      return winner.origin === site && winner !== own ? [] : [{ ...winner, origin: site }];
    }
    if (own?.expiresAt && own.afterwards === "deny") return [{ ...own, level }];
    // The policy's grant for this agent would win over the person's for all.
    const given = fromPolicy.filter((grant) => sameSubject(grant, { agent, origin: site }));
    return given.some((grant) => isBelow(level, grant.level))
      ? [{ agent, origin: site, level }]
      : [];
  });
  const kept = grants.filter(({ agent, origin }) => agent === undefined || origin !== site);
  const earlier = kept.find(({ origin }) => origin === site);
  const { expiresAt } = earlier ?? {};
  const timed = withGrant([...kept, ...exceptions], { origin: site, level, expiresAt });
  // An hour that is running goes on, unless its end would undo a lowering.
  const isLowering = level === "deny" || (earlier && isBelow(level, earlier.level));
  const next = expiresAt && highestLevel([...inForce(timed, expiresAt), ...fromPolicy], site);
  const wouldRise = level === "deny" || (next && isBelow(level, next));
  return isLowering && wouldRise ? withGrant(timed, { origin: site, level }) : timed;
}

/** The most that any agent has on the site. */
export function highestLevel(grants: Grant[], site: string): Level | undefined {
  return [undefined, ...namedAgents(grants)]
    .flatMap((agent) => winningGrant(grants, site, agent)?.level ?? [])
    .sort((a, b) => Number(isBelow(a, b)) - Number(isBelow(b, a)))[0];
}

/** What must stay of a discarded grant, so that no agent gets more by one of the `others`. */
export function limitsIn({ bridge, ...discarded }: Grant, others: Grant[]): Grant[] {
  const lowers = (agent?: string) => {
    const wider = winningGrant(others, discarded.origin, agent);
    const wins = winningGrant([...others, discarded], discarded.origin, agent) === discarded;
    return wins && wider && isBelow(discarded.level, wider.level);
  };
  if (lowers(discarded.agent)) return [discarded];
  const agents = discarded.agent === undefined ? namedAgents(others).filter(lowers) : [];
  return agents.map((agent) => {
    const { agentName } = others.find((other) => other.agent === agent) ?? {};
    return { ...discarded, agent, ...(agentName && { agentName }) };
  });
}

function namedAgents(grants: Grant[]): string[] {
  return [...new Set(grants.flatMap(({ agent }) => agent ?? []))];
}
