// Decides on a write that an agent caused, and gathers those that the person has to be asked about.

import type { BridgeError } from "../../../protocol/errors.ts";
import type { ShownWrite } from "../../../protocol/writes.ts";
import { sleep } from "../../lib/time.ts";
import { isGuarded } from "../../permissions/grants.ts";
import { mayPrompt } from "../../permissions/prompts.ts";
import { isAlwaysAllowed } from "../../permissions/writes/allowed-writes.ts";
import { describeWrite, isRead } from "../../permissions/writes/describe.ts";
import { type HeldWrite, NO_TAB } from "../../platform/write-hold.ts";
import type { Batch } from "../batch/batch.ts";
import { recordHeldWrite } from "../receipt/writes.ts";
import type { StepCause, WriteGuard } from "./guard.ts";
import { askToSend, type HeldForStep, supersede } from "./question.ts";
import {
  nameForAgent,
  type Refusal,
  reportAbandoned,
  reportDropped,
  reportRefusal,
  reportSent,
} from "./report.ts";

// Writes come together if no more than this lies between them.
const GATHER_MS = 150;
const MAX_GATHER_MS = 1000;
const MAX_PER_QUESTION = 20;
const MAX_HELD = 200;

/** What the guards do for one write. */
export interface Guarding {
  isUsers(heldAt: number): Promise<boolean>;
  /** Has the browser fail a script's further writes to its URL. The result takes that back. */
  block(): (() => void) | undefined;
  onRefused(name: string): void;
  enforce(): Promise<void>;
}

export interface Held extends HeldForStep {
  guarding: Guarding;
  /** Gives the error for a batch that has waited for it, if it did not leave. */
  decided: Promise<BridgeError | undefined>;
}

interface Gathered {
  held: Held;
  shown: ShownWrite;
}

/** The writes of one question. */
interface Group {
  site: string;
  cause: StepCause;
  members: Gathered[];
  lastAt: number;
  /** The person's own are not in it. */
  refusals: Promise<Map<Held, Refusal | undefined>>;
}

const undecided = new Set<Held>();
const gathering = new Set<Group>();

export function tabIdsWithHeldWrites(): number[] {
  return [...undecided].map(({ guard }) => guard.tab.id);
}

/** One that the batch has to wait for, before it goes on in its tab. */
export function heldWriteOf(batch: Batch): Held | undefined {
  const own = [...undecided].filter(
    ({ guard, cause }) =>
      (cause.batch === batch && cause.isRunning) || guard.tab === batch.currentTab,
  );
  return own.find(({ isAsking }) => isAsking) ?? own[0];
}

/** Gives whether it may go. */
export async function decideWrite(
  guard: WriteGuard,
  write: HeldWrite,
  guarding: Guarding,
): Promise<boolean> {
  if (undecided.size >= MAX_HELD) return false;
  const { cause } = guard;
  const over = Promise.withResolvers<BridgeError | undefined>();
  const heldAt = Date.now();
  const decided = over.promise;
  const held: Held = { guard, cause, write, guarding, heldAt, isAsking: false, decided };
  const end = (error?: BridgeError) => {
    undecided.delete(held);
    over.resolve(error);
    if (guard.lifetime.ended.aborted) guarding.enforce().catch(console.error);
  };
  undecided.add(held);
  let reported: Promise<BridgeError | undefined> = Promise.resolve(undefined);
  try {
    const verdict = await verdictOn(held);
    if (!verdict) return true;
    const { shown, refusal, how } = verdict;
    if (refusal && refusal !== "superseded") guarding.onRefused(held.name ?? "");
    reported = refusal ? reportRefusal(held, shown, refusal) : awaitRelease(held, shown, how);
    return !refusal;
  } finally {
    reported.then(end, (error) => {
      console.error(error);
      end();
    });
  }
}

/** Undefined for a request that is no concern of the guard's. */
async function verdictOn(held: Held) {
  const { guard, cause, write } = held;
  const { batch } = cause;
  const site = await guard.siteOf(cause, write);
  if (!site) return undefined;
  if (isRead(write, guard.entries.texts)) return undefined;
  const shown = await describeWrite(write, await guard.entries.context(guard.tab));
  held.name = await nameForAgent(cause, write, shown.path);
  if (!batch.dryRun && (cause.confirmedSite === site || guard.passes.take(shown, held.name, cause)))
    return { shown, how: "allowed" as const };
  if (!batch.dryRun && (await isAlwaysAllowed(batch.agent, site, shown)))
    return { shown, how: "remembered" as const };
  // Nobody is asked, and nobody else sends anything there.
  if (batch.dryRun && batch.sandbox && write.tabId !== NO_TAB)
    return { shown, how: "allowed" as const, refusal: "dry run" as const };
  write.onWait?.();
  const refusals = await join(site, { held, shown }).refusals;
  if (!refusals.has(held)) return void supersede(write).catch(console.error);
  return { shown, how: "allowed" as const, refusal: refusals.get(held) };
}

async function awaitRelease(held: Held, shown: ShownWrite, how: "allowed" | "remembered") {
  const { guard, write } = held;
  if (!write.abandoned.aborted) recordHeldWrite(held.cause.batch.agent, write.tabId, shown, how);
  const hasLeft = !write.abandoned.aborted && ((await write.hasLeft) ?? true);
  if (hasLeft) return void reportSent(held, how);
  if (how === "remembered") return void reportDropped(held, shown);
  return reportAbandoned(held, shown, guard.passes.add(shown, held.cause));
}

function join(site: string, member: Gathered): Group {
  const { cause } = member.held;
  const fits = (open: Group) =>
    open.cause.batch === cause.batch &&
    open.site === site &&
    open.members.length < MAX_PER_QUESTION;
  let group = [...gathering].find(fits);
  if (!group) {
    const refusals = Promise.resolve().then(() => decideGroup(group as Group));
    group = { site, cause, members: [], lastAt: 0, refusals };
    gathering.add(group);
  }
  group.members.push(member);
  group.lastAt = Date.now();
  return group;
}

async function decideGroup(group: Group): Promise<Map<Held, Refusal | undefined>> {
  const end = Date.now() + MAX_GATHER_MS;
  for (let left = GATHER_MS; left > 0; left = Math.min(group.lastAt + GATHER_MS, end) - Date.now())
    await sleep(left);
  gathering.delete(group);
  const areUsers = group.members.map(({ held }) => held.guarding.isUsers(held.heldAt));
  const isUsers = await Promise.all(areUsers);
  const members = group.members.filter((_, index) => !isUsers[index]);
  const [first] = members;
  if (!first) return new Map();

  const { enforce } = first.held.guarding;
  const unblocks = members.map(({ held }) => held.guarding.block());
  await enforce();
  const refusal = await refusalOf({ ...group, members });
  if (!refusal) {
    for (const unblock of unblocks) unblock?.();
    await enforce();
  }
  return new Map(members.map(({ held }) => [held, held.isSuperseded ? "superseded" : refusal]));
}

async function refusalOf(group: Group): Promise<Refusal | undefined> {
  const { site, cause } = group;
  if (cause.batch.dryRun) return "dry run";
  if (!(await mayPrompt())) return "unattended";
  if (cause.isWriteDenied || !(await isGuarded(cause.batch.agent, site))) return "denied";
  return askToSend(group);
}
