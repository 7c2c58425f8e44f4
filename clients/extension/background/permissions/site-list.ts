// Where an agent may send a tab. Any grant opens a site for that, also one to read.

import type { Agent } from "../../protocol/generated.ts";
import { parsePattern } from "../../protocol/grant-rules.ts";
import { type SiteAccess, type SiteList, sortBySpecificity } from "../platform/hold-scope.ts";
import { readPolicy } from "../state/policy.ts";
import { may } from "./access.ts";
import { levelFor, listGrants } from "./grants.ts";

export async function accessTo(agent: Agent, origin: string): Promise<SiteAccess> {
  if (await may(agent, "read", origin)) return "open";
  return (await levelFor(agent, origin)) === "deny" ? "closed" : "ask";
}

/** The access for every site at once. `origins` may be open by an approval instead of a grant. */
export async function siteListFor(agent: Agent, origins: Iterable<string>): Promise<SiteList> {
  const [grants, policy] = await Promise.all([listGrants(), readPolicy()]);
  const named = [...grants, ...policy.grants, ...policy.caps].map(({ origin }) => origin);
  const patterns = [...named, ...(agent.origins ?? []), ...origins].flatMap(
    (text) => parsePattern(text) ?? [],
  );
  return Promise.all(
    sortBySpecificity(patterns).map(async (pattern) => [
      pattern,
      await accessTo(agent, originUnder(pattern)),
    ]),
  );
}

/** One that no more specific pattern covers. */
function originUnder(pattern: string): string {
  const label = "no-such-site";
  return pattern === "*" ? `https://${label}.invalid` : pattern.replace("*", label);
}
