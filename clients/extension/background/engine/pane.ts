// Moves one pane, waits for what the page draws or loads in answer, and puts the pane back.

import type { PaneIds, PaneState, Stretch } from "../../protocol/panes.ts";
import { poll, sleep } from "../lib/time.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import type { Work } from "../tab/pending-work.ts";
import type { Batch } from "./batch/batch.ts";
import { keepDrawing } from "./hidden-tab.ts";
import { turnWheel } from "./input/wheel.ts";
import { awaitPendingWork, baselineOf, settle } from "./settle.ts";

/** Further than any pane is long. */
export const TO_THE_END = 1e8;

// Leaves a little of the last view visible, so that no row falls between two.
const PAGE_SHARE = 0.85;
// A script that scrolls draws in the next frame. One that took the wheel may also ease in.
const REDRAW_MS = { ignored: 50, missed: 0, taken: 300 };
// A page notices in a frame or two that its end is in view, and may put off loading for a moment.
const NOTICE_END_MS = 250;
// Firefox paints a hidden tab about once a second, and Chromium never without the debugger.
const HIDDEN_FRAME_MS = 2500;
const LOAD_TIMEOUT_MS = 10_000;
const FINE_TURN = 20;
const MAX_RESTORE_MS = 10_000;

/** Call `beginObserving` before its first move. */
export class Pane {
  /** The page moves it by script, when it hears the wheel. */
  isWheelDriven = false;
  /** Its tab is hidden and paints no frames, so the page may not notice a move. */
  isStarved = false;
  /** When more content last came, or else when it was found. */
  grownAt = Date.now();
  /** How far it is from where it was found. */
  offset = 0;
  private readonly origin: PaneState;
  private readonly directionsTried = new Set<number>();
  /** How the last scroll left it. */
  private left: PaneState | undefined;
  /** A page that loads content at the start moves the position on by as much. */
  private grownAtStart = 0;
  private readonly openedAt = Date.now();
  /** The lengths of timers that the page sets at each move, and that brought no rows. */
  private readonly idleDelays = new Set<number | undefined>();
  private movedAt = Date.now();

  private constructor(
    private readonly batch: Batch,
    readonly frame: Frame,
    readonly ids: PaneIds,
    public state: PaneState,
  ) {
    this.origin = state;
  }

  static async open(batch: Batch, frame: Frame, ids: PaneIds): Promise<Pane> {
    return new Pane(batch, frame, ids, await frame.call("paneState", ids));
  }

  get view(): Stretch {
    return this.isWheelDriven ? this.state.box : this.state.view;
  }

  get pageSize(): number {
    return Math.max(1, (this.view.end - this.view.start) * PAGE_SHARE);
  }

  /** Whether there is anywhere to move to. Of a box, only the wheel can tell. */
  get hasRoom(): boolean {
    const { extent, view } = this.state;
    return (
      extent > view.end - view.start + 1 ||
      (this.ids.axis === "y" && this.ids.box !== this.ids.scroller)
    );
  }

  get hasGrown(): boolean {
    return this.state.extent > this.origin.extent + this.pageSize;
  }

  /** Whether the last move has set off a request that is not over. */
  get isFetching(): boolean {
    return this.batch.tab.traffic.inFlightSince(this.movedAt);
  }

  async refresh(): Promise<PaneState> {
    const { extent, isHidden } = this.state;
    if (isHidden) await keepDrawing(this.batch, this.frame);
    this.state = await this.frame.call("paneState", this.ids);
    if (this.state.extent > extent + this.pageSize / 2) this.grownAt = Date.now();
    return this.state;
  }

  /** As a person would: by the wheel, and by the scrollbar if no script answers that. */
  async turn(distance: number): Promise<boolean> {
    const before = await this.begin();
    this.directionsTried.add(Math.sign(distance));
    const { start, end } = before.box;
    const isBox = this.ids.box !== this.ids.scroller;
    // A box may not draw more than it shows, so a longer turn could skip rows.
    const most = isBox ? (end - start) * PAGE_SHARE : this.pageSize;
    const turned = Math.sign(distance) * Math.min(Math.abs(distance), most);
    const receipt = await turnWheel(this.batch, this.frame, this.ids, turned);
    const hasMoved = ({ position, signature }: PaneState) =>
      position !== before.position || signature !== before.signature;
    const waitMs =
      isBox || receipt === "taken" ? REDRAW_MS[this.isWheelDriven ? "taken" : receipt] : 0;
    await poll(waitMs, async () => hasMoved(await this.refresh()));
    const { position, extent, signature } = this.state;
    const hasMetStart =
      turned < 0 && before.position >= 0 && before.position + turned < this.pageSize;
    // Rows that come at the end meanwhile push nothing. The wheel may not have taken effect yet.
    const wasPushed =
      position !== before.position && position > Math.max(0, before.position + turned) + 1;
    if (hasMetStart && extent > before.extent && wasPushed)
      this.grownAtStart += extent - before.extent;
    const isInPlace = position === before.position && extent === before.extent;
    if (isInPlace && signature !== before.signature) {
      this.isWheelDriven = true;
      this.offset += turned;
      return true;
    }
    if (this.isWheelDriven) return false;
    // A box that keeps the wheel to itself is at its end, and the page around it is not meant.
    if (isBox && receipt === "taken" && isInPlace) return false;
    return this.scroll(before, distance - (position - before.position));
  }

  /** Faster than `turn`: the wheel comes in only where a script may be waiting for it. */
  async move(distance: number): Promise<boolean> {
    const isKnown = !this.isWheelDriven && this.directionsTried.has(Math.sign(distance));
    if (isKnown && (await this.scroll(await this.begin(), distance))) return true;
    return this.turn(distance);
  }

  private async begin(): Promise<PaneState> {
    this.batch.markSent();
    this.movedAt = Date.now();
    const { position, extent } = await this.refresh();
    const { left } = this;
    if (left && left.position < this.pageSize && extent > left.extent && position > left.position)
      this.grownAtStart += position - left.position;
    this.left = undefined;
    return this.state;
  }

  private async scroll(before: PaneState, distance: number): Promise<boolean> {
    this.state = await this.frame.call("scrollPage", this.ids, distance);
    this.offset += this.state.position - before.position;
    this.left = this.state;
    return Math.abs(this.state.position - before.position) >= 1;
  }

  /** Waits for the drawing, the requests and the short timers that the last move set off. */
  async pause(since = this.movedAt): Promise<void> {
    const { batch } = this;
    const isPainted = async () => !(await this.refresh()).isHidden || this.state.paintedAt > since;
    if (this.state.isHidden)
      this.isStarved = !(await poll(this.isStarved ? 0 : HIDDEN_FRAME_MS, isPainted));
    const { extent } = this.state;
    const hasNoticed = async () => this.isFetching || (await this.refresh()).extent !== extent;
    await poll(Math.max(since, this.state.paintedAt) + NOTICE_END_MS - Date.now(), hasNoticed);
    await settle(batch, { ...baselineOf(batch.tab), at: since }, "value");
    await this.refresh();
  }

  /** Waits for slow work too. Gives false if some of that is still under way. */
  async rest(since = this.movedAt): Promise<boolean> {
    await this.pause(since);
    const awaited = this.pendingWork();
    if (!awaited.length) return true;
    const drawn = () => this.frame.call("textLengthOf", this.ids.scroller);
    const before = await drawn();
    await awaitPendingWork(this.batch, LOAD_TIMEOUT_MS, this.openedAt);
    await this.refresh();
    if (before === (await drawn()))
      for (const { inPage } of awaited) if (inPage?.delay) this.idleDelays.add(inPage.delay);
    return !this.pendingWork().length;
  }

  /** Also that of earlier moves, since a page may ask for more well before its end is reached. */
  private pendingWork(): Work[] {
    const { tab, agent } = this.batch;
    return tab.activity.work
      .pending(agent.id)
      .filter(({ since, inPage }) => since >= this.openedAt && !this.idleDelays.has(inPage?.delay));
  }

  /** Moves on, if need be after waiting for more to load. Gives false at the true end. */
  async advance(distance: number): Promise<boolean> {
    const { extent: extentBefore } = this.state;
    const since = this.movedAt;
    let hasMoved = await this.move(distance);
    if (!hasMoved) {
      await (this.ids.axis === "x" && !this.hasGrown ? this.pause(since) : this.rest(since));
      hasMoved = (await this.move(distance)) || this.state.extent > extentBefore;
    }
    if (!hasMoved && this.hasGrown && !this.isWheelDriven && !this.isStarved) {
      // A page that watches its end has to see it leave the view before it loads again.
      const step = Math.sign(distance) * this.pageSize;
      await this.move(-step);
      await this.pause();
      await this.move(step);
      await this.rest();
      hasMoved = this.state.extent > extentBefore;
    }
    return hasMoved;
  }

  /** Gives whether it is where it was found. It does not move against the person, or after Stop. */
  async restore(): Promise<boolean> {
    if (!this.directionsTried.size) return true;
    return (await this.goBack().catch(ignorePageError)) ?? false;
  }

  private async goBack(): Promise<boolean> {
    const { origin } = this;
    const before = await this.begin();
    const wanted = origin.position + this.grownAtStart;
    await this.scroll(before, wanted - before.position);
    if (this.state.position !== before.position) await this.awaitRedraw(REDRAW_MS.ignored);
    if (!this.isWheelDriven) return Math.abs(this.state.position - wanted) < 2;

    const end = Date.now() + MAX_RESTORE_MS;
    const isOver = () => this.state.signature === origin.signature || Date.now() > end;
    while (!isOver() && Math.abs(this.offset) >= 1 && (await this.turn(-this.offset)));
    // A turn that met an end went less far than it was counted, so the place is somewhere near.
    if (!isOver()) await this.turn(-this.pageSize);
    for (let turned = 0; !isOver() && turned < 2 * this.pageSize; turned += FINE_TURN)
      await this.turn(FINE_TURN);
    this.offset = 0;
    return this.state.signature === origin.signature;
  }

  /** Waits briefly for the page to change after a move. */
  async awaitRedraw(milliseconds: number): Promise<void> {
    const { version } = this.state;
    const end = Date.now() + milliseconds;
    while ((await this.refresh()).version === version && Date.now() < end) await sleep(4);
  }
}
