// Starts a navigation for a step, and waits until it is known what came of it.

import { assertNotConsentPage } from "../../protocol/consent-page.ts";
import { BridgeError } from "../../protocol/errors.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { staysWhenAsked } from "../engine/input/leave-shim.ts";
import { guardTab } from "../engine/navigation/guards.ts";
import { awaitLoad, type Baseline, baselineOf, LOAD_TIMEOUT_MS, settle } from "../engine/settle.ts";
import { ignoreBrowserError, ignoring } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";
import { assertGranted, may, originOf } from "../permissions/access.ts";
import { makeUsable } from "../tab/never-shown.ts";
import { OwnNavigation } from "../tab/own-navigation.ts";
import { awaitAppStart } from "./app-start.ts";

export const BLANK = "about:blank";
// How late the browser may tell that a load became a page or a download after all.
const LOAD_OUTCOME_TIMEOUT_MS = 3000;

type Start = () => Promise<unknown>;

/** `url` is where `start` leads, if that is known. */
export async function load(batch: Batch, url: string | undefined, start: Start): Promise<void> {
  const { tab, agent } = batch;
  const { status, discarded, width, url: current } = await tab.info();
  let begin = start;
  if (discarded || status === "unloaded") begin = () => startWithDebugger(batch, start);
  else if (await isStuck(batch)) {
    if (!url) throw tab.health.errorFor(tab.prompts.standingApp ? "prompt" : "unresponsive");
    await dropPage(batch);
    // Not from the history, which would lead back to the process that hangs.
    begin = () => chrome.tabs.update(tab.id, { url });
  } else if (tab.health.isDown && (await may(agent, "act", originOf(current)))) {
    await tab.debugger.attach();
  }
  tab.health.isDown = false;
  tab.prompts.standingApp = undefined;
  tab.prompts.refuse();
  await guardTab(batch);
  const ended = new AbortController();
  try {
    await follow(batch, new OwnNavigation(tab.id, url, ended.signal), begin);
  } finally {
    ended.abort();
  }
  // A page of another site has lost the size that a tab got without being shown.
  if (!width && (await may(agent, "act", tab.topFrame?.origin))) await tab.debugger.attach();
}

export async function isStuck({ tab }: Batch): Promise<boolean> {
  return !!tab.prompts.standingApp || (tab.health.isDown && !(await tab.health.answers()));
}

/**
 * A page of the same site would load in the process that hangs, and the browser's prompts outlast
 * it. An empty page has a process of its own. See test_a_hung_tab_is_named_and_reloads.
 */
export async function dropPage(batch: Batch): Promise<void> {
  const { tab } = batch;
  batch.markSent();
  await chrome.tabs.update(tab.id, { url: BLANK });
  const isBlank = async () => {
    const { url, status } = await tab.info();
    return url === BLANK && status === "complete";
  };
  if (!(await poll(batch.timeoutMs, isBlank))) {
    throw new BridgeError(
      "navigation_failed",
      "The tab's page does not let go. Use close_tab and open_tab, or handoff.",
    );
  }
  for (const frame of tab.openFrames()) frame.close();
  tab.traffic.loading = undefined;
  await tab.debugger.attach();
}

/** The debugger's commands get no answer until the tab has a page again. */
async function startWithDebugger({ tab }: Batch, start: Start): Promise<void> {
  if (chrome.debugger) await makeUsable(tab.id).catch(ignoreBrowserError);
  await start();
  await tab.debugger.attach().catch(ignoring("timeout"));
}

async function follow(batch: Batch, own: OwnNavigation, start: Start): Promise<void> {
  const { tab, agent } = batch;
  const { traffic, effects } = tab;
  const baseline = baselineOf(tab);
  const { navigations } = traffic;
  const { stays } = tab.dialogs;
  const { downloads } = effects;
  traffic.failure = undefined;
  batch.markSent();
  if (!(await staysWhenAsked(batch))) await start();
  const moved = () => traffic.navigations > navigations;
  const stayed = () => tab.dialogs.stays > stays;
  const hasStarted = () => traffic.loading || traffic.failure || moved() || stayed();
  if (!(await poll(batch.timeoutMs, hasStarted))) {
    throw new BridgeError(
      "outcome_unknown",
      "The tab has not left its page yet. It may be busy, or asking the person whether to leave.",
    );
  }
  if (stayed()) {
    throw new BridgeError(
      "navigation_failed",
      'The page asked to stay. To leave anyway, add "dialog":"accept" to the step.',
    );
  }
  if (!(await awaitLoad(batch))) {
    throw new BridgeError(
      "navigation_failed",
      `The site did not answer within ${LOAD_TIMEOUT_MS / 1000} s. The tab may still be loading.`,
    );
  }

  if (own.hasRival && !own.hasArrived) await awaitOwn(batch, own);
  assertNotClosed(batch, baseline);

  if (!moved() && !traffic.showsErrorPage) {
    // An address that is a file leaves the page as it was.
    const isKnown = () => moved() || effects.downloads > downloads;
    // Firefox calls a load aborted while the process that is to show it is busy.
    const isAsked = () =>
      traffic.requestsSince(baseline.at).some(({ isDocument, endedAt }) => isDocument && !endedAt);
    await poll(LOAD_TIMEOUT_MS, () => isKnown() || !isAsked() || batch.isInterrupted);
    await poll(LOAD_OUTCOME_TIMEOUT_MS, isKnown);
    if (effects.downloads > downloads) return;
    if (moved()) await awaitLoad(batch);
  }
  const frame = await chrome.webNavigation
    .getFrame({ tabId: tab.id, frameId: 0 })
    .catch(ignoreBrowserError);
  const isErrorPage = !frame || (frame.errorOccurred && !traffic.failure);
  if (!moved() || traffic.showsErrorPage || isErrorPage) throw notLoaded(traffic.failure);
  await settle(batch, baseline, "value");
  await awaitAppStart(batch);
  assertNoErrorPage(batch, baseline);
  const { url } = await tab.info();
  assertNotConsentPage(url);
  const origin = originOf(url);
  if (origin) await assertGranted(agent, "read", origin);
}

/** What has loaded so far was not the step's page. */
async function awaitOwn(batch: Batch, own: OwnNavigation): Promise<void> {
  const isOver = async () =>
    own.hasArrived || batch.isInterrupted || (await batch.tab.info()).status === "complete";
  if (own.isLatest) await poll(LOAD_TIMEOUT_MS, isOver);
  await awaitLoad(batch);
  if (!own.isReplaced) return;
  throw new BridgeError(
    "navigation_failed",
    "The page that you were leaving went somewhere else first, which cancelled this load. An earlier step may have caused that. Check where the tab is, and then repeat this step.",
  );
}

function assertNotClosed({ tab }: Batch, baseline: Baseline): void {
  // The browser may abort the load before it tells of the closing.
  const wasAborted = tab.closed.aborted && tab.traffic.failedLoads > baseline.failedLoads;
  if (tab.wasClosedLoading || wasAborted) throw notLoaded("the tab was closed first");
}

/** For a step that may have led to another page. */
export function assertNoErrorPage(batch: Batch, baseline: Baseline): void {
  assertNotClosed(batch, baseline);
  const { failure, failedLoads, showsErrorPage } = batch.tab.traffic;
  // A download, or an answer with no content, aborts the load and leaves the page as it was.
  if (failedLoads > baseline.failedLoads && showsErrorPage) throw notLoaded(failure);
}

function notLoaded(failure = "the browser shows an error"): BridgeError {
  return new BridgeError(
    "navigation_failed",
    `The page did not load: ${failure}. A form that was sent may still have arrived.`,
  );
}
