// Ways to step into an event's dispatch.

/** Lets a synthetic event travel as a real one does. */
export const EVENT_INIT = { bubbles: true, cancelable: true, composed: true, view: window };
export const POINTER_INIT = { ...EVENT_INIT, pointerId: 1, pointerType: "mouse", isPrimary: true };

export function suppressEvent(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Call in the capture phase. Pages skip an event that is cancelled before their listeners run. */
export function afterPageListeners(event: Event, react: EventListener, until: AbortSignal): void {
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, until]);
  const path = event.composedPath();
  const listener = (current: Event) => {
    if (current !== event) return;
    if (!event.cancelBubble && event.currentTarget !== path.at(event.bubbles ? -1 : 0)) return;
    over.abort();
    react(event);
  };
  for (const stop of path) stop.addEventListener(event.type, listener, { signal });
}
