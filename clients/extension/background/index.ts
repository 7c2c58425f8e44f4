// The entry point of the service worker. It connects to the relay, and routes browser events and
// the person's commands to the folders beside it. Chromium wakes the worker only for listeners that
// are added as it loads, so they are added here.

import type { Command } from "../protocol/commands.ts";
import { PROMPT_PORT } from "../protocol/prompts.ts";
import { runCommand } from "./commands.ts";
import { stopAgents } from "./handlers/stop.ts";
import { checkFolder, FOLDER_ALARM, noteHowLoaded, startFromFolder } from "./own-folder.ts";
import { bringQuestionsForward, onPromptPort, reviewQuestions } from "./permissions/prompts.ts";
import { removeWritesOfLoweredSites } from "./permissions/writes/allowed-writes.ts";
import { retryAbortedStartPages } from "./platform/aborted-start-pages.ts";
import { platform } from "./platform/index.ts";
import { isOwnPage } from "./platform/senders.ts";
import { applyRelayPolicy, onAlarm, onEachAttempt } from "./relay/connection.ts";
import { clearTabBadges } from "./state/badge.ts";
import { enqueueCommand } from "./state/command-queue.ts";
import { RECEIPT_ALARM, receiptStore } from "./state/receipt-store.ts";
import { showIfStopped } from "./state/stopped.ts";
import { dissolveIdleGroups } from "./tab/own-tabs.ts";
import { closeOrphanedSandboxes } from "./tab/sandbox/sandbox.ts";
import { watchSockets } from "./tab/sockets.ts";
import { clearWorkMarks } from "./tab/work-marks.ts";
import { welcomeAfterInstall } from "./welcome.ts";

enqueueCommand(async () => {
  await Promise.all([showIfStopped(), clearTabBadges(), clearWorkMarks()]);
  await startFromFolder();
});
onEachAttempt(checkFolder);

// These commands skip the queue. Stop must act at once, and a queued Resume could undo a later Stop.
// A consent waits for the MCP server, and an undo for its page. Both would hold up other commands.
const UNQUEUED_COMMANDS: Command["command"][] = [
  "stop",
  "resume",
  "lookUpConsent",
  "decideConsent",
  "undo",
];

chrome.runtime.onMessage.addListener((command: Command, sender, reply) => {
  if (!isOwnPage(sender)) return false;
  const run = () => runCommand(command).then(reply).catch(console.error);
  if (UNQUEUED_COMMANDS.includes(command.command)) void run();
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
  // The timeouts let the caches see the change first.
  if (grants || settings || area === "managed") setTimeout(reviewQuestions);
  if (grants) setTimeout(() => removeWritesOfLoweredSites().catch(console.error));
  if (area === "managed") setTimeout(enqueueCommand, 0, applyRelayPolicy);
});

chrome.alarms.onAlarm.addListener(onAlarm);
chrome.alarms.onAlarm.addListener(({ name }) => name === FOLDER_ALARM && checkFolder());
chrome.alarms.onAlarm.addListener(dissolveIdleGroups);
chrome.alarms.onAlarm.addListener(({ name }) => name === RECEIPT_ALARM && receiptStore.save());
// Steps expire while the browser is closed or the extension is off, and the alarm may be lost then.
receiptStore.save().catch(console.error);

if (platform.kind !== "safari") watchSockets();
closeOrphanedSandboxes().catch(console.error);

// This listener only makes the browser start the worker.
chrome.runtime.onStartup.addListener(() => {});

if (platform.kind === "chromium") {
  chrome.runtime.onStartup.addListener(retryAbortedStartPages);
  chrome.runtime.onInstalled.addListener(retryAbortedStartPages);
}

chrome.runtime.onInstalled.addListener(({ reason }) => {
  enqueueCommand(() => noteHowLoaded(reason));
  if (reason === "install") enqueueCommand(welcomeAfterInstall);
});
