// pairing/ stores the keys that tie this browser to one bridge, and the request ids that block
// replays. This file has the current pairing and the attempt at a new one. An attempt replaces
// nothing until the MCP server has confirmed it.

import { toBase64 } from "../../../protocol/base64.ts";
import type { Invitation } from "../../../protocol/generated.ts";
import { Cached } from "../../lib/cached.ts";
import { randomHex } from "../../lib/random-id.ts";
import { serialQueue } from "../../lib/serial-queue.ts";
import { read, write } from "./database.ts";
import { eraseReplayState } from "./replay-store.ts";

export interface Pairing {
  url: string;
  id: string;
  /** For the relay. */
  token: string;
  /** Until the relay has taken the token. */
  ticket?: string;
  /** Until the MCP server has pinned the keys. A pairing that has it is an attempt. */
  secret?: string;
  /** Of an attempt: whether the earlier set-up was started. */
  wasStarted?: boolean;
  serverKey: string;
  /** The key pair is derived from this: the HPKE library needs the psk as bytes in any case. */
  seed: string;
  psk: string;
}

interface Pairings {
  confirmed?: Pairing;
  attempt?: Pairing;
}

const KEY = "pairings";

const pairings = new Cached(
  async () => (await read<Pairings | undefined>("pairings", (store) => store.get(KEY))) ?? {},
);
const enqueue = serialQueue();

export async function pairingInUse(): Promise<Pairing | undefined> {
  const { attempt, confirmed } = await pairings.get();
  return attempt ?? confirmed;
}

export async function confirmedPairing(): Promise<Pairing | undefined> {
  return (await pairings.get()).confirmed;
}

/** The same invitation again keeps its keys, which the other side may have by now. */
export function beginAttempt(
  { url, id, ticket, secret, key }: Invitation,
  started: boolean,
): Promise<void> {
  const [token, seed, psk] = [`bbc_${randomHex(32)}`, randomKey(), randomKey()];
  return change(({ confirmed, attempt }) => {
    if (confirmed?.id === id) return { confirmed };
    const wasStarted = attempt?.wasStarted ?? started;
    const made = { url, id, token, ticket, secret, wasStarted, serverKey: key, seed, psk };
    return { confirmed, attempt: attempt?.id === id ? attempt : made };
  });
}

export function eraseTicket(id: string): Promise<void> {
  return change((all) =>
    all.attempt?.id === id ? { ...all, attempt: { ...all.attempt, ticket: undefined } } : all,
  );
}

export function confirmAttempt(id: string): Promise<void> {
  return change((all) =>
    all.attempt?.id === id
      ? { confirmed: { ...all.attempt, ticket: undefined, secret: undefined } }
      : all,
  );
}

export function dropAttempt(): Promise<void> {
  return change(({ confirmed }) => ({ confirmed }));
}

export function erasePairings(): Promise<void> {
  return change(() => ({}));
}

/** Changes run one after another, and count only once they are on disk. */
function change(changed: (all: Pairings) => Pairings): Promise<void> {
  return enqueue(async () => {
    const before = await pairings.get();
    const after = changed(before);
    await write("pairings", "strict", (store) => store.put(after, KEY));
    pairings.set(after);
    const kept = idsIn(after);
    for (const id of idsIn(before)) if (!kept.includes(id)) await eraseReplayState(id);
  });
}

function idsIn({ confirmed, attempt }: Pairings): string[] {
  return [confirmed, attempt].flatMap((pairing) => pairing?.id ?? []);
}

function randomKey(): string {
  return toBase64(crypto.getRandomValues(new Uint8Array(32)));
}
