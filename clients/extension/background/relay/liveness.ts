// Tells a half-open link from a slow one, where the relay answers each keepalive.

export class Liveness {
  private isAwaited = false;
  private queuedBytes = 0;
  /** What had left when the last keepalive was queued behind other frames. */
  private leftBeforeKeepalive: number | undefined;

  constructor(private readonly socket: Pick<WebSocket, "bufferedAmount" | "send">) {}

  send(frame: string): void {
    const before = this.socket.bufferedAmount;
    this.socket.send(frame);
    this.queuedBytes += this.socket.bufferedAmount - before;
  }

  /** Any frame will do: the ack may wait behind a large one. */
  heard(): void {
    this.isAwaited = false;
  }

  /** Call before each keepalive. False if the last one got nowhere. */
  check(): boolean {
    const left = this.queuedBytes - this.socket.bufferedAmount;
    // A keepalive on its own leaves for the system's buffer even on a dead line.
    const isDraining = left > (this.leftBeforeKeepalive ?? left);
    const isAlive = !this.isAwaited || isDraining;
    this.isAwaited = true;
    this.leftBeforeKeepalive = this.socket.bufferedAmount > 0 ? left : undefined;
    return isAlive;
  }
}
