// At most once: a key is written to disk before its steps run, and kept for a day.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent, Step } from "../../protocol/generated.ts";
import { withoutSecret } from "./flow-secrets.ts";
import type { Outcome } from "./outcome.ts";

interface Entry {
  format: 1;
  stepsHash: string;
  at: number;
  /** Absent while the steps run, and for good if they were cut short. */
  outcome?: Outcome;
}

export interface Claim {
  name: string;
  stepsHash: string;
}

const PREFIX = "ledger:";
const KEPT_MS = 24 * 3600 * 1000;
const MOST_ENTRIES = 50_000;
const SWEEP_EVERY_MS = 3600 * 1000;

let count: Promise<{ entries: number }> | undefined;
let sweptAt = 0;

/**
 * Only hashes are stored. The key salts the hash of the steps, which may hold a password. A flow's
 * secret is left out, since the agent knows the key and all else.
 */
export async function claimFor(agent: Agent, key: string, steps: Step[]): Promise<Claim> {
  return {
    name: PREFIX + (await hash([agent.id, key])),
    stepsHash: await hash([agent.id, key, steps.map(withoutSecret)]),
  };
}

async function hash(value: unknown): Promise<string> {
  const digest = await crypto.subtle.digest(
    "SHA-256",
    new TextEncoder().encode(JSON.stringify(value)),
  );
  return [...new Uint8Array(digest, 0, 16)]
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("");
}

export function usedForOtherSteps(): BridgeError {
  return new BridgeError(
    "invalid_tool_input",
    "This idempotencyKey was used for other steps. Use a new key.",
  );
}

/** Gives the outcome of an earlier call with this key. If there was none, the key is now taken. */
export async function takeKey({ name, stepsHash }: Claim): Promise<Outcome | undefined> {
  const earlier = (await chrome.storage.local.get<Record<string, Entry>>(name))[name];
  if (earlier && Date.now() - earlier.at < KEPT_MS) {
    if (earlier.stepsHash !== stepsHash) throw usedForOtherSteps();
    if (earlier.outcome) return earlier.outcome;
    throw new BridgeError(
      "outcome_unknown",
      "The first call with this key was cut short, and its steps may have run. Observe the page to find out.",
    );
  }
  const tally = await tallied();
  if (tally.entries >= MOST_ENTRIES) {
    throw new BridgeError(
      "rate_limited",
      `This browser holds ${MOST_ENTRIES} idempotency keys from the last 24 hours, which is its limit. Try later.`,
    );
  }
  tally.entries++;
  await chrome.storage.local.set({
    [name]: { format: 1, stepsHash, at: Date.now() } satisfies Entry,
  });
  return undefined;
}

export async function recordOutcome({ name, stepsHash }: Claim, outcome: Outcome): Promise<void> {
  await chrome.storage.local.set({
    [name]: {
      format: 1,
      stepsHash,
      at: Date.now(),
      outcome: withoutPageText(outcome),
    } satisfies Entry,
  });
}

export async function returnKey({ name }: Claim): Promise<void> {
  await chrome.storage.local.remove(name);
  (await tallied()).entries--;
}

function withoutPageText({ ok, error, data }: Outcome): Outcome {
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
  const message =
    "The first call with this key failed in this way, and nothing ran again. To try again, use a new key.";
  return {
    ok,
    error: error && { code: error.code, message, step: error.step },
    data: { tabId: data?.tabId, url: data?.url, effects, repeated: true },
  };
}

function tallied(): Promise<{ entries: number }> {
  if (!count || Date.now() - sweptAt > SWEEP_EVERY_MS) {
    sweptAt = Date.now();
    count = sweep();
  }
  return count;
}

async function sweep(): Promise<{ entries: number }> {
  const stored = Object.entries(await chrome.storage.local.get<Record<string, Entry>>(null)).filter(
    ([name]) => name.startsWith(PREFIX),
  );
  const expired = stored
    .filter(([, entry]) => Date.now() - entry.at >= KEPT_MS)
    .map(([name]) => name);
  await chrome.storage.local.remove(expired);
  return { entries: stored.length - expired.length };
}
