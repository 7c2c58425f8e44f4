// The service worker. Chromium wakes it only for listeners that are added as it loads.

import { isOwnPage, runCommand } from "./commands.ts";
import { onAlarm, resumeConnection } from "./connection.ts";
import { applyPresets, presetsFile } from "./presets.ts";
import { readSettings } from "./settings.ts";

// Start-up and the person's commands take turns, so that a Start cannot overtake a later Stop.
let lastTurn: Promise<unknown> = applyPresets().then(resumeConnection).catch(console.error);

chrome.runtime.onMessage.addListener((command, sender, reply) => {
  if (!isOwnPage(sender)) return false;
  lastTurn = lastTurn
    .then(() => runCommand(command))
    .then(reply)
    .catch(console.error);
  return true;
});

chrome.alarms.onAlarm.addListener(onAlarm);

// Being woken is all that is needed.
chrome.runtime.onStartup.addListener(() => {});

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  if (reason !== "install" || (await presetsFile) || (await readSettings()).token) return;
  await chrome.runtime.openOptionsPage();
});
