// The service worker. Chromium wakes it only for listeners that are added as it loads.

import type { Command } from "../protocol/commands.ts";
import { PROMPT_PORT } from "../protocol/prompts.ts";
import { runCommand } from "./commands.ts";
import { stopAgents } from "./handlers/stop.ts";
import { applyPresets, presetsFile } from "./permissions/presets.ts";
import { bringQuestionsForward, onPromptPort, reviewQuestions } from "./permissions/prompts.ts";
import { retryAbortedStartPages } from "./platform/aborted-start-pages.ts";
import { platform } from "./platform/index.ts";
import { isOwnPage } from "./platform/senders.ts";
import { onAlarm, resumeConnection, reviewRelay } from "./relay/connection.ts";
import { clearTabBadges } from "./state/badge.ts";
import { enqueueCommand } from "./state/command-queue.ts";
import { isSetUp } from "./state/pairing/setup.ts";
import { showIfStopped } from "./state/stopped.ts";
import { dissolveIdleGroups } from "./tab/own-tabs.ts";

enqueueCommand(async () => {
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
  else enqueueCommand(run);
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
  if (area === "managed") setTimeout(enqueueCommand, 0, reviewRelay);
});

chrome.alarms.onAlarm.addListener(onAlarm);
chrome.alarms.onAlarm.addListener(dissolveIdleGroups);

// Being woken is all that is needed.
chrome.runtime.onStartup.addListener(() => {});

if (platform.kind === "chromium") {
  chrome.runtime.onStartup.addListener(retryAbortedStartPages);
  chrome.runtime.onInstalled.addListener(retryAbortedStartPages);
}

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  if (reason !== "install" || (await presetsFile) || (await isSetUp())) return;
  await chrome.tabs.create({ url: chrome.runtime.getURL("welcome.html") });
});
