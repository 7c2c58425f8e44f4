// The requests of an audit: `survey_page` lists a page's actions, and gives what has happened in a
// sandbox since the last survey. `close_sandbox` ends that.

import type {
  CloseSandbox,
  Evidence,
  Stopped,
  Survey,
  SurveyPage,
} from "../../../protocol/generated.ts";
import { recorders } from "../../evidence/recorders.ts";
import type { Caller } from "../../permissions/access.ts";
import { clip } from "../../privacy/clip.ts";
import { redactUrl } from "../../privacy/redact.ts";
import { tabIdOf, tabNumberOf } from "../../state/tab-numbers.ts";
import { requireSandbox, sandboxOf } from "../../tab/sandbox/sandbox.ts";
import { markPageSeen } from "../../tab/seen-page.ts";
import { takeSnapshot } from "../../tab/snapshot.ts";
import type { Tab } from "../../tab/tab.ts";
import { chooseTab, tabById } from "../../tab/tabs.ts";
import { pageFacts } from "../facts.ts";
import { actionsOf } from "./actions.ts";

const MAX_URL_LENGTH = 300;
const UNGUARDED_WORKER =
  "The page runs a worker. Its requests were held, but not its changes to IndexedDB or its messages to other tabs.";

export async function surveyPage(request: SurveyPage, caller: Caller): Promise<Survey> {
  const { agent } = caller;
  const tab = await chooseTab(agent, request);
  const sandbox = request.sandboxed ? requireSandbox(tab, agent.id) : undefined;
  const snapshot = await takeSnapshot(tab, caller, "values");
  const listed = await actionsOf(snapshot);
  const { url, root } = snapshot;
  const survey = { tabId: tabNumberOf(tab.id), url, document: root.document.key, ...listed };
  if (!sandbox) return survey;
  markPageSeen(agent, tab, snapshot);
  if (sandbox.hasWorker) survey.limits.push(UNGUARDED_WORKER);
  const evidence = await takeEvidence(tab, caller);
  return { ...survey, evidence, stopped: sandbox.takeStopped().map((at) => disclose(tab, at)) };
}

/** Empties the log, which so never overflows. A request that is under way is told again later. */
async function takeEvidence(tab: Tab, caller: Caller): Promise<Evidence> {
  const tabId = tabNumberOf(tab.id);
  const { evidence } = await pageFacts(
    { type: "get_facts", tabId, controls: false, details: true },
    caller,
  );
  const log = recorders.logs.get(tab.id)?.get(caller.agent.id);
  if (!log) return evidence;
  const ended = evidence.requests?.filter(({ durationMs }) => durationMs !== undefined);
  log.requests = log.requests.filter(({ id }) => !ended?.some((told) => told.id === id));
  for (const kind of [
    "actions",
    "console",
    "toasts",
    "messages",
    "dialogs",
    "navigations",
  ] as const) {
    const last = evidence[kind]?.at(-1)?.at ?? 0;
    log[kind] = log[kind].filter(({ at }) => at > last) as never;
  }
  log.dropped = 0;
  return evidence;
}

function disclose(tab: Tab, stopped: Stopped): Stopped {
  // These hold the file itself.
  const what = stopped.what.replace(/^(data|blob):.*/s, "a file that the page made");
  const redacted = recorders.byTab.get(tab.id)?.secrets.redactUrl(what) ?? redactUrl(what);
  return { ...stopped, what: clip(redacted, MAX_URL_LENGTH).toWellFormed() };
}

export async function closeSandbox({ tabId }: CloseSandbox, { agent }: Caller) {
  const id = tabIdOf(tabId);
  const sandbox = id === undefined ? undefined : sandboxOf(tabById(id));
  if (sandbox?.setup.agentId === agent.id) await sandbox.end();
  return {};
}
