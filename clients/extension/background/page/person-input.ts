// The person's own keys and clicks in a tab, as far as its content scripts hear them.

export class PersonInput {
  /** When they last typed or clicked here, in ms since 1970. */
  lastAt = 0;
  private readonly listeners = new Set<() => void>();

  /** The listener lasts until the signal aborts. */
  onInput(listener: () => void, signal?: AbortSignal): void {
    this.listeners.add(listener);
    signal?.addEventListener("abort", () => this.listeners.delete(listener));
  }

  noteInput(): void {
    this.lastAt = Date.now();
    for (const listener of this.listeners) listener();
  }
}
