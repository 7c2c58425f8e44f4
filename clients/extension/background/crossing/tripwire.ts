// The worker's one memory of shown text, and the rule for when a crossing is asked about.

import type { Agent } from "../../protocol/generated.ts";
import type { Level } from "../../protocol/grant-rules.ts";
import { Cached } from "../lib/cached.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { levelFor, listGrants } from "../permissions/grants.ts";
import { readPolicy } from "../state/policy.ts";
import { readSettings } from "../state/settings.ts";
import { Memory } from "./memory.ts";
import type { ShownText } from "./shown-text.ts";

const enqueue = serialQueue();
const memory = new Cached(() => Memory.load(chrome.storage.session));

ownedByConnection({
  clear: () =>
    enqueue(() => {
      memory.clear();
      return Memory.erase(chrome.storage.session);
    }),
});

/**
 * Uses run in turn, so a check sees every earlier result. Nothing runs in an unattended browser
 * whose grants could never ask. In any other, the person may yet give a grant that does.
 */
export function withShownText<T>(
  agent: Agent,
  use: (shown: ShownText) => T | Promise<T>,
): Promise<T | undefined> {
  return enqueue(async () =>
    (await mayEverAsk()) ? use((await memory.get()).of(agent.id)) : undefined,
  );
}

/** Whether the person wants to be asked before text goes from one of these sites to the other. */
export async function isWatched(agent: Agent, from: string, to: string): Promise<boolean> {
  const levels = await Promise.all([levelFor(agent, from), levelFor(agent, to)]);
  return levels.some(asks) || asksEverywhere();
}

async function mayEverAsk(): Promise<boolean> {
  const [{ noPrompt }, own, policy] = await Promise.all([
    readSettings(),
    listGrants(),
    readPolicy(),
  ]);
  const rules = [...own, ...policy.grants, ...policy.caps];
  return !noPrompt || rules.some(({ level }) => asks(level)) || asksEverywhere();
}

function asks(level: Level | undefined): boolean {
  return level === "guard" || level === "confirm";
}

async function asksEverywhere(): Promise<boolean> {
  const [settings, policy] = await Promise.all([readSettings(), readPolicy()]);
  return !!settings.askAcrossSites || policy.askAcrossSites;
}
