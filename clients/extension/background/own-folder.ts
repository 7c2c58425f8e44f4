// An unpacked extension follows its folder. It applies new presets at once, and takes a new build by
// reloading itself when that costs nobody anything.

import { hidesSecrets } from "./engine/targets/flow-secrets.ts";
import { isHoldingWrites, writesRestored } from "./engine/writes/enforcement.ts";
import { msSinceLastRequest } from "./handlers/requests.ts";
import { applyPresets, type PresetsChange } from "./permissions/presets.ts";
import { platform } from "./platform/index.ts";
import { Stored } from "./platform/stored.ts";
import { connectIfStarted, disconnect, resumeConnection } from "./relay/connection.ts";
import { hasRuns } from "./runs/runs.ts";
import { activityLog } from "./state/activity-log.ts";
import { readBadgeState } from "./state/badge.ts";
import { buildInFolder, RUNNING_BUILD } from "./state/build.ts";
import { enqueueCommand } from "./state/command-queue.ts";
import { receiptStore } from "./state/receipt-store.ts";
import { welcomeAfterPresets } from "./welcome.ts";

export const FOLDER_ALARM = "own folder";
// Under the 30 s after which Chromium stops an idle worker, which would then start for each look.
const LOOK_SECONDS = 20;
// An agent that has just had an answer may be about to ask for a run's outcome or a file's next part.
const QUIET_MS = 5000;
// Also edge:// and brave://.
const EXTENSIONS_PAGE = /^(?!http)[a-z]+:\/\/extensions\//;

const isUnpacked = chrome.management
  ?.getSelf()
  .then(({ installType }) => installType === "development");
const loadedByHand = new Stored("loadedByHand", false);
/** The last reload's builds. One that did not bring the new build is not tried again. */
const lastReload = new Stored("lastReload", "");
let cannotSave = false;

/** For a new worker, from the command queue. */
export async function startFromFolder(): Promise<void> {
  const change = await applyPresets();
  await (change.isNewConnection ? connectIfStarted() : resumeConnection());
  await welcomeAfterPresets(change);
  if (!(await isUnpacked)) return;
  await chrome.alarms.create(FOLDER_ALARM, { periodInMinutes: LOOK_SECONDS / 60 });
  checkFolder();
}

export function checkFolder(): void {
  enqueueCommand(async () => {
    const build = (await isUnpacked) && (await buildInFolder());
    if (!build) return;
    if (await reloadFor(build)) return;
    await followPresets(await applyPresets());
  });
}

/**
 * Chromium turns off an extension that reloads itself while developer mode is off, and no API tells
 * the mode. "Load unpacked" needs it, and is pressed on the extensions page. `--load-extension` needs
 * neither. See test_loaded_from_the_command_line_it_stays_online_and_upgrades_at_a_restart.
 */
export async function noteHowLoaded(reason: string): Promise<void> {
  const tabs = await chrome.tabs.query({ status: "complete" });
  const isByHand = tabs.some(({ url = "" }) => EXTENSIONS_PAGE.test(url));
  if (isByHand || reason === "install") await loadedByHand.update(() => isByHand);
}

async function followPresets(change: PresetsChange): Promise<void> {
  // Runs, files and questions of the earlier set-up must not pass to agents of the new one.
  if (change.isNewBridge) await disconnect({ state: "connecting" });
  if (change.isNewConnection) await connectIfStarted();
  await welcomeAfterPresets(change);
}

/** Whether the extension is about to reload. */
async function reloadFor(build: string): Promise<boolean> {
  const last = await lastReload.read();
  if (build === RUNNING_BUILD) {
    if (last) await lastReload.update(() => "");
    return false;
  }
  const reload = `${RUNNING_BUILD} to ${build}`;
  const survivesReload = platform.kind !== "chromium" || (await loadedByHand.read());
  await writesRestored;
  // A reload empties session storage, and a page may still show a secret that is listed there.
  if (reload === last || cannotSave || !survivesReload || (await hidesSecrets()) || !isIdle())
    return false;
  try {
    // This closes the link before it waits for anything, so no request can start after the check.
    await disconnect({ state: "connecting" });
    await Promise.all([activityLog.save(), receiptStore.save()]);
    if ((await buildInFolder()) === build) {
      await lastReload.update(() => reload);
      chrome.runtime.reload();
      return true;
    }
  } catch (error) {
    // A full disk must not leave the browser offline.
    cannotSave = true;
    console.error(error);
  }
  await connectIfStarted();
  return false;
}

function isIdle(): boolean {
  const { questions, working } = readBadgeState();
  const isBusy = questions > 0 || working.length > 0 || hasRuns() || isHoldingWrites();
  return !isBusy && msSinceLastRequest() > QUIET_MS;
}
