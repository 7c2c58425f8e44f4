// One pass along a table or a list, from its start to its end. It moves on as soon as new rows are
// drawn, and waits for the page only where rows are missing or may be placeholders.

import type { Stretch } from "../../../protocol/panes.ts";
import { type Pane, TO_THE_END } from "../../engine/pane.ts";
import { poll, sleep } from "../../lib/time.ts";
import type { Budget } from "./budget.ts";
import { Placeholders } from "./placeholders.ts";
import type { Drawing, DrawnRow, RowReader } from "./reader.ts";
import { Sequence } from "./sequence.ts";

const REDRAW_MS = 200;
const POLL_MS = 4;
// On a busy computer, the time alone may pass before the page has had a frame.
const MIN_POLLS = 8;
// For placeholders whose rows come by a way that cannot be seen, such as a socket or a worker.
const PLACEHOLDER_MS = 3000;
// For a list that has left its room blank, as on a busy computer.
const LATE_DRAWING_MS = 10_000;
const MIN_STEP_PX = 8;
// A list this long keeps its rows, and is read again only once it has grown by half.
const KEPT_ROWS = 300;
// A page that loads more at its own end has no more than this below the list.
const FOOTER_PAGES = 4;

export class Sweep {
  readonly sequence = new Sequence((row) => this.inContent(row.place));
  drawing!: Drawing;
  private readonly placeholders: Placeholders;
  /** The drawing is of a page at rest. */
  private isRested = true;
  /** How far the pane has gone since it last drew the row that is next. */
  private step = 0;
  /** The share of a full step that has not left a gap. */
  private stride = 1;
  private hasTriedEnd = false;
  private wasLoading = false;
  /** The pane's offset at the time of the drawing. */
  private readAt: number;

  constructor(
    private readonly reader: RowReader,
    private readonly pane: Pane,
    private readonly budget: Budget,
  ) {
    this.readAt = pane.offset;
    this.placeholders = new Placeholders(reader.isTable);
  }

  /** `first` is a drawing from just before, which serves if nothing has changed since. */
  async run(first: Drawing): Promise<void> {
    const { sequence, budget } = this;
    this.drawing = first;
    await this.rewind();
    do {
      const fresh = await this.freshRows();
      if (!fresh) continue;
      this.add(fresh);
      const goesOn = (await this.moveOn(fresh.length > 0)) || (await this.drawsLate());
      if (!goesOn) return this.finish();
    } while (budget.allows(sequence.rows.length));
  }

  private async rewind(): Promise<void> {
    const { pane, budget } = this;
    const { view } = await pane.refresh();
    const isInBox = this.onAxis(this.drawing.place).start >= view.start + pane.pageSize / 4;
    // A page that is scrolled to above the list has no earlier rows to load.
    for (let goesOn = pane.hasRoom && !(isInBox && pane.ids.box === pane.ids.scroller); goesOn; ) {
      goesOn = await pane.advance(-TO_THE_END);
      budget.mayBeEndless ||= pane.hasGrown && !this.drawing.statedRows.length;
      if (!goesOn || !budget.isHalfGone) continue;
      budget.doubts.add("its start was not reached in time, which timeoutMs raises");
      await pane.rest();
      break;
    }
    await this.redraw();
    if (this.body.some((row) => this.placeholders.isLoading(row))) await this.rest();
  }

  private onAxis({ left, right, top, bottom }: DrawnRow["place"]): Stretch {
    return this.pane.ids.axis === "x" ? { start: left, end: right } : { start: top, end: bottom };
  }

  private inContent(place: DrawnRow["place"]): Stretch {
    const { start, end } = this.onAxis(place);
    const shift = this.pane.offset - this.pane.view.start;
    return { start: start + shift, end: end + shift };
  }

  /** Without a footer, and without the rows that a box cuts off, which read as hidden there. */
  private get body(): DrawnRow[] {
    const { ids, state } = this.pane;
    const limit = ids.box === ids.scroller ? Number.POSITIVE_INFINITY : state.box.end + 2;
    return this.drawing.rows.filter(
      ({ place }) => !place.isFooter && this.onAxis(place).end <= limit,
    );
  }

  private async redraw(): Promise<boolean> {
    const { version } = await this.pane.refresh();
    if (version === this.drawing.version && this.readAt === this.pane.offset) return false;
    // Reading a long table takes seconds, and one that has not changed has only moved.
    const hasOnlyMoved =
      version === this.drawing.version &&
      this.drawing.rows.length >= KEPT_ROWS &&
      this.pane.ids.axis === "y";
    this.drawing = hasOnlyMoved
      ? movedUp(this.drawing, this.pane.offset - this.readAt)
      : await this.reader.read();
    this.readAt = this.pane.offset;
    return true;
  }

  /** The next rows that are sure to be final. Nothing, if the pane had to go back for them. */
  private async freshRows(): Promise<DrawnRow[] | undefined> {
    const { sequence, pane, placeholders } = this;
    const end = Date.now() + REDRAW_MS;
    for (let polls = 1; !this.isRested; polls++, await sleep(POLL_MS)) {
      const fresh = (await this.redraw()) ? sequence.following(this.body) : undefined;
      const certain = placeholders.certain(fresh ?? []);
      if (certain.length && !pane.isFetching) return certain;
      if (pane.isFetching || (Date.now() > end && polls >= MIN_POLLS)) await this.rest();
    }
    let fresh = sequence.following(this.body);
    if (!fresh && this.step > MIN_STEP_PX && this.body.length) {
      this.stride = Math.max(this.stride / 2, 0.25);
      this.step /= 2;
      this.isRested = false;
      await pane.move(-this.step);
      return undefined;
    }
    if (!fresh && this.body.length)
      this.budget.doubts.add("the page skipped or replaced some rows");
    fresh ??= sequence.beyond(this.body);
    const loading = fresh.filter((row) => placeholders.isLoading(row) && row.cells.some(Boolean));
    if (loading.length) this.budget.doubts.add("some rows were still loading");
    placeholders.accept(fresh);
    // The last may be a note that more is coming.
    return fresh.slice(0, -1);
  }

  private async rest(): Promise<void> {
    const { sequence, placeholders } = this;
    const fresh = () => sequence.beyond(this.body);
    const before = fresh();
    this.wasLoading = !(await this.pane.rest());
    await poll(PLACEHOLDER_MS, async () => {
      await this.redraw();
      return !placeholders.mayChange(fresh());
    });
    placeholders.learn(before, fresh());
    this.isRested = true;
  }

  private add(rows: DrawnRow[]): void {
    this.sequence.add(rows);
    this.budget.count(rows);
    if (rows.some(({ repeatsHeader }) => repeatsHeader))
      this.budget.doubts.add("the header came again among the rows");
    if (rows.length) this.hasTriedEnd = false;
  }

  /** Gives false at the end. */
  private async moveOn(hasProgressed: boolean): Promise<boolean> {
    const { pane, budget } = this;
    const distance = hasProgressed ? this.distanceToNext() : this.distanceToLoad();
    if (!distance) return false;
    const { offset } = pane;
    const goesOn = await pane.advance(distance);
    this.step = (hasProgressed ? 0 : this.step) + pane.offset - offset;
    budget.mayBeEndless ||= pane.hasGrown && !this.drawing.statedRows.length;
    this.isRested = false;
    if (goesOn) await this.letGrow();
    else await this.rest();
    // At its end, a pane may have drawn more rows than it has given so far.
    return goesOn || (this.sequence.following(this.body)?.length ?? 0) > 1;
  }

  /** Brings the last row taken to the start of the view, or as far before it as rows are drawn. */
  private distanceToNext(): number {
    const { pane, sequence, body } = this;
    const { start, end } = sequence.end;
    if (start === end || pane.isWheelDriven) return pane.pageSize * this.stride * 0.9;
    const first = body.find(({ index = 0 }, at) => body[at + 1]?.index === index + 1);
    const above = first ? pane.view.start - this.onAxis(first.place).start : 0;
    const lead = this.stride === 1 && above > 0 && above < 2 * pane.pageSize ? above : 0;
    return Math.max(start - pane.offset + lead, MIN_STEP_PX);
  }

  /** With no new row in sight: on through the list's own room, and then once to the pane's end. */
  private distanceToLoad(): number {
    const { pane, sequence } = this;
    const { start, end } = sequence.end;
    const hasPassed = end - pane.offset < pane.pageSize;
    if (start === end || pane.ids.box !== pane.ids.scroller || !hasPassed) return pane.pageSize;
    if (this.hasTriedEnd || this.roomAfterRows() > FOOTER_PAGES * pane.pageSize) return 0;
    this.hasTriedEnd = true;
    return TO_THE_END;
  }

  private roomAfterRows(): number {
    const { pane, drawing } = this;
    const { position, extent, view } = pane.state;
    const passed = position < 0 ? extent - (view.end - view.start) + position : position;
    const last = this.onAxis(drawing.rows.at(-1)?.place ?? drawing.place);
    return extent - passed - (last.end - view.start);
  }

  /** Reading a list that keeps its rows after each load would take time by the square. */
  private async letGrow(): Promise<void> {
    const { pane, drawing, budget, sequence } = this;
    const isKept = drawing.rows.length >= Math.max(KEPT_ROWS, sequence.rows.length);
    const enough = pane.state.extent * 1.5;
    while (isKept && pane.hasGrown && pane.state.extent < enough && budget.allows(0))
      if (!(await pane.advance(TO_THE_END))) return;
  }

  private async leavesRoomBlank(): Promise<boolean> {
    const { pane, sequence } = this;
    if (sequence.end.start === sequence.end.end) return false;
    if (this.roomAfterRows() <= 2 * pane.pageSize) return false;
    return !(await pane.frame.call("drawnText", pane.ids)).looksDrawn;
  }

  private async drawsLate(): Promise<boolean> {
    const { pane, sequence, budget } = this;
    // The last row is still held back.
    const isWhole = this.drawing.statedRows.includes(sequence.rows.length + 1);
    if (isWhole || pane.isStarved || !(await this.leavesRoomBlank())) return false;
    return !!(await poll(LATE_DRAWING_MS, async () => {
      if (!budget.allows(sequence.rows.length)) return true;
      await pane.pause();
      return (await this.redraw()) && sequence.beyond(this.body).length > 1;
    }));
  }

  private async finish(): Promise<void> {
    const { pane, budget, sequence } = this;
    const { rows } = this.drawing;
    const footer = rows.filter(({ place }) => place.isFooter);
    this.add([...sequence.beyond(rows.filter((row) => !footer.includes(row))), ...footer]);
    if (this.wasLoading) budget.doubts.add("the page was still loading");
    if (this.drawing.statedRows.includes(sequence.rows.length)) return;
    budget.noteFailedRequests(pane.grownAt);
    if (pane.isStarved && pane.hasRoom)
      budget.doubts.add(
        "the browser does not draw this hidden tab, where a page may not load more",
      );
    else if (await this.leavesRoomBlank())
      budget.doubts.add("the page left room for more rows, and drew none");
  }
}

function movedUp(drawing: Drawing, distance: number): Drawing {
  const moved = <Placed extends Pick<Drawing, "place">>(placed: Placed): Placed => {
    const { top, bottom } = placed.place;
    return {
      ...placed,
      place: { ...placed.place, top: top - distance, bottom: bottom - distance },
    };
  };
  return { ...moved(drawing), rows: drawing.rows.map(moved) };
}
