// Tells a half-open link from a slow one, where the relay answers each keepalive.

export class Liveness {
  private awaitsAck = false;
  private queuedBytes = 0;
  /** The bytes that had been sent when the last keepalive was queued behind other frames. */
  private sentBeforeKeepalive: number | undefined;

  constructor(private readonly socket: Pick<WebSocket, "bufferedAmount" | "send">) {}

  send(frame: string): void {
    const before = this.socket.bufferedAmount;
    this.socket.send(frame);
    this.queuedBytes += this.socket.bufferedAmount - before;
  }

  /** Any frame will do: the ack may wait behind a large one. */
  onFrame(): void {
    this.awaitsAck = false;
  }

  /** Call before each keepalive. False if the last one got nowhere. */
  check(): boolean {
    const sent = this.queuedBytes - this.socket.bufferedAmount;
    // A keepalive on its own leaves for the system's buffer even on a dead line.
    const isDraining = sent > (this.sentBeforeKeepalive ?? sent);
    const isAlive = !this.awaitsAck || isDraining;
    this.awaitsAck = true;
    this.sentBeforeKeepalive = this.socket.bufferedAmount > 0 ? sent : undefined;
    return isAlive;
  }
}
