/** Nothing that the browser counts as content has been drawn, as on a page that is one empty canvas. */
export function isBlank(): boolean {
  const hasPainted = performance.getEntriesByName("first-contentful-paint").length > 0;
  return !hasPainted && !document.body?.innerText.trim();
}
