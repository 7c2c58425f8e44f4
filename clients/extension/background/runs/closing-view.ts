// The view that ends a batch's result: what its query finds, or else what is new to the agent.

import type { Batch } from "../engine/batch/batch.ts";
import { linesReadIn } from "../steps/read.ts";
import type { Frame } from "../tab/frame.ts";
import { pageToolsOf } from "../tab/page-tools.ts";
import type { Snapshot } from "../tab/snapshot.ts";
import {
  deltaView,
  isMessageIn,
  isNewPage,
  isToastIn,
  type Look,
  newPageHeading,
  newPageView,
} from "../view/changes.ts";
import {
  lastSeenLines,
  openedLayers,
  rememberSeen,
  rememberSeenLines,
  type SeenLines,
  withShown,
} from "../view/delta.ts";
import { type Entry, isWithin, type Line, linesOf } from "../view/lines.ts";
import { closest } from "../view/nodes.ts";
import { popupMenusIn } from "../view/outline/menus.ts";
import { hasModal } from "../view/outline/ranks.ts";
import type { View } from "../view/paging.ts";
import { isNoMatch, search } from "../view/query.ts";
import { rememberShown, seenSite } from "../view/seen-site.ts";
import { toolSection } from "../view/tool-lines.ts";

const NEW_PAGE_TOKENS = 240;
// After a form, a message or a read, the agent mostly has what it came for.
const ANSWERED_TOKENS = 180;
const TOOLS_TOKENS = 60;
const OTHER_CHANGES = "Other changes: observe mode delta.";

export class ClosingView {
  private readonly look: Look;
  private readonly isNew: boolean;
  /** Set if a query's matches take the place of the changes: the lines told in other ways. */
  private told: Line[] | undefined;
  private readonly frames: Frame[];
  private tools: string[] = [];

  constructor(
    private readonly batch: Batch,
    { root, url, title, frames }: Snapshot,
    private readonly query: string | undefined,
  ) {
    const { agent, tab } = batch;
    const lines = linesOf(root);
    const [before, site] = [lastSeenLines(agent, tab.id), seenSite(agent, tab.id, url)];
    this.look = { root, url, title, lines, before, site };
    this.frames = frames;
    this.isNew = isNewPage(this.look);
    rememberSeenLines(agent, root, lines);
  }

  /** What a query finds, and a dialog or menu that has opened, are given as much as `observe` has. */
  get isLong(): boolean {
    const { before, lines } = this.look;
    if (this.query) return true;
    if (!before || this.isNew) return hasModal(lines) || popupMenusIn(lines).length > 0;
    const isNewChoice = ({ node, key, body }: Line) =>
      /^(option|menuitem)/.test(node.role) && before.bodies.get(key) !== body;
    return lines.some(isNewChoice) || openedLayers(before, lines).size > 0;
  }

  /** An agent that acts without observing would never learn of a new page's tools. */
  async listTools(maxTokens: number): Promise<void> {
    if (!this.isNew) return;
    const offered = await pageToolsOf(this.batch.agent, this.frames);
    this.tools = await toolSection(offered, {}, Math.min(TOOLS_TOKENS, maxTokens / 5));
  }

  /** `effects` and `reads` are what the result has already. `room` is all used only if `fills`. */
  within(room: number, fills: boolean, effects: object, reads: string[]): View {
    const { batch, look, query } = this;
    const heading = this.isNew ? [[newPageHeading(look), ...this.tools].join("\n")] : [];
    const found = query ? search(look.lines, query, false) : undefined;
    const wasRead = this.readFinder(reads);
    const isSaid = (line: Line) => isToastIn(effects, line) || wasRead(line);
    if (found && !isNoMatch(found)) {
      this.told = look.lines.filter(
        (line) => isSaid(line) || isMessageIn(effects, line) || batch.asGiven.has(line.key),
      );
      return after(heading, this.withOtherChanges(this.withModal(found)));
    }
    const hasRead = reads.length > 0;
    const hasEntered = batch.steps.some(({ action }) => action === "fill" || action === "type");
    const isAnswered = hasRead || "messages" in effects;
    const usual = isAnswered || hasEntered ? ANSWERED_TOKENS : NEW_PAGE_TOKENS;
    const budget = fills && !hasRead ? room : Math.min(room, usual);
    const most = isAnswered && !this.isLong ? budget : room;
    const { asGiven, scrolled } = batch;
    const view = heading[0]
      ? newPageView(look, heading[0], [budget, most], { effects, hasRead, isSaid })
      : deltaView(look, { asGiven, scrolled, isSaid });
    return after(found?.entries ?? [], view);
  }

  /** Call with the entries that the result has room for. */
  markShown(entries: Entry[]): void {
    const { agent, tab } = this.batch;
    const read = linesReadIn(this.batch);
    const { root, lines } = this.look;
    const seen = this.seenAfterQuery(entries);
    if (seen) rememberSeen(agent, root, seen);
    rememberShown(agent, tab.id, this.look, [
      ...entries,
      ...(read.size ? lines.filter(({ key }) => read.has(key)) : []),
    ]);
  }

  /** A modal that has opened is whole, and what it covers is told apart from it. */
  private withModal(found: View): View {
    const { before, lines } = this.look;
    const inModal = (entry: Entry) =>
      typeof entry !== "string" && isWithin(entry, ({ layer }) => layer === "modal");
    const modal = lines.filter(inModal);
    if (!modal.length) return found;
    const opened = before && !this.isNew ? openedLayers(before, lines) : new Set(modal);
    const first = found.entries.slice(0, found.firstPage);
    const lead = modal.filter((line) => opened.has(line) || line.node.layer === "modal");
    const keys = new Set(lead.map(({ key }) => key));
    const isOther = (entry: Entry) => typeof entry === "string" || !keys.has(entry.key);
    const behind: Entry[] = first.filter((entry) => typeof entry !== "string" && !inModal(entry));
    const page = [
      ...lead,
      ...first.filter((entry) => isOther(entry) && !behind.includes(entry)),
      ...(behind.length ? ["Behind the modal:", ...behind] : []),
    ];
    const rest = found.entries.slice(first.length).filter(isOther);
    return { entries: [...page, ...rest], firstPage: page.length };
  }

  private withOtherChanges(view: View): View {
    const { entries, firstPage = entries.length } = view;
    const before = this.seenAfterQuery(entries.slice(0, firstPage));
    if (!before || !deltaView({ ...this.look, before }, {}).entries.length) return view;
    return { entries: entries.toSpliced(firstPage, 0, OTHER_CHANGES), firstPage: firstPage + 1 };
  }

  /** The heading of a new page says that all of it is new. */
  private seenAfterQuery(shown: Entry[]): SeenLines | undefined {
    const { before, root, lines } = this.look;
    if (!this.told || !before || this.isNew) return undefined;
    const keys = new Set(
      [...this.told, ...shown].map((entry) => typeof entry !== "string" && entry.key),
    );
    return withShown(
      before,
      root,
      lines,
      lines.filter(({ key }) => keys.has(key)),
    );
  }

  private readFinder(reads: string[]): (line: Line) => boolean {
    const { steps, lastSentIndex = 0, index } = this.batch;
    const read = linesReadIn(this.batch);
    const hasReadRows =
      reads.length > 0 && steps.slice(lastSentIndex, index + 1).some(({ all }) => all);
    // A change must not hide behind the cursor of a read that was cut short.
    const isCut = !this.isNew && reads.some((text) => /\(cut[^\n]*\)$/.test(text));
    const isInText = ({ kind, node, body }: Line) =>
      reads.some((text) => text.includes(kind === "control" ? (node.name ?? body) : body));
    return (line) =>
      (read.get(line.key) === line.body && (!isCut || isInText(line))) ||
      (hasReadRows && !!closest(line.node, ({ item, role }) => item || role === "table"));
  }
}

function after(lead: View["entries"], { entries, firstPage }: View): View {
  return { entries: [...lead, ...entries], firstPage: firstPage && firstPage + lead.length };
}
