/** The address without a place in the page. A route, such as `#inbox/12` or `#id=12`, stays. */
export function pageUrl(url: string): string {
  return url.replace(/#[^/=]*$/, "");
}

/** Whether going from `current` to `url` only moves to a place in the page. */
export function isSamePage(url: string, current: string): boolean {
  return url !== pageUrl(url) && pageUrl(url) === current.split("#")[0];
}
