// When the first page opens by itself: only where a person has something to learn or to do there.

import { listPendingGrants } from "./permissions/grants.ts";
import { type PresetsChange, presetsFile } from "./permissions/presets.ts";
import { isSetUp } from "./state/pairing/setup.ts";

/** Call from the command queue, so that the presets have been applied. */
export async function welcomeAfterInstall(): Promise<void> {
  if (isAttended() && !(await isSetUp())) await openWelcome();
}

/** After a repair, the page is where the person confirms the grants of the lost pairing. */
export async function welcomeAfterPresets({ pairing }: PresetsChange): Promise<void> {
  if (!pairing || !isAttended()) return;
  const { grants, scriptGrants } = await listPendingGrants();
  if (pairing === "first" || grants.length + scriptGrants.length > 0) await openWelcome();
}

/**
 * A file that grants sites was written for a script, unless it offers a page to try. So may a broken
 * one have been.
 */
function isAttended(): boolean {
  const { presets, problem } = presetsFile();
  return !presets.noPrompt && !(presets.allow && !presets.testPage) && !problem;
}

async function openWelcome(): Promise<void> {
  const url = chrome.runtime.getURL("welcome.html");
  // A browser can run with no window.
  const hasWindow = (await chrome.windows.getAll({ windowTypes: ["normal"] })).length > 0;
  await (hasWindow ? chrome.tabs.create({ url }) : chrome.windows.create({ url }));
}
