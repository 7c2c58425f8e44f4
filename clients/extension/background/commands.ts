// Carries out what the person does in the popup and on the settings page.

import type { Command, Overview, Reply } from "../protocol/commands.ts";
import { lasting, parseGrant } from "../protocol/grant-rules.ts";
import { firstProblem, type RelaySettings } from "../protocol/settings.ts";
import { clearLog, readLog } from "./activity-log.ts";
import { readSituation } from "./badge.ts";
import { connect, disconnect } from "./connection.ts";
import { blockSite, listGrants, removeGrant, setGrant } from "./grants.ts";
import { instanceId } from "./identity.ts";
import { readPolicy } from "./policy.ts";
import { presetsFile } from "./presets.ts";
import { bringQuestionsForward } from "./prompts.ts";
import { changeSettings, readSettings } from "./settings.ts";
import { resumeAgents, stopAgents } from "./stop.ts";

/** Never throws. */
export async function runCommand(command: Command): Promise<Reply> {
  try {
    await run(command);
    const log = command.command === "readLog" ? await readLog() : undefined;
    return { overview: await overview(), log };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

async function run(command: Command): Promise<void> {
  switch (command.command) {
    case "overview":
    case "readLog":
      return;
    case "start":
      assertValid(await readSettings());
      await changeSettings({ started: true });
      return connect();
    case "disconnect":
      // Side by side, so that the link ends at once even if the disk is slow or full.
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
      return clearLog();
    case "save":
      return save(command.relay);
    case "setSwitch":
      return changeSettings({ [command.name]: command.on });
    case "setGrant": {
      const grant = { ...command.grant, ...parseGrant(command.grant) };
      return setGrant(command.duration ? lasting(grant, command.duration, Date.now()) : grant);
    }
    case "removeGrant":
      return removeGrant(command.grant);
    case "blockSite":
      return blockSite(command.site);
  }
}

async function save({ url, token, label }: RelaySettings): Promise<void> {
  assertValid({ url, token, label });
  await changeSettings({ url, token, label });
  if ((await readSettings()).started) await connect();
}

function assertValid(relay: RelaySettings): void {
  const problem = firstProblem(relay);
  if (problem) throw new Error(problem);
}

async function overview(): Promise<Overview> {
  const { url, token, label, readOnly, privateWindows, noPrompt } = await readSettings();
  return {
    relay: { url, token, label },
    instanceId: await instanceId(),
    grants: await listGrants(),
    switches: { readOnly, privateWindows },
    policy: await readPolicy(),
    noPrompt,
    presetsProblem: (await presetsFile)?.problem,
    ...readSituation(),
  };
}
