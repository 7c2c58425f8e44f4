// A gauge is the size and the scroll position of an element that a reading went by. Both can change
// with no event that has arrived yet.

export type Gauge = [element: Element, reading: string];

export function gaugeOf(element: Element): Gauge {
  const { width, height } = element.getBoundingClientRect();
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, firstElementChild } = element;
  // The browser lays out `content-visibility: auto` some time after it comes near the viewport.
  const isLaidOut = firstElementChild?.checkVisibility({ contentVisibilityAuto: true });
  const sizes = [Math.round(width), Math.round(height), scrollWidth, scrollHeight];
  return [element, `${sizes} ${scrollLeft} ${scrollTop} ${isLaidOut}`];
}

export function holds([element, reading]: Gauge): boolean {
  return gaugeOf(element)[1] === reading;
}
