// Ways to step into an event's dispatch.

export function suppressEvent(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Reacts once the page's listeners have run, since pages skip an event that is cancelled already.
 * Call as the event begins its way.
 */
export function afterPageListeners(
  event: Event,
  react: (event: Event) => void,
  until: AbortSignal,
): void {
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, until]);
  const path = event.composedPath();
  const listener = (heard: Event) => {
    if (heard !== event) return;
    if (!event.cancelBubble && event.currentTarget !== path.at(event.bubbles ? -1 : 0)) return;
    over.abort();
    react(event);
  };
  for (const stop of path) stop.addEventListener(event.type, listener, { signal });
}
