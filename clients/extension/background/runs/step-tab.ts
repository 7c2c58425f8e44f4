// Which tab each step of a batch runs in.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent, Step } from "../../protocol/generated.ts";
import { levelOf } from "../../protocol/step-rules.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { currentTabOf, tabsActedIn, tabsAgentActedIn, tabUseOf } from "../state/conversations.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { listTabs } from "../tab/list-tabs.ts";
import { isOwnTab } from "../tab/own-tabs.ts";
import { activeTab, chooseTab, findTab } from "../tab/tabs.ts";
import { describeViewport } from "../tab/viewport.ts";
import { isRef } from "../view/refs.ts";

const AMBIGUOUS_FOR_MS = 10 * 60_000;
const MAX_LISTED = 8;

/** Moves the batch to the tab of its present step. `tabId` is the call's. */
export async function enterTabOfStep(batch: Batch, tabId: number | undefined): Promise<void> {
  const { agent, step, index, steps } = batch;
  if (step.action === "navigate" && !(await mayNavigateInPlace(batch, tabId)))
    steps[index] = { ...step, action: "open_tab" };
  if (batch.step.action === "open_tab") return;
  const ref = refOf(step);
  if (index > 0) return ref ? batch.moveTo(await chooseTab(agent, { ref })) : undefined;
  // Without a tab of its own, a batch starts where its first ref is.
  const firstRef = ref ?? (tabId === undefined ? refBeforeAnyTabStep(steps) : undefined);
  if (!firstRef && tabId === undefined && actsBeforeOpeningTab(steps))
    await assertTabIsClear(agent);
  await batch.moveTo(await chooseTab(agent, { ref: firstRef, tabId }));
}

/** A `viewport` before the step that opens the batch's tab means that tab, and not the person's. */
export async function isViewportOfNewTab(
  batch: Batch,
  tabId: number | undefined,
): Promise<boolean> {
  const { index, step, steps } = batch;
  if (index > 0 || tabId !== undefined || !describeViewport(step)) return false;
  const next = steps[1]?.action;
  return next === "open_tab" || (next === "navigate" && !(await mayNavigateInPlace(batch, tabId)));
}

/** For acting with neither `tabId` nor a ref, where the caller may be one of several. */
export async function assertTabIsClear(agent: Agent): Promise<void> {
  const tabIds = await tabsItMayMean(agent);
  // One that has closed counts too: its caller must not land in another's tab.
  if (tabIds.length < 2) return;
  const listed = (await listTabs(agent)).tabs;
  const open = [];
  for (const id of tabIds.reverse()) {
    const tabId = tabNumberOf(id);
    const { url, title } = listed.find((tab) => tab.tabId === tabId) ?? {};
    if (await findTab(id)) open.push({ tabId, url, title });
  }
  // With all of them closed, there is nothing to choose from, and `tab_not_found` follows.
  if (open.length === 0) return;
  throw new BridgeError(
    "ambiguous_tab",
    "This could mean several tabs, since this token may serve other chats too. Nothing ran. Pass the tabId that you mean.",
    { tabs: open.slice(0, MAX_LISTED) },
  );
}

async function tabsItMayMean(agent: Agent): Promise<number[]> {
  const since = Date.now() - AMBIGUOUS_FOR_MS;
  if (!agent.conversation) return tabsActedIn(agent, since);
  if (currentTabOf(agent) !== undefined) return [];
  // A new conversation may be the last one going on: some clients connect anew for every call.
  const tabIds = new Set([(await activeTab())?.id, ...tabsAgentActedIn(agent.id, since)]);
  const open = await Promise.all([...tabIds].map((id) => (id === undefined ? id : findTab(id))));
  return open.flatMap((tab) => tab?.id ?? []);
}

/** Only in a tab that the call names, or in one of the agent's own in which this caller works. */
async function mayNavigateInPlace(batch: Batch, named: number | undefined): Promise<boolean> {
  const { agent, index } = batch;
  if (index === 0 && named !== undefined) return true;
  const tabId = index === 0 ? currentTabOf(agent) : batch.currentTab?.id;
  if (tabId === undefined) return false;
  if (tabNumberOf(tabId) === named) return true;
  const tab = tabUseOf(agent, tabId)?.actedAt && (await findTab(tabId));
  return !!tab && isOwnTab(agent, tab);
}

function refOf({ ref, within, fields }: Step): string | undefined {
  return [ref, within, fields?.[0]?.[0]].find((text) => text !== undefined && isRef(text));
}

function refBeforeAnyTabStep(steps: Step[]): string | undefined {
  return steps.find((step) => step.ref || /_tab$|^navigate$/.test(step.action))?.ref;
}

function actsBeforeOpeningTab(steps: Step[]): boolean {
  const first = steps.find((step) => levelOf(step) !== "read");
  return !!first && first.action !== "open_tab";
}
