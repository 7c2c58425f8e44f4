// The requests of an audit: `survey_page` lists a page's actions, and gives what has happened in a
// sandbox since the last survey. `close_sandbox` ends that.

import type {
  Agent,
  CloseSandbox,
  Evidence,
  Stopped,
  Survey,
  SurveyPage,
} from "../../../protocol/generated.ts";
import { evidenceOf } from "../../evidence/index.ts";
import { recorders } from "../../evidence/recorders.ts";
import { ignoring } from "../../lib/errors.ts";
import type { Caller } from "../../permissions/access.ts";
import { clip } from "../../privacy/clip.ts";
import { redactUrl } from "../../privacy/redact.ts";
import { tabIdOf, tabNumberOf } from "../../state/tab-numbers.ts";
import { awaitFirstRest, FIRST_REST_MS } from "../../tab/first-rest.ts";
import { requireSandbox, sandboxOf } from "../../tab/sandbox/sandbox.ts";
import { markPageSeen } from "../../tab/seen-page.ts";
import { type Snapshot, takeSnapshot } from "../../tab/snapshot.ts";
import type { Tab } from "../../tab/tab.ts";
import { chooseTab, tabById } from "../../tab/tabs.ts";
import { fitEvidence } from "../facts.ts";
import { actionsOf } from "./actions.ts";

// With the actions, it has to fit one frame.
const MAX_EVIDENCE_BYTES = 350_000;
const MAX_URL_LENGTH = 300;
const NO_SERVICE_WORKER =
  "The page ran without its site's service worker, so what that would send, or add to a request, was not seen.";
const STILL_FETCHING = `The page was still fetching ${FIRST_REST_MS / 1000} s after a load. What it shows later may be missing from the plan.`;

export async function surveyPage(request: SurveyPage, caller: Caller): Promise<Survey> {
  const { agent } = caller;
  const tab = await chooseTab(agent, request);
  const tabId = tabNumberOf(tab.id);
  if (!request.sandboxed) return { tabId, ...(await readPage(await takeSnapshot(tab, caller))) };
  const sandbox = requireSandbox(tab, agent.id);
  const hasRested = await awaitFirstRest(tab, caller);
  // A step may end on the browser's error page, and its evidence says why.
  const snapshot = await takeSnapshot(tab, caller).catch(ignoring("unsupported_page"));
  if (snapshot) markPageSeen(agent, tab, snapshot);
  const page = snapshot
    ? await readPage(snapshot)
    : { url: "", document: "", limits: [] as string[] };
  if (!hasRested) page.limits.push(STILL_FETCHING);
  if (sandbox.hasServiceWorker) page.limits.push(NO_SERVICE_WORKER);
  const evidence = await takeEvidence(tab, agent);
  const stopped = sandbox.takeStopped().map((at) => disclose(tab, at));
  return { tabId, ...page, evidence, stopped };
}

async function readPage(snapshot: Snapshot) {
  const { url, root } = snapshot;
  return { url, document: root.document.key, ...(await actionsOf(snapshot)) };
}

/** Empties the log, which so never overflows. A request that is under way is told again later. */
async function takeEvidence(tab: Tab, agent: Agent): Promise<Evidence> {
  const evidence = fitEvidence(
    await evidenceOf(tab, agent, true, { details: true }),
    MAX_EVIDENCE_BYTES,
  );
  const log = recorders.logs.get(tab.id)?.get(agent.id);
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
