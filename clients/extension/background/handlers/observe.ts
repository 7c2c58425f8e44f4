// The `observe` request: take a snapshot, make the view that was asked for, and page it.

import { BridgeError } from "../../protocol/errors.ts";
import { type Agent, LIMITS, type Observe } from "../../protocol/generated.ts";
import { lostValues } from "../engine/kept-values.ts";
import { type Caller, may } from "../permissions/access.ts";
import { platform } from "../platform/index.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { openPdfTab, readFile } from "../tab/file-reader.ts";
import { ScriptsRefused } from "../tab/frame.ts";
import { pageToolsOf } from "../tab/page-tools.ts";
import { markPageSeen } from "../tab/seen-page.ts";
import { nodeByRef, type Snapshot, sourceOf, takeSnapshot } from "../tab/snapshot.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { chooseTab } from "../tab/tabs.ts";
import { deltaView, isNewPage, type Look, newPageView } from "../view/changes.ts";
import {
  type CachedView,
  cacheView,
  cursorAt,
  newView,
  openCursor,
  type ViewSource,
} from "../view/cursors.ts";
import { lastSeenLines, rememberSeenLines } from "../view/delta.ts";
import { type FileText, linesOfFile, searchFile } from "../view/file-view.ts";
import { type Entry, type Line, linesOf, markDuplicateNames } from "../view/lines.ts";
import { markdownOf } from "../view/markdown.ts";
import { subtreeOf, type TreeNode } from "../view/nodes.ts";
import { outline } from "../view/outline/index.ts";
import { fitPage, type Page, type Position, START, type View } from "../view/paging.ts";
import { Pattern } from "../view/pattern.ts";
import {
  isNoMatch,
  type Search,
  search,
  searchBlocks,
  searchByPattern,
  withRole,
} from "../view/query.ts";
import { rememberShown, seenSite } from "../view/seen-site.ts";
import { hasUnloadedRows } from "../view/table.ts";
import { clipToTokens, resultCost, resultJson, tokenCost } from "../view/tokens.ts";
import { toolSection } from "../view/tool-lines.ts";
import { trimEffects } from "../view/trim-effects.ts";
import { reactView } from "./inspect/react.ts";
import { storageView } from "./inspect/storage.ts";

const PAGE_REGEX_MS = 2000;
const FILE_REGEX_MS = 10_000;

export async function observe(request: Observe, caller: Caller): Promise<object> {
  const { agent } = caller;
  const maxTokens = request.maxTokens ?? LIMITS.DEFAULT_TOKENS;
  const searchWithin = (ms: number): Search => ({
    query: request.query,
    pattern: request.regex === undefined ? undefined : new Pattern(request.regex, ms),
  });
  const wanted = searchWithin(PAGE_REGEX_MS);
  const answer = (
    view: CachedView,
    from: Position,
    extra = {},
    onShown?: (entries: Entry[]) => void,
  ) => {
    const header = { ...resultHeader(view.source, maxTokens), ...extra };
    let shown = 0;
    const toData = ({ text, next }: Page) => {
      shown = next?.index ?? view.entries.length;
      return { ...header, view: text, cursor: next && cursorAt(view, next) };
    };
    const limit = { tokens: maxTokens, bytes: request.maxBytes };
    const data = fitPage(view, from, limit, toData, resultJson);
    onShown?.(view.entries.slice(from.index, shown));
    if (data.cursor) cacheView(agent, view);
    return data;
  };
  const answerFile = async ([file, source]: [FileText, ViewSource]) => {
    const entries = await (request.query || request.regex
      ? searchFile(file, searchWithin(FILE_REGEX_MS))
      : linesOfFile(file));
    const { charset, charsetNote } = file;
    return answer(newView({ entries }, source), START, { charset, charsetNote });
  };

  if (request.cursor) return answer(...(await openCursor(agent, request.cursor)));
  if (request.file) return answerFile(await readFile(caller, request.file, request.charset));

  assertFiltersFitMode(request);
  const tab = await chooseTab(agent, request);
  const top = await retryAcrossNavigation(() => tab.enter(caller, "read")).catch(async (error) => {
    if (!(error instanceof ScriptsRefused) || tab.traffic.showsErrorPage) throw error;
    if (!(await platform.showsViewer?.(tab.id))) throw error;
  });
  if (!top || top.contentType === "application/pdf")
    return answerFile(await openPdfTab(caller, tab));
  // Only the debugger sees click listeners. It stays off sites where the agent may not act.
  if (await may(agent, "act", top.origin)) await tab.debugger.attach();

  if (request.mode === "react" || request.mode === "storage") {
    return retryAcrossNavigation(async () => {
      const snapshot = await takeSnapshot(tab, caller);
      const view =
        request.mode === "react"
          ? await reactView(snapshot, await scopeOf(request, snapshot), wanted)
          : await storageView(tab, caller, snapshot, wanted);
      return answer(newView(view, sourceOf(snapshot)), START);
    });
  }

  const snapshot = await takeSnapshot(tab, caller);
  const source = sourceOf(snapshot);
  const scope = await scopeOf(request, snapshot);
  const lines = linesOf(snapshot.root);
  const { root, url, title } = snapshot;
  const [before, site] = [lastSeenLines(agent, tab.id), seenSite(agent, tab.id, url)];
  const effects = trimEffects(
    await tab.effects.drain(agent, snapshot.url, await lostValues(agent, tab)),
    maxTokens / 4,
  );
  const extra = Object.keys(effects).length ? { effects } : {};
  const room =
    maxTokens -
    resultCost({ ...resultHeader(source, maxTokens), ...extra, view: "", cursor: "c123456.123" });
  const view =
    request.mode === "delta"
      ? changesOf({ root, url, title, lines, before, site }, room, effects)
      : await withTools(agent, request, wanted, snapshot, room, (left) =>
          viewOf(request, wanted, scope, scope === root ? lines : linesOf(scope), url, left),
        );
  rememberSeenLines(agent, root, lines);
  markPageSeen(agent, tab, snapshot);
  return answer(newView(view, source), START, extra, (shown) =>
    rememberShown(agent, tab.id, snapshot, shown),
  );
}

function changesOf(look: Look, room: number, effects: object): View {
  if (!isNewPage(look)) return entriesOr(deltaView(look, {}).entries, "No change.");
  const heading = look.before ? "New page:" : "First look:";
  return newPageView(look, heading, [room, room], { effects });
}

function assertFiltersFitMode({ mode, query, regex, role, ref, charset }: Observe): void {
  const problem =
    (charset && "A charset is for a text file. Give it together with file.") ||
    (mode === "delta" &&
      (query || regex || role || ref) &&
      "A delta covers the whole page. Leave out query, regex, role and ref.") ||
    (mode === "storage" && (role || ref) && "Storage has no elements. Leave out role and ref.") ||
    (mode === "react" && role && "Components have no role. Narrow them with query or ref.");
  if (problem) throw new BridgeError("invalid_tool_input", problem);
}

async function scopeOf({ ref }: Observe, snapshot: Snapshot): Promise<TreeNode> {
  return ref ? subtreeOf(await nodeByRef(snapshot, ref)) : snapshot.root;
}

function resultHeader({ tabId, url, title }: ViewSource, maxTokens: number) {
  const titleTokens = Math.min(80, maxTokens / 7);
  return {
    tabId: tabNumberOf(tabId),
    url: clipToTokens(url, Math.max(titleTokens, maxTokens / 10)),
    title: clipToTokens(title, titleTokens),
    untrusted: true,
  };
}

/** The page's tools lead a view of the whole page, and have a view of their own by their role. */
async function withTools(
  agent: Agent,
  { mode, ref, role }: Observe,
  wanted: Search,
  { frames }: Snapshot,
  room: number,
  viewWithin: (room: number) => Promise<View>,
): Promise<View> {
  const areAskedFor = role?.toLowerCase() === "tool";
  if (!areAskedFor && (ref || role || mode === "text")) return viewWithin(room);
  const offered = await pageToolsOf(agent, frames);
  const tools = await toolSection(offered, wanted, areAskedFor ? undefined : room / 3);
  if (areAskedFor) return entriesOr(tools, "No tool was found.");
  if (!tools.length) return viewWithin(room);
  const view = await viewWithin(room - tokenCost(tools.join("\n")));
  if ((wanted.query || wanted.pattern) && isNoMatch(view)) return { entries: tools };
  const firstPage = view.firstPage && view.firstPage + tools.length;
  return { entries: [...tools, ...view.entries], firstPage };
}

async function viewOf(
  { mode = "outline", role }: Observe,
  wanted: Search,
  scope: TreeNode,
  lines: Line[],
  url: string,
  room: number,
): Promise<View> {
  const { query, pattern } = wanted;
  if (mode === "text" && !role) {
    const blocks = markdownOf(scope, url);
    return query || pattern ? searchBlocks(blocks, wanted) : entriesOr(blocks, "No visible text.");
  }
  const ofRole = role ? withRole(lines, role) : lines;
  const controlsOnly = mode === "controls" || !!role;
  if (pattern) return searchByPattern(ofRole, pattern, controlsOnly, query);
  if (query) return search(ofRole, query, controlsOnly);
  if (role) return entriesOr(markDuplicateNames(ofRole), "Nothing has this role.");
  if (mode === "controls") return entriesOr(controlsOf(lines), "No controls.");
  return lines.length ? outline(lines, room) : { entries: ["Nothing is on show."] };
}

/** With the regions that say why controls are missing or out of reach. */
function controlsOf(lines: Line[]): Line[] {
  const explains = ({ kind, node }: Line) =>
    kind === "region" &&
    (!!node.layer || hasUnloadedRows(node) || (node.role === "frame" && !!node.states));
  return markDuplicateNames(lines.filter((line) => line.kind === "control" || explains(line)));
}

function entriesOr(entries: View["entries"], fallback: string): View {
  return { entries: entries.length ? entries : [fallback] };
}
