// The service worker. Chromium wakes it only for listeners that are added as it loads.

import type { Command } from "../protocol/commands.ts";
import { PROMPT_PORT } from "../protocol/prompts.ts";
import { clearTabBadges } from "./badge.ts";
import { runCommand } from "./commands.ts";
import { onAlarm, resumeConnection, reviewRelay } from "./connection.ts";
import { inTurn } from "./in-turn.ts";
import { restartLostStarts } from "./lost-starts.ts";
import { dissolveIdleGroups } from "./page/own-tabs.ts";
import { isSetUp } from "./pairing/setup.ts";
import { platform } from "./platform/index.ts";
import { applyPresets, presetsFile } from "./presets.ts";
import { bringQuestionsForward, onPromptPort, reviewQuestions } from "./prompts.ts";
import { isOwnPage } from "./senders.ts";
import { showIfStopped, stopAgents } from "./stop.ts";

inTurn(async () => {
  await Promise.all([applyPresets(), showIfStopped(), clearTabBadges()]);
  await resumeConnection();
});

// Stop waits for nothing. Nor does Resume, which could otherwise undo a later Stop. A consent
// waits for the MCP server, and nothing may wait for that.
const OUT_OF_TURN: Command["command"][] = ["stop", "resume", "lookUpConsent", "decideConsent"];

chrome.runtime.onMessage.addListener((command: Command, sender, reply) => {
  if (!isOwnPage(sender)) return false;
  const run = () => runCommand(command).then(reply).catch(console.error);
  if (OUT_OF_TURN.includes(command.command)) void run();
  else inTurn(run);
  return true;
});

chrome.runtime.onConnect.addListener((port) => {
  if (port.name === PROMPT_PORT) onPromptPort(port);
});

chrome.commands?.onCommand.addListener((name) => {
  if (name === "stop") void stopAgents();
  if (name === "show-question") void bringQuestionsForward();
});

// The bar that Chromium shows while an agent works has a Cancel button.
chrome.debugger?.onDetach.addListener((_, reason) => {
  if (reason === "canceled_by_user") void stopAgents();
});

chrome.storage.onChanged.addListener(({ grants, settings }, area) => {
  // Later, so that the caches have heard of the change too.
  if (grants || settings || area === "managed") setTimeout(reviewQuestions);
  if (area === "managed") setTimeout(inTurn, 0, reviewRelay);
});

chrome.alarms.onAlarm.addListener(onAlarm);
chrome.alarms.onAlarm.addListener(dissolveIdleGroups);

// Being woken is all that is needed.
chrome.runtime.onStartup.addListener(() => {});

if (platform.kind === "chromium") {
  chrome.runtime.onStartup.addListener(restartLostStarts);
  chrome.runtime.onInstalled.addListener(restartLostStarts);
}

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  if (reason !== "install" || (await presetsFile) || (await isSetUp())) return;
  await chrome.tabs.create({ url: chrome.runtime.getURL("welcome.html") });
});
