// The side panel: what each agent does and did, with Stop and the questions that wait.

import type { NamedAgent, Overview } from "../protocol/commands.ts";
import { RECEIPT_SAVED_KEY, type Receipt } from "../protocol/receipt.ts";
import { drawOwnTabList } from "./agent-lists.ts";
import { byId, create, drawList, focusHeading, showText } from "./dom.ts";
import { offerExportAndClear } from "./log-buttons.ts";
import { drawEntries } from "./receipt-list.ts";
import { QUESTION_NAMES } from "./receipt-wording.ts";
import { agentName, describeStatus, pluralize, SHORT_NAME } from "./wording.ts";
import { send, watch } from "./worker.ts";

const PAGE_ENTRIES = 100;
const REDRAW_MS = 200;
// Nothing announces that a tab has left the page on which a step could be undone.
const REFRESH_MS = 15_000;

const agentSelect = byId<HTMLSelectElement>("agent");
let limit = PAGE_ENTRIES;
let oldestShown: number | undefined;
let isRedrawDue = false;
let lastQuery = 0;

watch(drawStatus);
offerExportAndClear();
void drawReceipt();
setInterval(redrawSoon, REFRESH_MS);
chrome.storage.onChanged.addListener((changes) => {
  if (["logWritten", "situation", RECEIPT_SAVED_KEY].some((key) => key in changes)) redrawSoon();
});

byId("show-questions").onclick = () => send({ command: "showQuestions" });
byId("older").onclick = async () => {
  limit += 2 * PAGE_ENTRIES;
  const last = byId("entries").lastElementChild;
  await drawReceipt();
  // The button has moved to the end of the new rows, or is gone.
  const next = (last?.isConnected && last.nextElementSibling) || byId("entries").lastElementChild;
  if (next instanceof HTMLElement) Object.assign(next, { tabIndex: -1 }).focus();
};
agentSelect.onchange = () => {
  [limit, oldestShown] = [PAGE_ENTRIES, undefined];
  void drawReceipt();
};

function drawStatus(overview: Overview): void {
  const { status, stopped, working } = overview;
  const started = status.state !== "disconnected";
  const agents = new Set(working.map(({ agent }) => agent.id)).size;
  const isWorking = agents > 0 && started && !stopped;
  const atWork = agents > 1 ? `${agents} agents at work` : "Agent at work";
  byId("status").dataset.state = started && stopped ? "stopped" : status.state;
  showText("headline", isWorking ? atWork : describeStatus(overview).headline);
  // One button for both, so that it keeps the keyboard's focus.
  showText("toggle", started ? (stopped ? "Resume" : "Stop all agents") : "");
  byId("toggle").className = stopped ? "primary" : "danger";
  byId("toggle").onclick = ({ detail: clicks }) => {
    // The second half of a double click on Stop must not resume.
    if (!stopped || clicks < 2) void send({ command: stopped ? "resume" : "stop" });
  };
  drawOwnTabList(overview);
}

function redrawSoon(): void {
  if (isRedrawDue) return;
  isRedrawDue = true;
  setTimeout(() => {
    isRedrawDue = false;
    void drawReceipt();
  }, REDRAW_MS);
}

async function drawReceipt(): Promise<void> {
  // New entries must not push out those that the person is reading.
  const isReading = scrollY > 0 || byId("entries").contains(document.activeElement);
  const keepFrom = isReading ? oldestShown : undefined;
  const query = { limit, keepFrom, agentId: agentSelect.value || undefined };
  const serial = ++lastQuery;
  const receipt = (await send({ command: "readReceipt", query }, "worker-error"))?.receipt;
  if (!receipt || serial !== lastQuery) return;
  const { entries, total, agents, questions } = receipt;
  oldestShown = entries.at(-1)?.time;
  limit = isReading ? Math.max(limit, entries.length) : limit;
  drawQuestions(questions);
  drawAgents(agents);
  drawEntries(entries);
  byId("empty").hidden = total > 0;
  const older = total - entries.length;
  showText("older", older ? `Show older (${older.toLocaleString("en")})` : "");
}

/** They are answered in the prompt window, which guards against a stray click or key. */
function drawQuestions(questions: Receipt["questions"]): void {
  const section = byId("questions");
  if (!questions.length && section.contains(document.activeElement)) focusHeading("headline");
  section.hidden = questions.length === 0;
  showText("question-count", `${pluralize(questions.length, "question")} for you`);
  drawList("question-list", questions, ({ kind, agent, origin }) =>
    create(
      "li",
      {},
      create(
        "p",
        {},
        `${QUESTION_NAMES.get(kind) ?? "Allow this?"} ${URL.parse(origin)?.host ?? ""}`,
      ),
      create("p", { className: "hint" }, agentName(agent, SHORT_NAME)),
    ),
  );
}

function drawAgents(agents: NamedAgent[]): void {
  const chosen = agentSelect.value;
  const all = agents.toSorted((one, other) => one.id.localeCompare(other.id));
  drawList("agent", [undefined, ...all], (agent) =>
    agent ? new Option(agentName(agent, SHORT_NAME), agent.id) : new Option("All agents", ""),
  );
  agentSelect.value = agents.some(({ id }) => id === chosen) ? chosen : "";
  agentSelect.hidden = agents.length < 2;
  if (agentSelect.value !== chosen) redrawSoon();
}
