// A browser that was frozen, or a computer that slept, must not carry on with an old batch:
// its caller has been told by then that the outcome is unknown.

const HEARTBEAT_MS = 250;
// Shorter pauses are a busy computer, whatever the request's deadline is.
const MIN_STALL_MS = 3000;

export class StallDetector {
  private lastBeat = Date.now();
  private longestGap = 0;
  private readonly timer = setInterval(() => this.beat(), HEARTBEAT_MS);

  stalledFor(milliseconds: number): boolean {
    this.beat();
    return this.longestGap > Math.max(milliseconds, MIN_STALL_MS);
  }

  reset(): void {
    [this.lastBeat, this.longestGap] = [Date.now(), 0];
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private beat(): void {
    const now = Date.now();
    this.longestGap = Math.max(this.longestGap, now - this.lastBeat);
    this.lastBeat = now;
  }
}
