// What each agent set off in the tabs that it works in.

import { assertNotConsentPage } from "../../protocol/consent-page.ts";
import type { Agent, Evidence, SeenRequest, Step } from "../../protocol/generated.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { poll } from "../lib/time.ts";
import { assertGranted, type Caller, may, originOf } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { cutAtWord, redactUrl } from "../privacy/redact.ts";
import { isStopped } from "../state/stopped.ts";
import { type Tab, throwNotAWebPage } from "../tab/tab.ts";
import { disclose } from "./disclose.ts";
import { append, endsInGap, type LogsByAgent, NAVIGATION_ACTIONS, READ_ACTIONS } from "./log.ts";
import { deleteLogs, loadLogs } from "./session-store.ts";
import { TabRecorder } from "./tab-recorder.ts";

const IDLE_MS = 30 * 60_000;
const MAX_TABS = 20;
const SWEEP_ALARM = "evidence";

const recorders = new Map<number, TabRecorder>();
/** Also the logs of an earlier worker, whose watch begins again with an agent's next call. */
const logs = new Map<number, LogsByAgent>();
let stops = 0;

const restored = loadLogs()
  .then((left) => {
    for (const [tabId, ofTab] of left) logs.set(tabId, ofTab);
    sweep();
  })
  .catch(console.error);

chrome.alarms.onAlarm.addListener(({ name }) => {
  if (name === SWEEP_ALARM) void restored.then(sweep);
});

/** Starts to record if the tab is free. Gives only what this agent caused and may read, redacted. */
export async function evidenceOf(tab: Tab, agent: Agent): Promise<Evidence> {
  const stopsBefore = stops;
  if (await isStopped()) return {};
  tab.keepAlive();
  const origin = originOf((await tab.info()).url);
  if (!tab.isHandedOver && (await may(agent, "act", origin))) await tab.debugger.attach();
  const recorder = stops === stopsBefore ? await recorderFor(tab, agent) : undefined;
  if (!recorder) return {};
  await recorder.beginRead(agent);
  await recorder.catchUp();
  await recorder.save();
  return disclose(recorder, agent);
}

/** Whether the agent's evidence stops short of the present. */
export function hasRecordingStopped(tab: Tab, agent: Agent): boolean {
  const log = logs.get(tab.id)?.get(agent.id);
  return !!log && endsInGap(log);
}

/** Gives the requests that have only just started a moment to end. */
export async function awaitRequests(tab: Tab, milliseconds: number): Promise<void> {
  const since = Date.now() - milliseconds;
  const isYoung = ({ at }: SeenRequest) => at > since;
  await poll(milliseconds, () => !recorders.get(tab.id)?.requests.unfinished().some(isYoung));
}

/** Redacted. The grant is judged by the address alone, so that an error page has evidence too. */
export async function readableUrl(tab: Tab, { agent }: Caller): Promise<string> {
  const { url = "", pendingUrl = "" } = await tab.info();
  const address = originOf(url) ? url : pendingUrl || url;
  assertNotConsentPage(address);
  await assertGranted(agent, "read", originOf(address) ?? throwNotAWebPage(), tab.id);
  return recorders.get(tab.id)?.secrets.redactUrl(address) ?? redactUrl(address);
}

/** Before each step. Without one, as for a script, the agent may do anything to the tab. */
export async function beginEvidence(tab: Tab, agent: Agent, step?: Step): Promise<void> {
  const recorder = await recorderFor(tab, agent);
  if (!recorder) return;
  const loads = !step || NAVIGATION_ACTIONS.test(step.action);
  await recorder.beginStep(
    agent,
    loads ? "loading" : READ_ACTIONS.test(step.action) ? undefined : "acting",
  );
  // The page answers in order, so this is ahead of the step without holding it up.
  void recorder.collectSecrets(false);
}

/** After each step. `outcome` is `ok`, `no_effect` or an error code. */
export function recordStep(tab: Tab, agent: Agent, step: Step, outcome: string): void {
  const recorder = recorders.get(tab.id);
  if (!recorder) return;
  const at = recorder.stepBeganAt ?? Date.now();
  append(recorder.logOf(agent), "actions", {
    at,
    durationMs: Date.now() - at,
    action: step.action,
    target: targetOf(step),
    outcome,
    origin: recorder.origin,
  });
  recorder.endStep();
}

async function forgetEvidence(): Promise<void> {
  stops++;
  await restored;
  await forget([...logs.keys()]);
}

async function recorderFor(tab: Tab, agent: Agent): Promise<TabRecorder | undefined> {
  const stopsBefore = stops;
  await restored;
  if (stops !== stopsBefore || tab.isHandedOver) return undefined;
  sweep();
  let recorder = recorders.get(tab.id);
  if (!recorder) {
    if (!recorders.size) {
      void chrome.alarms.create(SWEEP_ALARM, { periodInMinutes: 1 });
      chrome.tabs.onRemoved.addListener(forgetClosed);
    }
    recorder = new TabRecorder(tab, logs.get(tab.id) ?? new Map());
    recorders.set(tab.id, recorder);
    logs.set(tab.id, recorder.logs);
  }
  // With no log in use, the next sweep would end the watch.
  recorder.logOf(agent);
  return recorder;
}

function sweep(): void {
  const usedAt = (ofTab: LogsByAgent) =>
    Math.max(0, ...[...ofTab.values()].map((log) => log.usedAt));
  const isOld = (moment: number) => Date.now() - moment > IDLE_MS;
  const newestFirst = [...logs].sort(([, one], [, other]) => usedAt(other) - usedAt(one));
  const old = newestFirst.filter(([, ofTab], at) => at >= MAX_TABS || isOld(usedAt(ofTab)));
  for (const [tabId, ofTab] of logs) {
    for (const [agentId, log] of ofTab)
      if (isOld(log.usedAt) && ofTab.delete(agentId)) recorders.get(tabId)?.scheduleSave();
  }
  if (old.length) void forget(old.map(([tabId]) => tabId));
}

function forgetClosed(tabId: number): void {
  if (logs.has(tabId)) void forget([tabId]);
}

async function forget(tabIds: number[]): Promise<void> {
  for (const tabId of tabIds) {
    recorders.get(tabId)?.end();
    recorders.delete(tabId);
    logs.delete(tabId);
  }
  if (!recorders.size) chrome.tabs.onRemoved.removeListener(forgetClosed);
  if (!logs.size) void chrome.alarms.clear(SWEEP_ALARM);
  await deleteLogs(tabIds);
}

function targetOf({ ref, label, text, role, name, url, fields, x, y }: Step): string {
  if (url) return cutAtWord(url, 1000);
  const named = ref ?? label ?? text ?? (role && `${role} ${name ?? ""}`.trim());
  const point = x === undefined ? "" : `${x},${y}`;
  return clip(named ?? fields?.map(([field]) => field).join(", ") ?? point, 100);
}

ownedByConnection({ clear: forgetEvidence });
