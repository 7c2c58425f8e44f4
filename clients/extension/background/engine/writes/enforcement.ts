import { poll } from "../../lib/time.ts";
import {
  type BlockedRequest,
  type HeldWrite,
  isBlockedBy,
  NO_TAB,
  type WriteScope,
} from "../../platform/write-hold.ts";
import { detachOrphanedSessions } from "../../tab/debugger.ts";
import { sandboxOf } from "../../tab/sandbox/sandbox.ts";
import { noteSocket } from "../../tab/sockets.ts";
import { Blocks } from "./blocks.ts";
import { decideWrite, tabIdsWithHeldWrites } from "./decide.ts";
import { GUARDED_MS, type WriteGuard } from "./guard.ts";
import { ScopeKeeper } from "./holder.ts";
import { supersede } from "./question.ts";
import { reportBlocked, reportRetry } from "./report.ts";
import { RefusedWrites } from "./retries.ts";
import { followsOnlooker, isUsersWrite } from "./users-writes.ts";

const OPENER_EVENT_TIMEOUT_MS = 1000;

export const guards = new Map<number, WriteGuard>();
export const blocks = new Blocks(enforce);
export const refused = new RefusedWrites(applyScope);
export const keeper = new ScopeKeeper({ check, onBlocked });
let otherTabIds: number[] = [];

/** Resolves once the tabs of a killed worker are safe, and their debugger sessions may end. */
export const writesRestored: Promise<unknown> = restore().catch(console.error);

async function restore(): Promise<void> {
  const inherited = await keeper.inherited();
  for (const { tabId, urls = [] } of inherited) for (const url of urls) blocks.add(tabId, url);
  await Promise.all(inherited.map((at) => blocks.keep(at.tabId, at.urls ? 0 : GUARDED_MS)));
  await enforce();
  if (inherited.length > 0) await detachOrphanedSessions();
}

/** `tabIds` are known not to have been opened by a guarded tab. */
export function setOtherTabs(tabIds: number[]): void {
  const hasChanged = `${tabIds}` !== `${otherTabIds}`;
  otherTabIds = tabIds;
  if (hasChanged && guards.size > 0) applyScope();
}

export function scopeNow(): WriteScope {
  const all = [...guards.values()];
  const idsOf = (some: WriteGuard[]) => some.map(({ tab }) => tab.id);
  return {
    tabIds: [...new Set([...idsOf(all), ...tabIdsWithHeldWrites(), ...refused.tabIds])],
    strictTabIds: idsOf(all.filter(({ isStrict }) => isStrict)),
    origins: [...new Set(all.flatMap(({ workerOrigins }) => workerOrigins))],
    socketlessTabIds: idsOf(all.filter(({ shutsSockets }) => shutsSockets)),
    otherTabIds,
    blocked: blocks.scope,
  };
}

/** Whether a write is held, or a tab is guarded or blocked. */
export function isHoldingWrites(): boolean {
  const { tabIds, blocked } = scopeNow();
  return tabIds.length + blocked.length > 0;
}

export function enforce(): Promise<void> {
  return keeper.enforce(scopeNow());
}

export function applyScope(): void {
  enforce().catch(console.error);
}

async function check(write: HeldWrite): Promise<boolean> {
  await writesRestored;
  const guard = await guardOf(write);
  if ((!guard && isBlockedBy(scopeNow(), write)) || (await refused.isRetry(write))) return false;
  if (!guard || followsOnlooker(guard, Date.now())) {
    supersede(write).catch(console.error);
    return true;
  }
  const { tab, cause } = guard;
  return decideWrite(guard, write, {
    onRefused: (name) => {
      // A dry sandbox refuses every write, for as long as its page lives.
      if (!sandboxOf(tab)?.isDry)
        refused.add(tab, cause, write, (retry) => reportRetry(cause, name, retry));
    },
    isUsers: (heldAt) => isUsersWrite(guard, write, heldAt),
    block: () =>
      guards.get(tab.id) === guard &&
      !guard.hasOnlooker &&
      !write.navigates &&
      !sandboxOf(tab)?.isDry
        ? blocks.add(tab.id, write.url)
        : undefined,
    enforce,
  });
}

async function guardOf({ tabId, initiator, navigates }: HeldWrite) {
  if (tabId === NO_TAB) return guardOfWorker(initiator);
  // A new tab's form can come before the event that names its opener.
  const isKnown = () => guards.has(tabId) || guards.size === 0 || otherTabIds.includes(tabId);
  if (navigates === "top") await poll(OPENER_EVENT_TIMEOUT_MS, isKnown);
  return guards.get(tabId);
}

/** Of the tabs that share it, the one with the latest step. */
function guardOfWorker(origin = ""): WriteGuard | undefined {
  const lastAt = ({ cause }: WriteGuard) => cause.endedAt ?? Number.MAX_SAFE_INTEGER;
  const sharing = [...guards.values()].filter((guard) => guard.workerOrigins.includes(origin));
  return sharing.sort((one, other) => lastAt(other) - lastAt(one))[0];
}

function onBlocked(request: BlockedRequest): void {
  const { tabId, initiator, url } = request;
  const guard = tabId === NO_TAB ? guardOfWorker(initiator) : guards.get(tabId);
  if (!guard) return;
  const isRepeat = isBlockedBy(scopeNow(), request);
  const { tab, cause } = guard;
  if (isRepeat && !refused.noteBlocked(request) && cause.batch.dryRun) {
    const name = `${request.method} ${new URL(url).host}`;
    refused.add(tab, cause, request, (retry) => reportRetry(cause, name, retry));
  }
  if (tabId === NO_TAB || url.startsWith("ws")) noteSocket(tab.id);
  // A new tab can write before the debugger is there, and would again if the step were only repeated.
  if (!isRepeat && tab !== cause.tab) noteSocket(cause.tab.id);
  reportBlocked(cause, request, isRepeat).catch(console.error);
}
