// The same mouse gesture serves pointer-driven and HTML drag and drop.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Point } from "../../../protocol/tree.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import type { GestureInput } from "../../engine/input/input.ts";
import { type ClickPoint, distance, shifted } from "../../engine/targets/actionability.ts";
import { sleep } from "../../lib/time.ts";
import { ignorePageError } from "../../tab/frame.ts";
import type { Route } from "./route.ts";

const STRIDES = 8;
// Libraries begin a drag once the pointer has moved a few pixels.
const FIRST_MOVES = [3, 12];
// Every sortable list on the way would take the item, so the pointer leaps to just short of its end.
const LAST_MOVES = [6, 3, 0];
// Sortable lists start on a timer, and take no item while they slide their others aside.
const START_MS = 30;
const DWELL_MS = 200;
const MAX_CORRECTIONS = 3;
const AWAY_FROM_EDGE = 60;
const NOWHERE = { x: -1, y: -1 };

export class SourceSlipped extends BridgeError {
  constructor() {
    super("target_obscured", "The target moved away from the pointer before the drag began.");
  }
}

export class DragGesture {
  /** Once the browser starts an HTML drag, it hands its data to us instead of the operating system. */
  private data: object | undefined;
  private hasEntered = false;
  private isSyntheticHtml = false;
  private point: ClickPoint;

  constructor(
    private readonly batch: Batch,
    private readonly input: GestureInput,
    private readonly start: ClickPoint,
  ) {
    this.point = start;
  }

  /** Without a `known` route, it picks the item up and then calls `seek`. If that fails, it gives up. */
  async run(known: Route | undefined, seek: () => Promise<Route>): Promise<Route> {
    const session = this.batch.tab.debugger;
    session.on("Input.dragIntercepted", ({ data }: { data: object }) => {
      this.data = data;
    });
    await session.trySend("Input.setInterceptDrags", { enabled: true });
    try {
      // The drag has to begin before the way to its end scrolls the source out from under it.
      await this.pickUp((await known?.findEnd(false))?.top);
      const route = known ?? (await seek().catch((error) => this.giveUp(error)));
      await this.carry(route).catch((error) => this.giveUp(error));
      await this.drop();
      return route;
    } finally {
      await session.trySend("Input.setInterceptDrags", { enabled: false });
    }
  }

  /** With no direction, it moves sideways, where a list has no other place for the item. */
  private async pickUp(towards: Point = { ...this.start.top, x: Number.MAX_SAFE_INTEGER }) {
    const { input, start } = this;
    await input.mouse(start, { type: "down", clicks: 1 });
    this.isSyntheticHtml = !input.isTrusted && (await start.frame.call("startDrag", start.local));
    if (!this.isSyntheticHtml)
      for (const pixels of FIRST_MOVES) await this.moveTo(stepFrom(start, towards, pixels));
    await sleep(START_MS);
    if (!(await start.frame.call("hasSlippedFrom", start.local))) return;
    await this.putBack();
    throw new SourceSlipped();
  }

  private async carry(route: Route): Promise<void> {
    const { start } = this;
    const end = await route.findEnd(true);
    if (end.frame !== start.frame)
      await Promise.all([end.frame.call("announceDrop"), end.frame.call("beginDrag")]);
    if (this.isSyntheticHtml) this.point = end;
    else if (route.destination.at) await this.carryToPoint(end, route.destination.id);
    else await this.carryToElement(end, route);
  }

  private async carryToPoint(end: ClickPoint, idAtEnd: number): Promise<void> {
    const way = distance(this.start.top, end.top);
    // A drag by the pointer may be meant to scroll, as on a scroll bar. That is done when it arrives.
    const isHtml = !!this.data;
    if (isHtml) await end.frame.call("holdScroll", idAtEnd);
    for (let left = STRIDES - 1; left >= 0; left--)
      await this.moveTo(stepFrom(end, this.start.top, (way * left) / STRIDES));
    if (!isHtml) await end.frame.call("noteScroll", idAtEnd);
    await sleep(DWELL_MS);
    if (await end.frame.call("undoAutoscroll")) {
      // The scrolling stops once the pointer leaves the edge, and takes a moment to begin again.
      await this.moveTo(stepFrom(end, this.start.top, Math.min(AWAY_FROM_EDGE, way)));
      await end.frame.call("undoAutoscroll");
    }
    // The first move onto an element gives it only `dragenter`, and it accepts in `dragover`.
    await this.moveTo(end);
    await this.moveTo(end);
  }

  private async carryToElement(first: ClickPoint, route: Route): Promise<void> {
    const { top } = this.start;
    const { nudge } = route;
    let end = first;
    for (let correction = 0; correction <= MAX_CORRECTIONS; correction++) {
      for (const pixels of LAST_MOVES)
        await this.moveTo(stepFrom(end, top, Math.min(pixels, distance(top, end.top))));
      // A grid tells before from after by the way that the pointer last went.
      if (nudge && !(await route.hasArrived()))
        await this.moveTo(shifted(end, { x: end.local.x + nudge, y: end.local.y }));
      await sleep(DWELL_MS);
      await this.moveTo(this.point);
      if (await route.hasArrived()) break;
      // Making room for the item may have moved the destination.
      end = await route.findEnd(true);
      if (distance(this.point.top, end.top) < 1 + Math.abs(nudge)) break;
    }
  }

  private async drop(): Promise<void> {
    const { start, point } = this;
    if (!this.isSyntheticHtml) {
      if (this.data) await this.dragEvent("drop");
      await this.input.mouse(point, { type: "up", clicks: 1 });
    } else if (point.frame === start.frame) {
      await start.frame.call("finishDrag", point.local);
    } else {
      // Browsers keep what is dragged from the frames of other origins.
      // https://github.com/whatwg/html/issues/12807
      if (point.frame.origin === start.frame.origin)
        await point.frame.inject(dropData, await start.frame.call("draggedData"), point.local);
      await start.frame.call("finishDrag", NOWHERE);
    }
  }

  /** Not with Escape, which would also close a dialog around the item. */
  private async putBack(): Promise<void> {
    const { start, input } = this;
    await start.frame.call("blockClick").catch(ignorePageError);
    if (this.isSyntheticHtml) {
      await start.frame.call("finishDrag", NOWHERE).catch(ignorePageError);
    } else {
      await (this.data ? this.dragEvent("dragCancel") : this.moveTo(start));
      await input.mouse(start, { type: "up", clicks: 1 });
    }
  }

  private async giveUp(error: unknown): Promise<never> {
    await this.putBack();
    if (!(error instanceof BridgeError)) throw error;
    const message = `${error.message} The drag had begun, and was cancelled.`;
    throw new BridgeError(error.code, message, error.details);
  }

  private async moveTo(point: ClickPoint): Promise<void> {
    this.point = point;
    if (!this.data) await this.input.mouse(point, { type: "move", held: true });
    if (!this.data) return;
    if (!this.hasEntered) await this.dragEvent("dragEnter");
    this.hasEntered = true;
    await this.dragEvent("dragOver");
  }

  private dragEvent(type: string): Promise<unknown> {
    const { batch, point, data } = this;
    return batch.tab.debugger.send("Input.dispatchDragEvent", { type, ...point.top, data });
  }
}

/**
 * Runs in the page's own world, because Firefox hides from a page the data that an extension has
 * set. See test_a_drag_into_another_frame.
 */
function dropData(data: [string, string][], { x, y }: Point): void {
  const dataTransfer = new DataTransfer();
  for (const [type, text] of data) dataTransfer.setData(type, text);
  const init = { bubbles: true, cancelable: true, dataTransfer, clientX: x, clientY: y };
  const fire = (type: string) =>
    document.elementFromPoint(x, y)?.dispatchEvent(new DragEvent(type, init));
  fire("dragenter");
  if (fire("dragover") === false) fire("drop");
}

/** `towards` is a point in the tab. */
function stepFrom(from: ClickPoint, towards: Point, pixels: number): ClickPoint {
  const { local, top } = from;
  const share = pixels / (distance(top, towards) || 1);
  const [x, y] = [(towards.x - top.x) * share, (towards.y - top.y) * share];
  return shifted(from, { x: local.x + x, y: local.y + y });
}
