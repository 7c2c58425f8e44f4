// What the person calls an agent. No agent names itself alone: the owner names a token, and the
// server adds the host to an OAuth client's name, and a number if that name is taken.

import type { NamedAgent } from "./commands.ts";

const BUILT_IN = new Map([
  ["owner", "Your agent"],
  ["anonymous", "Unnamed agent"],
]);
const SHORT_ID_LENGTH = 6;

/** The owner's token and a request without an agent have ids, but no name of their own. */
export function builtInName({ id }: NamedAgent): string | undefined {
  return BUILT_IN.get(id);
}

/** For an agent of which only the id is known, as when a policy names it. */
export function nameFromId({ id }: NamedAgent): string {
  const end = id.slice(-SHORT_ID_LENGTH);
  return `Agent with the ID ${end === id ? id : `…${end}`}`;
}

/** At most `length` characters. The end stays, since that tells an OAuth client from another. */
export function shortName(agent: NamedAgent, length: number): string {
  const characters = [...(builtInName(agent) ?? (agent.name || nameFromId(agent)))];
  if (characters.length <= length) return characters.join("");
  const start = Math.floor(length / 2);
  return [...characters.slice(0, start), "…", ...characters.slice(start + 1 - length)].join("");
}
