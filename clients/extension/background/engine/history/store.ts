// Each agent's last steps, in memory that outlives the worker but not the browser.

import type { TrailStep } from "../../../protocol/generated.ts";
import { ownedByConnection } from "../../lib/connection-state.ts";
import { serialQueue } from "../../lib/serial-queue.ts";
import { sleep } from "../../lib/time.ts";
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

const MAX_ENTRIES = 200;
const MAX_AGENTS = 20;
// All of session storage holds 10 MB.
const MAX_CHARACTERS = 100_000;
const IDLE_MS = 30 * 60 * 1000;
const SAVE_AFTER_MS = 2000;

class StepHistory {
  private readonly stored = new Stored<AgentHistory[]>("trails", [], chrome.storage.session);
  private readonly enqueue = serialQueue();
  private unsaved: [string, Promise<HistoryEntry[]>][] = [];
  private saveTimer: ReturnType<typeof setTimeout> | undefined;
  private idleTimer: ReturnType<typeof setTimeout> | undefined;
  private readonly saveInBackground = () => void this.save().catch(console.error);

  constructor() {
    // A worker that was ended has lost its timer.
    this.stored.read().then((all) => all.length > 0 && this.saveInBackground(), console.error);
  }

  /** `make` runs once the worker has nothing else to do. */
  append(agentId: string, make: () => Promise<HistoryEntry[]>): void {
    const entries = sleep(0)
      .then(make)
      .catch((error): HistoryEntry[] => {
        console.error(error);
        return [{ note: "A step is left out here: it could not be noted.", origins: [] }];
      });
    this.unsaved.push([agentId, entries]);
    this.saveTimer ??= setTimeout(this.saveInBackground, SAVE_AFTER_MS);
  }

  async read(agentId: string): Promise<HistoryEntry[]> {
    return (await this.save()).find((history) => history.agentId === agentId)?.entries ?? [];
  }

  clear(): Promise<unknown> {
    this.unsaved = [];
    return this.enqueue(() => this.stored.update(() => []));
  }

  /** Also drops the histories of idle agents, and comes back for the next of them. */
  private save(): Promise<AgentHistory[]> {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    const taken = this.unsaved.splice(0);
    return this.enqueue(async () => {
      const added = await Promise.all(taken.map(async ([id, made]) => [id, await made] as const));
      const all = await this.stored.update((earlier) => merged(earlier, added));
      clearTimeout(this.idleTimer);
      if (all[0])
        this.idleTimer = setTimeout(this.saveInBackground, all[0].lastAt + IDLE_MS - Date.now());
      return all;
    });
  }
}

export const stepHistory = ownedByConnection(new StepHistory());

/** The most recent agent comes last. */
function merged(
  earlier: AgentHistory[],
  added: (readonly [string, HistoryEntry[]])[],
): AgentHistory[] {
  let all = earlier.filter(({ lastAt }) => Date.now() - lastAt < IDLE_MS);
  for (const agentId of new Set(added.map(([id]) => id))) {
    const entries = [
      ...(all.find((history) => history.agentId === agentId)?.entries ?? []),
      ...added.flatMap(([id, made]) => (id === agentId ? made : [])),
    ];
    const others = all.filter((history) => history.agentId !== agentId);
    all = [...others, { agentId, lastAt: Date.now(), entries: newest(entries) }];
  }
  return all.slice(-MAX_AGENTS);
}

function newest(entries: HistoryEntry[]): HistoryEntry[] {
  const last = entries.slice(-MAX_ENTRIES);
  let characters = 0;
  const tooOld = last.findLastIndex((entry) => {
    characters += JSON.stringify(entry).length;
    return characters > MAX_CHARACTERS;
  });
  return last.slice(tooOld + 1);
}
