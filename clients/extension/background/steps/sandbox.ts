// `open_tab` and `reload` for a batch that runs in a sandbox.

import { BridgeError } from "../../protocol/errors.ts";
import type { Sandbox } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { assertNoMask } from "../engine/targets/mask-guard.ts";
import { evidenceOf } from "../evidence/index.ts";
import { withTimeout } from "../lib/time.ts";
import { assertGranted, originOf } from "../permissions/access.ts";
import { platform } from "../platform/index.ts";
import { maskUrl } from "../privacy/urls.ts";
import { tabIdOf } from "../state/tab-numbers.ts";
import { runInPage } from "../tab/browser-tabs.ts";
import { requireSandbox, SandboxedTab, sandboxOf } from "../tab/sandbox/sandbox.ts";
import type { SandboxSetup } from "../tab/sandbox/scripts.ts";
import { acceptPage } from "../tab/seen-page.ts";
import { findTab } from "../tab/tabs.ts";
import { load } from "./load.ts";

const PAGE_TIMEOUT_MS = 2000;

/** A sandbox runs only the batches that are meant for it, and those run nowhere else. */
export function assertFitsSandbox({ tab, agent, sandbox, dryRun }: Batch): void {
  if (sandbox ? requireSandbox(tab, agent.id).isDry === !!dryRun : !sandboxOf(tab)) return;
  throw new BridgeError("browser_busy", "An audit is running in this tab. Use another one.");
}

export async function sourceOfSandbox(
  { agent, dryRun }: Batch,
  { sourceTabId, allowNavigation = false }: Sandbox,
  shownUrl: string,
): Promise<SandboxSetup> {
  if (platform.kind !== "chromium") throw noSandbox("it needs Chromium's debugger");
  // The tab may be closed by now, or be one of an earlier run of the browser.
  const sourceId = sourceTabId === undefined ? undefined : tabIdOf(sourceTabId);
  const source = sourceId === undefined ? undefined : await findTab(sourceId);
  const { id: tabId = -1, url = "", incognito } = source ?? {};
  if (incognito) throw noSandbox("a new tab would lack the login of a private window");
  const isUnchanged = !!url && maskUrl(url) === shownUrl;
  if (!isUnchanged) assertNoMask({ action: "open_tab", url: shownUrl });
  const origin = originOf(shownUrl) ?? "";
  const read = (wanted: string) =>
    self.origin === wanted ? Object.entries<string>(sessionStorage) : [];
  const reading =
    originOf(url) === origin
      ? runInPage({ tabId, frameId: 0 }, "ISOLATED", read, origin)
      : undefined;
  const session = await withTimeout(PAGE_TIMEOUT_MS, Promise.resolve(reading), () => undefined);
  return {
    agentId: agent.id,
    url: isUnchanged ? url : shownUrl,
    isDry: !!dryRun,
    allowsNavigation: allowNavigation,
    session: session ?? [],
  };
}

/** Makes a sandbox of the batch's tab, which is new and empty. */
export async function openSandbox(batch: Batch, setup: SandboxSetup): Promise<void> {
  const sandbox = new SandboxedTab(batch.tab, setup);
  try {
    if (!batch.tab.debugger.isAttached) throw noSandbox("the browser refuses the debugger");
    await sandbox.start();
    // From here on, the stack of a request has what came before an `await`.
    await evidenceOf(batch.tab, batch.agent, true, { details: true });
    await loadSandbox(batch);
  } catch (error) {
    await sandbox.end();
    throw error;
  }
}

export async function loadSandbox(batch: Batch): Promise<void> {
  const { tab, agent } = batch;
  const sandbox = requireSandbox(tab, agent.id);
  const { url } = sandbox.setup;
  await assertGranted(agent, "act", originOf(url) ?? url);
  // From the same address, one with a fragment would only be a jump within the page.
  if (url.includes("#") && tab.topFrame) {
    const moving = runInPage(tab.topFrame, "ISOLATED", () => history.replaceState(null, "", "/?-"));
    await withTimeout(PAGE_TIMEOUT_MS, moving, () => {});
  }
  await sandbox.whileLoading(() => load(batch, url, () => chrome.tabs.update(tab.id, { url })));
  acceptPage(agent, tab);
}

function noSandbox(why: string): BridgeError {
  return new BridgeError("unsupported_page", `An audit cannot run here: ${why}. Nothing ran.`);
}
