// Carries out what the person does in the popup and on the set-up page.

import type { Command, Overview, Reply } from "../protocol/commands.ts";
import { parseGrant } from "../protocol/grant-rules.ts";
import { firstProblem, type RelaySettings } from "../protocol/settings.ts";
import { connect, disconnect } from "./connection.ts";
import { listGrants, removeGrant, revokeSite, setGrant } from "./grants.ts";
import { instanceId } from "./identity.ts";
import { presetsFile } from "./presets.ts";
import { changeSettings, readSettings } from "./settings.ts";
import { readStatus } from "./status.ts";

/** A content script has our id too, but the origin of its page. */
export function isOwnPage(sender: chrome.runtime.MessageSender): boolean {
  return sender.id === chrome.runtime.id && sender.origin === location.origin;
}

/** Never throws. */
export async function runCommand(command: Command): Promise<Reply> {
  try {
    await run(command);
    return { overview: await overview() };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

async function run(command: Command): Promise<void> {
  switch (command.command) {
    case "overview":
      return;
    case "start":
      assertValid(await readSettings());
      await changeSettings({ started: true });
      return connect();
    case "stop":
      // Side by side, so that the link ends at once even if the disk is slow or full.
      await Promise.all([disconnect({ state: "stopped" }), changeSettings({ started: false })]);
      return;
    case "save":
      return save(command.relay);
    case "setGrant":
      return setGrant(parseGrant(command.grant));
    case "removeGrant":
      return removeGrant(command.grant);
    case "revokeSite":
      return revokeSite(command.site);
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
  const { url, token, label } = await readSettings();
  return {
    status: await readStatus(),
    relay: { url, token, label },
    instanceId: await instanceId(),
    grants: await listGrants(),
    presetsProblem: (await presetsFile)?.problem,
  };
}
