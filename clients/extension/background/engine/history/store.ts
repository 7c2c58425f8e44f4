// Each agent's last steps, in memory that outlives the worker but not the browser.

import type { TrailStep } from "../../../protocol/generated.ts";
import { ownedByConnection } from "../../lib/connection-state.ts";
import { Stored } from "../../platform/stored.ts";

export interface HistoryEntry extends TrailStep {
  /** The agent must be able to read all of these to get the entry. */
  origins: string[];
}

interface AgentHistory {
  agentId: string;
  lastAt: number;
  entries: HistoryEntry[];
}

const MOST_ENTRIES = 200;
const MOST_AGENTS = 20;
// All of session storage holds 10 MB.
const MOST_CHARACTERS = 100_000;
const IDLE_MS = 30 * 60 * 1000;
const SAVE_AFTER_MS = 2000;

const trails = new Stored<AgentHistory[]>("trails", [], chrome.storage.session);
let unsaved: [string, Promise<HistoryEntry[]>][] = [];
let saving: Promise<AgentHistory[]> = Promise.resolve([]);
let saveTimer: ReturnType<typeof setTimeout> | undefined;
let idleTimer: ReturnType<typeof setTimeout> | undefined;

/** `make` runs once the worker has nothing else to do. */
export function appendToHistory(agentId: string, make: () => Promise<HistoryEntry[]>): void {
  const idle = new Promise((resolve) => setTimeout(resolve));
  const entries = idle.then(make).catch((error): HistoryEntry[] => {
    console.error(error);
    return [{ note: "A step is left out here: it could not be noted.", origins: [] }];
  });
  unsaved.push([agentId, entries]);
  saveTimer ??= setTimeout(saveUnasked, SAVE_AFTER_MS);
}

export async function readHistory(agentId: string): Promise<HistoryEntry[]> {
  return (await save()).find((trail) => trail.agentId === agentId)?.entries ?? [];
}

async function forgetTrails(): Promise<void> {
  unsaved = [];
  await saving.catch(() => {});
  await trails.update(() => []);
}

/** Also drops the trails of idle agents, and comes back for the next of them. */
function save(): Promise<AgentHistory[]> {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  const taken = unsaved.splice(0);
  const write = async () => {
    const added = await Promise.all(taken.map(async ([id, made]) => [id, await made] as const));
    const all = await trails.update((earlier) => merged(earlier, added));
    clearTimeout(idleTimer);
    if (all[0]) idleTimer = setTimeout(saveUnasked, all[0].lastAt + IDLE_MS - Date.now());
    return all;
  };
  saving = saving.then(write, write);
  return saving;
}

function saveUnasked(): void {
  save().catch(console.error);
}

/** The most recent agent comes last. */
function merged(
  earlier: AgentHistory[],
  added: (readonly [string, HistoryEntry[]])[],
): AgentHistory[] {
  let all = earlier.filter(({ lastAt }) => Date.now() - lastAt < IDLE_MS);
  for (const agentId of new Set(added.map(([id]) => id))) {
    const entries = [
      ...(all.find((trail) => trail.agentId === agentId)?.entries ?? []),
      ...added.flatMap(([id, made]) => (id === agentId ? made : [])),
    ];
    const others = all.filter((trail) => trail.agentId !== agentId);
    all = [...others, { agentId, lastAt: Date.now(), entries: newest(entries) }];
  }
  return all.slice(-MOST_AGENTS);
}

function newest(entries: HistoryEntry[]): HistoryEntry[] {
  const last = entries.slice(-MOST_ENTRIES);
  let characters = 0;
  const tooOld = last.findLastIndex((entry) => {
    characters += JSON.stringify(entry).length;
    return characters > MOST_CHARACTERS;
  });
  return last.slice(tooOld + 1);
}

// A worker that was ended has lost its timer.
trails.read().then((all) => all.length > 0 && saveUnasked(), console.error);

ownedByConnection({ clear: forgetTrails });
