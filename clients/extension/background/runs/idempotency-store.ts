// Makes a batch run at most once. Its idempotency key is written to disk before the steps run, and
// is kept for a day.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent, PerformAction } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { withoutSecret } from "../engine/targets/flow-secrets.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import type { Outcome } from "./outcome.ts";

/** What a key was used for. */
interface KeyUse {
  stepsHash: string;
  /** The tab that the call named, or else those that it worked in. None: any tab is the same. */
  tabIds?: number[];
}

interface Entry extends KeyUse {
  format: 1;
  at: number;
  /** Absent while the steps run, and for good if they were cut short. */
  outcome?: Outcome;
}

export interface KeyClaim {
  name: string;
  stepsHash: string;
  tabId?: number;
}

const PREFIX = "ledger:";
const RETENTION_MS = 24 * 3600 * 1000;
const MAX_ENTRIES = 50_000;
const SWEEP_EVERY_MS = 3600 * 1000;

let lastSweep: { at: number; count: Promise<{ entries: number }> } | undefined;

/**
 * Only hashes are stored. The key salts the hash of the steps, which may hold a password. A flow's
 * secret is left out, since the agent knows the key and all else.
 */
export async function claimFor(
  agent: Agent,
  request: PerformAction,
): Promise<KeyClaim | undefined> {
  const { idempotencyKey: key, steps, tabId } = request;
  if (key === undefined) return undefined;
  return {
    name: PREFIX + (await hash([agent.id, key])),
    stepsHash: await hash([agent.id, key, steps.map(withoutSecret)]),
    // A batch that opens its own tab does the same wherever it starts.
    tabId: steps[0]?.action === "open_tab" ? undefined : tabId,
  };
}

async function hash(value: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 16);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function keyUseOf({ stepsHash, tabId }: KeyClaim, batch?: Batch): KeyUse {
  const visited = [...(batch?.visited ?? [])].map(({ id }) => tabNumberOf(id));
  return { stepsHash, tabIds: tabId === undefined ? visited : [tabId] };
}

/** A retry that names no tab passes, since the first call may have moved the current one. */
export function assertSameCall({ stepsHash, tabId }: KeyClaim, first: KeyUse): void {
  if (stepsHash !== first.stepsHash) {
    throw new BridgeError(
      "invalid_tool_input",
      "This idempotencyKey was used for other steps. Use a new key.",
    );
  }
  if (tabId !== undefined && first.tabIds?.length && !first.tabIds.includes(tabId)) {
    throw new BridgeError(
      "invalid_tool_input",
      `This idempotencyKey was used in tab ${first.tabIds[0]}, so nothing ran in tab ${tabId}. Use a new key there, or leave out tabId to get the first outcome.`,
    );
  }
}

/** Gives the outcome of an earlier call with this key. If there was none, the key is now taken. */
export async function acquireKey(claim: KeyClaim): Promise<Outcome | undefined> {
  const { name } = claim;
  const earlier = (await chrome.storage.local.get<Record<string, Entry>>(name))[name];
  if (earlier && Date.now() - earlier.at < RETENTION_MS) {
    assertSameCall(claim, earlier);
    if (earlier.outcome) return earlier.outcome;
    throw new BridgeError(
      "outcome_unknown",
      "The first call with this key was cut short, and its steps may have run. Observe the page to find out.",
    );
  }
  const count = await countKeys();
  if (count.entries >= MAX_ENTRIES) {
    throw new BridgeError(
      "rate_limited",
      `This browser holds ${MAX_ENTRIES} idempotency keys from the last 24 hours, which is its limit. Try later.`,
    );
  }
  count.entries++;
  await writeEntry(claim);
  return undefined;
}

export function recordOutcome(claim: KeyClaim, batch: Batch, outcome: Outcome): Promise<void> {
  return writeEntry(claim, batch, withoutPageText(outcome, batch));
}

function writeEntry(claim: KeyClaim, batch?: Batch, outcome?: Outcome): Promise<void> {
  const entry: Entry = { format: 1, ...keyUseOf(claim, batch), at: Date.now() };
  return chrome.storage.local.set({ [claim.name]: outcome ? { ...entry, outcome } : entry });
}

export async function releaseKey({ name }: KeyClaim): Promise<void> {
  await chrome.storage.local.remove(name);
  (await countKeys()).entries--;
}

function withoutPageText({ ok, error, data }: Outcome, batch: Batch): Outcome {
  const all = (data?.effects ?? {}) as Record<string, unknown>;
  // The ids let a caller whose first answer was lost go on.
  const only = (field: string, entries: unknown) =>
    (entries as Record<string, unknown>[] | undefined)?.map((entry) => ({ [field]: entry[field] }));
  const effects = {
    navigated: all.navigated,
    noEffect: all.noEffect,
    openedTabs: only("tabId", all.openedTabs),
    downloads: only("id", all.downloads),
  };
  const message = batch.isInterrupted
    ? `The first call with this key was stopped. ${progressOf(batch)} Nothing ran again. To go on, send the steps that are left under a new key.`
    : "The first call with this key failed in this way, and nothing ran again. To try again, use a new key.";
  return {
    ok,
    error: error && { code: error.code, message, step: error.step },
    data: { tabId: data?.tabId, url: data?.url, effects, repeated: true },
  };
}

function progressOf({ index, steps, stepSent, lastSentIndex }: Batch): string {
  const range = (from: number, to: number, verb: string) =>
    from > to ? [] : [from === to ? `Step ${from} ${verb}.` : `Steps ${from} to ${to} ${verb}.`];
  const hadBegun = stepSent || lastSentIndex === index;
  return [
    ...range(0, index - 1, "ran"),
    ...(hadBegun ? range(index, index, "had begun, and may have taken effect") : []),
    ...range(hadBegun ? index + 1 : index, steps.length - 1, "did not run"),
  ].join(" ");
}

function countKeys(): Promise<{ entries: number }> {
  if (!lastSweep || Date.now() - lastSweep.at > SWEEP_EVERY_MS)
    lastSweep = { at: Date.now(), count: sweep() };
  return lastSweep.count;
}

async function sweep(): Promise<{ entries: number }> {
  const all = await chrome.storage.local.get<Record<string, Entry>>(null);
  const stored = Object.entries(all).filter(([name]) => name.startsWith(PREFIX));
  const expired = stored.filter(([, { at }]) => Date.now() - at >= RETENTION_MS);
  await chrome.storage.local.remove(expired.map(([name]) => name));
  return { entries: stored.length - expired.length };
}
