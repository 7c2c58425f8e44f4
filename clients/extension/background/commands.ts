// Carries out what the person does in the popup and on the settings page.

import type { Command, Overview, Reply } from "../protocol/commands.ts";
import { parseGrant, withDuration } from "../protocol/grant-rules.ts";
import { parsePairingString } from "../protocol/pairing-string.ts";
import { allowsRelay } from "../protocol/policy.ts";
import { firstProblem, type RelaySettings, VALIDATORS } from "../protocol/settings.ts";
import { clearReceipt, readReceipt, undoForPerson } from "./handlers/receipt.ts";
import { resumeAgents, stopAgents } from "./handlers/stop.ts";
import {
  bindGrantsToBridge,
  listGrants,
  listPendingGrants,
  removeGrant,
  resolvePendingGrants,
  revokeScriptsOn,
  scriptGrants,
  setGrant,
  setSiteLevel,
} from "./permissions/grants.ts";
import { ownCommand, presetsFile } from "./permissions/presets.ts";
import { bringQuestionsForward } from "./permissions/prompts.ts";
import { listAllowedWrites, removeAllowedWrite } from "./permissions/writes/allowed-writes.ts";
import { platform } from "./platform/index.ts";
import { connect, connectIfStarted, disconnect, notifyServer } from "./relay/connection.ts";
import { decideConsent, lookUpConsent } from "./relay/oauth-consent.ts";
import { activityLog } from "./state/activity-log.ts";
import { readBadgeState } from "./state/badge.ts";
import { bridgeId, instanceId } from "./state/identity.ts";
import {
  abandonAttempt,
  acceptInvitation,
  pairingProblem,
  pairingState,
  unpair,
} from "./state/pairing/setup.ts";
import { readPolicy } from "./state/policy.ts";
import { changeSettings, readSettings } from "./state/settings.ts";
import { closeOwnTabs } from "./tab/close-own-tabs.ts";
import { listOwnTabs } from "./tab/own-tabs.ts";

/** Never throws. */
export async function runCommand(command: Command): Promise<Reply> {
  try {
    await run(command);
    const log = command.command === "readLog" ? await activityLog.read() : undefined;
    const receipt =
      command.command === "readReceipt" ? await readReceipt(command.query) : undefined;
    const consent =
      command.command === "lookUpConsent" ? await lookUpConsent(command.code) : undefined;
    return { overview: await overview(), log, receipt, consent };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

async function run(command: Command): Promise<void> {
  switch (command.command) {
    case "overview":
    case "readLog":
    case "readReceipt":
    case "lookUpConsent":
      return;
    case "start":
      if (!(await pairingState())) assertValid(await readSettings());
      await changeSettings({ started: true });
      return connect();
    case "disconnect":
      // These run in parallel, so that the link ends at once even if the disk is slow or full.
      await Promise.all([
        disconnect({ state: "disconnected" }),
        changeSettings({ started: false }),
      ]);
      return;
    case "stop":
      return stopAgents();
    case "resume":
      return resumeAgents();
    case "showQuestions":
      return bringQuestionsForward();
    case "clearLog":
      return clearReceipt();
    case "undo":
      return undoForPerson(command.stepId);
    case "save":
      return save(command.relay);
    case "pair":
      return pair(command.pairingString, command.label);
    case "rename":
      await rename(command.label);
      await notifyServer({ type: "pairing_rename", label: command.label || platform.name() });
      return connectIfStarted();
    case "cancelPairing":
      await abandonAttempt();
      return connectIfStarted();
    case "unpair":
      await notifyServer({ type: "pairing_end" });
      await disconnect({ state: "disconnected" });
      await bindGrantsToBridge();
      return unpair();
    case "decideConsent":
      return decideConsent(command.code, command.decision);
    case "setSwitch":
      return changeSettings({ [command.name]: command.on });
    case "setGrant": {
      const grant = { ...command.grant, ...parseGrant(command.grant) };
      return setGrant(command.duration ? withDuration(grant, command.duration, Date.now()) : grant);
    }
    case "removeGrant":
      return removeGrant(command.grant);
    case "removeScriptGrant":
      return scriptGrants.replace([command.grant], []);
    case "removeAllowedWrite":
      return removeAllowedWrite(command.allowed);
    case "setSiteLevel":
      // Otherwise the script grants would come back when the level is raised again.
      if (command.level !== "act") await revokeScriptsOn(command.site);
      return setSiteLevel(command.site, command.level);
    case "settleWaiting":
      return resolvePendingGrants(command.waiting, command.isConfirmed);
    case "closeOwnTabs":
      return closeOwnTabs(command.agentId);
  }
}

async function save({ url, token, label }: RelaySettings): Promise<void> {
  assertValid({ url, token, label });
  if (await pairingState()) throw new Error("This browser is paired. Unpair it to use a token.");
  await assertAllowed(url);
  const earlier = await bridgeId();
  await bindGrantsToBridge();
  await changeSettings({ url, token, label });
  await pairingProblem.update(() => "");
  if (!(await readSettings()).started) return;
  // Nothing of the earlier bridge may pass to agents of the new one.
  if (earlier !== (await bridgeId())) await disconnect({ state: "connecting" });
  await connect();
}

async function pair(pairingString: string, label: string): Promise<void> {
  const invitation = parsePairingString(pairingString);
  await assertAllowed(invitation.url);
  const current = await pairingState();
  if (current?.confirmed && current.id === invitation.id) {
    throw new Error(`This browser has used that string. “${ownCommand()} pair” makes a new one.`);
  }
  await rename(label);
  await bindGrantsToBridge();
  await acceptInvitation(invitation);
  // Runs, files and questions of the earlier set-up must not pass to agents of the new one.
  await disconnect({ state: "connecting" });
  await changeSettings({ started: true });
  await connect();
}

async function rename(label: string): Promise<void> {
  const problem = VALIDATORS.label(label);
  if (problem) throw new Error(`The name for this browser is too long. ${problem}`);
  await changeSettings({ label });
}

async function assertAllowed(url: string): Promise<void> {
  const policy = await readPolicy();
  if (allowsRelay(policy, url)) return;
  throw new Error(`Your organization allows only the relay at ${policy.relayUrl}.`);
}

function assertValid(relay: RelaySettings): void {
  const problem = firstProblem(relay);
  if (problem) throw new Error(problem);
}

async function overview(): Promise<Overview> {
  const { url, token, label, readOnly, privateWindows, askAcrossSites, noPrompt } =
    await readSettings();
  const pairing = await pairingState();
  return {
    relay: { url, token, label },
    instanceId: pairing?.id ?? (await instanceId()),
    pairing,
    pairingProblem: await pairingProblem.read(),
    grants: await listGrants(),
    scriptGrants: (await scriptGrants.list()).active,
    allowedWrites: await listAllowedWrites(),
    waiting: await listPendingGrants(),
    ownTabs: await listOwnTabs(),
    switches: { readOnly, privateWindows, askAcrossSites },
    policy: await readPolicy(),
    noPrompt,
    presetsProblem: presetsFile().problem,
    command: ownCommand(),
    testPage: presetsFile().presets.testPage,
    isPairedByFolder: presetsFile().presets.pair !== undefined,
    ...readBadgeState(),
  };
}
