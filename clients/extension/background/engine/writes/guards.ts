// engine/writes/ holds what a page sends for an agent at the level `guard`, and in a dry run. This
// file begins and ends the guard of each tab. `enforcement.ts` applies the guards to requests.

import { BridgeError } from "../../../protocol/errors.ts";
import { levelOf } from "../../../protocol/step-rules.ts";
import { ignoring } from "../../lib/errors.ts";
import { listen } from "../../lib/listen.ts";
import { assertGranted, may, originOf } from "../../permissions/access.ts";
import { usesGuard } from "../../permissions/grants.ts";
import { NO_TAB } from "../../platform/write-hold.ts";
import { requestStateOf } from "../../state/request-state.ts";
import { sandboxOf } from "../../tab/sandbox/sandbox.ts";
import { hasSockets, searchEarly, watchTransports } from "../../tab/sockets.ts";
import type { Tab } from "../../tab/tab.ts";
import { interruption } from "../../tab/user-input.ts";
import type { Batch } from "../batch/batch.ts";
import { applyScope, blocks, enforce, guards, keeper, refused, scopeNow } from "./enforcement.ts";
import {
  type EndReason,
  GUARDED_MS,
  guardedAmong,
  holdsWrites,
  type Lifetime,
  SHARED_WORKER_MS,
  WriteGuard,
} from "./guard.ts";

const OPENS_A_PAGE = /^(navigate|open_tab|reload|back|forward)$/;

/**
 * Call before a step or a script touches the tab. Where its writes cannot be held, a dry run is
 * refused, and `guard` counts as `confirm` for the rest of the step.
 */
export async function guardWrites(lifetime: Lifetime): Promise<void> {
  const { tab, cause } = lifetime;
  const { batch } = cause;
  const { agent, step, dryRun } = batch;
  const state = requestStateOf(agent);
  state.cannotHold = undefined;
  refused.noteStep(tab.id, cause);
  if (dryRun && !keeper.holder) throw noDryRun("this browser cannot hold a request");
  if (dryRun && Date.now() - tab.userInput.lastOf.edit < GUARDED_MS)
    throw noDryRun(
      "the person has typed in this tab in the last minute, and it could stop their save",
    );
  guards.get(tab.id)?.passes.assertNotSent(cause);
  if (!keeper.holder || !(dryRun || (await usesGuard(agent)))) return unguard(tab);

  const topOrigin = tab.topFrame?.origin ?? originOf((await tab.info()).url);
  const opensPage = OPENS_A_PAGE.test(step?.action);
  const shown = [topOrigin, ...tab.openFrames().map(({ origin }) => origin)];
  const guarded = await guardedAmong(batch, [...shown, opensPage ? step.url : undefined]);
  const actsInPage = guarded.length > 0 && !opensPage;
  // A script has been approved already, and scrolling needs no approval at `confirm` either.
  const mustHold = actsInPage && !!step && levelOf(step) === "act";
  // A page that shows a dialog cannot be asked. A dry sandbox has muted its sockets.
  const mindsSockets = actsInPage && !sandboxOf(tab)?.isDry;
  const hasSocket = mindsSockets && (tab.dialogs.isOpen || (await hasSockets(tab)));
  if (opensPage && guarded.length > 0) watchTransports(tab);
  const canHold =
    !(mustHold && hasSocket) && (await keeper.holder.canHold(tab.id, guarded.length > 0));
  if (mustHold && !canHold) {
    state.cannotHold = hasSocket
      ? "this page has a connection that cannot be held, such as a WebSocket"
      : "the browser cannot hold this page's requests now";
    if (dryRun) throw noDryRun(state.cannotHold);
    if (topOrigin) await assertGranted(agent, "act", topOrigin, tab.id);
    return unguard(tab);
  }
  if (lifetime.ended.aborted) {
    if (guarded.length > 0) throw interruption(tab.id);
    return;
  }
  const known = guards.get(tab.id);
  const guard = known?.lifetime === lifetime ? known : addGuard(lifetime);
  Object.assign(guard, { cause, topOrigin, shutsSockets: mindsSockets && !hasSocket });
  guard.entries.note(tab, step);
  blocks.forget(tab.id);
  await setOrigins(guard, guarded);
}

/** A new tab is guarded as its opener is, and at once. */
export function inheritWrites(openerTabId: number, lifetime: Lifetime, url: string): void {
  const opener = guards.get(openerTabId);
  if (!opener) return;
  const guard = addGuard(lifetime);
  const { cause, topOrigin, guardedOrigins, siblingTabIds } = opener;
  Object.assign(guard, { cause, topOrigin, guardedOrigins, siblingTabIds });
  const begin = async () => {
    await setOrigins(guard, await guardedAmong(cause.batch, [...guardedOrigins, url]));
    await arm(guard, originOf(url) ?? topOrigin);
  };
  begin().catch(console.error);
}

/** Nobody could be asked about what a page sends as it closes. */
export async function blockLastWrites(batch: Batch): Promise<void> {
  const { tab } = batch;
  if (await holdsWrites(batch, (await tab.info()).url)) await blocks.keep(tab.id, GUARDED_MS);
}

/** A hold alone would let go of what a page sends as the person closes its tab. */
export async function blockAfterDryRun(batch: Batch): Promise<void> {
  const own = [...guards.values()].filter(
    ({ cause, isStrict }) => cause.batch === batch && isStrict,
  );
  await Promise.all(own.map(({ tab }) => blocks.keep(tab.id, GUARDED_MS)));
}

export function onStepEnded(tab: Tab): void {
  const guard = guards.get(tab.id);
  if (guard?.isStrict && !guard.shutsSockets && !sandboxOf(tab)?.isDry)
    searchEarly(tab, guard.guardedOrigins);
  if (guard?.siblingTabIds.length) setTimeout(applyScope, SHARED_WORKER_MS + 10);
}

function addGuard(lifetime: Lifetime): WriteGuard {
  const { tab, ended } = lifetime;
  const guard = new WriteGuard(lifetime);
  guards.set(tab.id, guard);
  ended.addEventListener("abort", () => endGuard(guard, ended.reason));
  listen(ended, chrome.webNavigation.onCommitted, (at) => {
    if (at.tabId === tab.id && guards.get(tab.id) === guard)
      onCommitted(guard, at).catch(console.error);
  });
  return guard;
}

function endGuard(guard: WriteGuard, reason: EndReason): void {
  const { tab, isStrict, hasOnlooker } = guard;
  if (guards.get(tab.id) !== guard) return;
  const sandbox = sandboxOf(tab);
  if (sandbox?.isDry) {
    // Its page must not go on unguarded, whoever ends the guard. Rules alone would miss a write
    // that it makes as it is left, so the guard holds until the page is gone.
    const blocking = blocks.keep(tab.id, GUARDED_MS).catch(console.error);
    tab.debugger.mayDetach = blocking
      .then(() => sandbox.end())
      .finally(() => {
        if (guards.get(tab.id) === guard) guards.delete(tab.id);
        applyScope();
      })
      .catch(console.error);
    return;
  }
  if (reason === "onlooker" && isStrict) {
    guard.keepForOnlooker((later) => endGuard(guard, later));
    blocks.forget(tab.id);
    applyScope();
    return;
  }
  guards.delete(tab.id);
  if (reason === "user" || reason === "onlooker" || tab.isHandedOver) {
    guard.takenOverAt = Date.now();
    blocks.forget(tab.id);
    applyScope();
    return;
  }
  // After Stop, a timer of the last step may still be running.
  const blockedMs = isStrict || hasOnlooker ? guard.leftMs : 0;
  tab.debugger.mayDetach = blocks.keep(tab.id, blockedMs).catch(console.error);
}

async function unguard(tab: Tab): Promise<void> {
  const { tabIds, blocked } = scopeNow();
  blocks.forget(tab.id);
  guards.delete(tab.id);
  if (tabIds.includes(tab.id) || blocked.some(({ tabId }) => tabId === tab.id)) await enforce();
}

async function onCommitted(guard: WriteGuard, at: { frameId: number; url: string }) {
  const origin = originOf(at.url);
  if (!origin) return;
  const isTop = at.frameId === 0;
  if (isTop) [guard.topOrigin, guard.shutsSockets] = [origin, false];
  const earlier = isTop ? [] : guard.guardedOrigins;
  await setOrigins(guard, await guardedAmong(guard.cause.batch, [...earlier, origin]));
  if (isTop) await arm(guard, origin);
}

async function arm(guard: WriteGuard, origin: string | undefined): Promise<void> {
  const { tab, cause } = guard;
  if (guard.isStrict && (await may(cause.batch.agent, "act", origin)))
    await tab.debugger.attach().catch(ignoring("timeout"));
  if (guards.get(tab.id) === guard) await keeper.holder?.canHold(tab.id, guard.isStrict);
}

async function setOrigins(guard: WriteGuard, origins: string[]): Promise<void> {
  const hasChanged = `${origins}` !== `${guard.guardedOrigins}`;
  guard.guardedOrigins = origins;
  const enforcing = enforce();
  if (hasChanged) {
    const isSibling = ({ id = NO_TAB, url }: chrome.tabs.Tab) =>
      !guards.has(id) && origins.includes(originOf(url) ?? "");
    guard.siblingTabIds = (await chrome.tabs.query({}))
      .filter(isSibling)
      .flatMap((at) => at.id ?? []);
  }
  await enforcing;
}

function noDryRun(why: string): BridgeError {
  const message = `A dry run is not possible here: ${why}. This step did not run.`;
  return new BridgeError("unsupported_page", message);
}
