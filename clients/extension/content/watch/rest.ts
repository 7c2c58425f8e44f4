// Tells when a page has come to rest, so that a step need not sit out the quiet time. It has once a
// frame and the tasks after it have brought nothing new, and the page has begun nothing whose end
// we cannot see. See test_early_return.py.

import { inNextTask } from "../lib/next-task.ts";

export class RestWatch {
  /** The page has begun work that may end at any time, with no event to tell of it. */
  hasUnseenWork = false;
  isAtRest = false;
  private onRest: (() => void) | undefined;
  private isChecking = false;
  private isStirred = false;
  private lastFrameId = nextFrameId();
  private readonly idleId = nextIdleId();
  private idleProbes = 0;

  /** `hasSetTimer`: in this step. One timer may drive a whole animation, with rests in between. */
  constructor(private readonly hasSetTimer: () => boolean) {}

  /** Calls back each time that the page comes to rest, until it is called without a callback. */
  watch(onRest?: () => void): void {
    this.onRest = onRest;
    this.check();
  }

  /** Something has happened in the page. */
  stir(): void {
    [this.isAtRest, this.isStirred] = [false, true];
    this.check();
  }

  /** Whether the page may have put something off to a frame or a task, since the last call. */
  mayHaveDeferred(): boolean {
    if (!this.canTell()) return true;
    const frameId = nextFrameId();
    const wantsFrame = frameId > this.lastFrameId + 1;
    this.lastFrameId = frameId;
    const awaitsIdle = nextIdleId() > this.idleId + ++this.idleProbes;
    if (this.hasSetTimer() || awaitsIdle) this.hasUnseenWork = true;
    return wantsFrame || this.hasUnseenWork;
  }

  /** A frame and the page around it talk to each other unseen. A hidden tab paints nothing. */
  private canTell(): boolean {
    return !this.hasUnseenWork && !document.hidden && window === top && window.length === 0;
  }

  private check(): void {
    if (this.isChecking || this.isAtRest || !this.onRest || !this.canTell()) return;
    this.isChecking = true;
    const decide = () => {
      this.isChecking = false;
      if (!this.onRest) return;
      this.isAtRest = !this.mayHaveDeferred() && !this.isStirred;
      if (this.isAtRest) this.onRest();
      else this.check();
    };
    this.lastFrameId++;
    requestAnimationFrame(() => {
      this.isStirred = false;
      // The second task comes after those that the frame posts, as for an IntersectionObserver.
      inNextTask(() => inNextTask(decide));
    });
  }
}

// These ids count up across all worlds of a page, so a gap shows a callback of the page's.

export function nextFrameId(): number {
  const id = requestAnimationFrame(() => {});
  cancelAnimationFrame(id);
  return id;
}

/** Safari has no such callbacks. */
function nextIdleId(): number {
  const id = window.requestIdleCallback?.(() => {}) ?? 0;
  window.cancelIdleCallback?.(id);
  return id;
}
