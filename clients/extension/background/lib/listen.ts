interface BrowserEvent<Listener, Rest extends unknown[]> {
  addListener(listener: Listener, ...rest: Rest): void;
  removeListener(listener: Listener): void;
}

/** Listens to a browser event until the signal aborts. */
export function listen<Listener, Rest extends unknown[]>(
  signal: AbortSignal,
  event: BrowserEvent<Listener, Rest>,
  listener: NoInfer<Listener>,
  ...rest: NoInfer<Rest>
): void {
  event.addListener(listener, ...rest);
  signal.addEventListener("abort", () => event.removeListener(listener));
}
