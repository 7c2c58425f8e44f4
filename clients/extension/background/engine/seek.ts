// Scrolls the panes of a page until something is drawn that is not there yet.

import type { Axis } from "../../protocol/panes.ts";
import { ignoring } from "../lib/errors.ts";
import { counted } from "../privacy/clip.ts";
import { frameOf } from "../tab/snapshot.ts";
import { topModal } from "../view/nodes.ts";
import type { Batch } from "./batch/batch.ts";
import { Pane, TO_THE_END } from "./pane.ts";
import { beginObserving } from "./settle.ts";
import type { Target } from "./targets/targets.ts";

export interface SeekOptions {
  /** Only the panes in this element, such as a grid, or else the one around it. */
  around?: Pick<Target, "frame" | "id">;
  /** Only along this axis, which leaves the other as it is. */
  axis?: Axis;
  /** What is sought. A pane that shows some of its words is searched first. */
  wording?: string;
}

/** Without `found`, the panes are back where they were, and `account` says how far they went. */
export interface Sought<T> {
  found?: T;
  account: string;
  /** It ran out of time, or went through a tab that may not have drawn. */
  mayHaveMissed?: boolean;
}

type Moves = AsyncGenerator<void>;

const DEFAULT_TIMEOUT_MS = 30_000;
// Panes take turns, since a feed may never end.
const TURN_MS = 2000;
const REDRAW_MS = 60;
const NEAR_PAGES = 3;
// For the pane that shows most of the words, or else the largest.
const LIKELY_FACTOR = 5;

/** `look` is called after each move. It reads the page anew, and gives nothing until it finds. */
export async function seek<T>(
  batch: Batch,
  look: () => Promise<T | undefined>,
  options: SeekOptions = {},
): Promise<Sought<T>> {
  const timeoutMs = batch.step.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const end = Date.now() + timeoutMs;
  const panes = await panesFor(batch, options);
  if (!panes.length) return { account: "" };
  await beginObserving(batch.tab);
  const search = new Search();
  const queue = search.plan(panes);
  const total = queue.length;
  const [likeliest] = panes;
  while (queue.length && Date.now() < end) {
    const { moves, own } = queue.shift() as (typeof queue)[number];
    const turnEnd = Math.min(
      end,
      Date.now() + TURN_MS * (own[0] === likeliest ? LIKELY_FACTOR : 1),
    );
    let isDone = false;
    while (!isDone && Date.now() < turnEnd) {
      // A pane that the page has taken away has nothing more to show.
      isDone = (await moves.next().catch(ignoring("stale_ref")))?.done ?? true;
      if ((await look()) === undefined) continue;
      for (const pane of panes) if (!own.includes(pane)) await pane.restore();
      batch.scrolled = true;
      // An outer pane that goes back may take it away again.
      const still = await look();
      if (still !== undefined) return { found: still, account: "" };
    }
    if (!isDone) queue.push({ moves, own });
  }
  let isRestored = true;
  for (const pane of panes) isRestored = (await pane.restore()) && isRestored;
  const looked = `Scrolled through ${counted(Math.round(search.screens), "screen")}`;
  const isHidden = panes.some(({ state }) => state.isHidden);
  const account = [
    queue.length
      ? `${looked} in ${timeoutMs / 1000} s, without reaching the end. Raise timeoutMs, or name the pane in within.`
      : `${looked}, to both ends of ${counted(total, "pane")}.`,
    isHidden && "The tab is hidden, where a page may not draw.",
    !isRestored && "The scroll position could not be put back.",
  ];
  return {
    account: account.filter(Boolean).join(" "),
    mayHaveMissed: isHidden || queue.length > 0,
  };
}

async function panesFor(batch: Batch, { around, axis, wording = "" }: SeekOptions) {
  const snapshot = await batch.snapshot("shape");
  const modal = topModal(snapshot.root);
  const scopes = around
    ? [around]
    : modal
      ? [{ frame: frameOf(snapshot, modal), id: modal.id ?? null }]
      : snapshot.frames.map((frame) => ({ frame, id: null }));
  const words = wording.match(/\p{L}{2,}/gu)?.slice(0, 10) ?? [];
  const listed = scopes.map(async ({ frame, id }) =>
    (await frame.call("panesToSearch", id, words)).map((each) => ({ ...each, frame })),
  );
  const likeliest = (await Promise.all(listed))
    .flat()
    .filter(({ ids }) => !axis || ids.axis === axis)
    .sort((one, other) => other.likeness - one.likeness);
  return Promise.all(likeliest.map(({ frame, ids }) => Pane.open(batch, frame, ids)));
}

class Search {
  screens = 0;

  /** The two axes of one element are searched together, since a cell needs its row and its column. */
  plan(panes: Pane[]): { moves: Moves; own: Pane[] }[] {
    const isPair = (one: Pane, other: Pane) =>
      one.frame === other.frame && one.ids.box === other.ids.box;
    const firsts = panes.filter((pane) => panes.find((other) => isPair(pane, other)) === pane);
    return firsts.map((first) => {
      const own = panes.filter((pane) => isPair(first, pane));
      return { own, moves: own[1] ? this.acrossAndDown(first, own[1]) : this.bothWays(first) };
    });
  }

  private async *acrossAndDown(down: Pane, across: Pane): Moves {
    let drawsColumns = false;
    const { version } = await across.refresh();
    for await (const _ of this.bothWays(across)) {
      drawsColumns ||= across.state.version !== version;
      yield;
    }
    yield* this.bothWays(down);
    for (const sign of drawsColumns ? [1, -1] : []) {
      while (await this.turnPage(across, sign, "move")) {
        await down.move(-TO_THE_END);
        await down.pause();
        do yield;
        while (await this.turnPage(down, 1, "move"));
      }
      await across.restore();
    }
  }

  private async *bothWays(pane: Pane): Moves {
    // What is near comes first, and then the way back, since the way on may have no end.
    if (pane.state.position !== 0 || pane.ids.box !== pane.ids.scroller) {
      for (let pages = 0; pages < NEAR_PAGES && (await this.turnPage(pane, 1, "move")); pages++)
        yield;
      await pane.restore();
      while (await this.turnPage(pane, -1, "move")) yield;
      await pane.restore();
    }
    while (await this.turnPage(pane, 1, "advance")) yield;
    // What was drawn while the pane rested at its end.
    yield;
    if (!pane.isWheelDriven) {
      await pane.restore();
      if (pane.state.position !== 0) await pane.move(-TO_THE_END);
      while (await this.turnPage(pane, -1, "advance")) yield;
      yield;
    }
    await pane.restore();
  }

  /** Goes to the end of what is drawn, which in a pane that draws everything is its own end. */
  private async turnPage(pane: Pane, sign: number, how: "move" | "advance"): Promise<boolean> {
    const { frame, ids } = pane;
    const [drawn] = await Promise.all([frame.call("drawnText", ids), pane.refresh()]);
    const { view, offset, pageSize } = pane;
    const beyond = sign > 0 ? drawn.end - view.end : view.start - drawn.start;
    if (!(await pane[how](sign * (pageSize + (pane.isWheelDriven ? 0 : beyond))))) return false;
    this.screens += Math.abs(pane.offset - offset) / (view.end - view.start);
    if (pane.isWheelDriven) return true;
    await pane.awaitRedraw(REDRAW_MS);
    const looksDrawn = async () => (await frame.call("drawnText", ids)).looksDrawn;
    if (!pane.isFetching && (await looksDrawn())) return true;
    await pane.pause();
    if (pane.isFetching || !(await looksDrawn())) await pane.rest();
    return true;
  }
}
