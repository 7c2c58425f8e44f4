// The viewports that agents believe they have, each with the cause to give if it is gone. This
// outlives the worker and Stop, so that no agent takes the person's layout for its own.

import { Stored } from "../platform/stored.ts";

type Causes = [key: string, cause: string][];

const MAX_KEPT = 200;

const stored = new Stored<Causes>("viewports", [], chrome.storage.session);
// Reads wait for this, so that they see a change that has only just begun.
let saving: Promise<unknown> = Promise.resolve();

export function noteViewport(tabId: number, agentId: string, cause: string): Promise<unknown> {
  return replace(`${tabId} ${agentId}`, cause);
}

export function forgetViewport(tabId: number, agentId: string): Promise<unknown> {
  return replace(`${tabId} ${agentId}`);
}

export async function takeUndoneViewport(
  tabId: number,
  agentId: string,
): Promise<string | undefined> {
  await saving;
  const cause = new Map(await stored.read()).get(`${tabId} ${agentId}`);
  if (cause) await forgetViewport(tabId, agentId);
  return cause;
}

function replace(key: string, cause?: string): Promise<unknown> {
  const added: Causes = cause ? [[key, cause]] : [];
  const change = (all: Causes) =>
    [...all.filter(([other]) => other !== key), ...added].slice(-MAX_KEPT);
  saving = stored.update(change).catch(console.error);
  return saving;
}
