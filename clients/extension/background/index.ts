// The service worker. Chromium wakes it only for listeners that are added as it loads.

import type { Command } from "../protocol/commands.ts";
import { PROMPT_PORT } from "../protocol/prompts.ts";
import { clearTabBadges } from "./badge.ts";
import { runCommand } from "./commands.ts";
import { onAlarm, resumeConnection } from "./connection.ts";
import { restartLostStarts } from "./lost-starts.ts";
import { platform } from "./platform/index.ts";
import { applyPresets, presetsFile } from "./presets.ts";
import { onPromptPort, reviewQuestions } from "./prompts.ts";
import { isOwnPage } from "./senders.ts";
import { readSettings } from "./settings.ts";
import { showIfStopped, stopAgents } from "./stop.ts";

// Start-up and the person's commands take turns, so that a Start cannot overtake a later Disconnect.
let lastTurn: Promise<unknown> = Promise.all([applyPresets(), showIfStopped(), clearTabBadges()])
  .then(resumeConnection)
  .catch(console.error);

chrome.runtime.onMessage.addListener((command: Command, sender, reply) => {
  if (!isOwnPage(sender)) return false;
  const run = () => runCommand(command).then(reply).catch(console.error);
  // Stop waits for nothing. Nor does Resume, which could otherwise undo a later Stop.
  if (command.command === "stop" || command.command === "resume") void run();
  else lastTurn = lastTurn.then(run);
  return true;
});

chrome.runtime.onConnect.addListener((port) => {
  if (port.name === PROMPT_PORT) onPromptPort(port);
});

chrome.commands?.onCommand.addListener((name) => {
  if (name === "stop") void stopAgents();
});

// The bar that Chromium shows while an agent works has a Cancel button.
chrome.debugger?.onDetach.addListener((_, reason) => {
  if (reason === "canceled_by_user") void stopAgents();
});

chrome.storage.onChanged.addListener(({ grants, settings }, area) => {
  // Later, so that the caches have heard of the change too.
  if (grants || settings || area === "managed") setTimeout(reviewQuestions);
});

chrome.alarms.onAlarm.addListener(onAlarm);

// Being woken is all that is needed.
chrome.runtime.onStartup.addListener(() => {});

if (platform.kind === "chromium") {
  chrome.runtime.onStartup.addListener(restartLostStarts);
  chrome.runtime.onInstalled.addListener(restartLostStarts);
}

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  if (reason !== "install" || (await presetsFile) || (await readSettings()).token) return;
  await chrome.tabs.create({ url: chrome.runtime.getURL("welcome.html") });
});
