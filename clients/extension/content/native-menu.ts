// The browser's context menu would open on the person's screen and take their keyboard.

export function keepNativeMenuShut(signal: AbortSignal): void {
  // Cancelled only at the last stop of the event, since pages skip one that is cancelled already.
  const cancelAtLastStop = (event: Event) => {
    if (event.cancelBubble || event.currentTarget === window) event.preventDefault();
  };
  const follow = (event: Event) => {
    for (const stop of event.composedPath())
      stop.addEventListener("contextmenu", cancelAtLastStop, { signal });
  };
  addEventListener("contextmenu", follow, { capture: true, signal });
}
