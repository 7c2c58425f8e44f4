// A page that says it is loading is not done, also while we have heard of no request.

const LOADING_TEXT = /^\s*(loading|saving|sending|searching|please wait)[\s.…]*$/i;

export function isLoadingIndicator(node: Node): boolean {
  if (!(node instanceof Element) || !node.isConnected) return false;
  const says = !node.firstElementChild && LOADING_TEXT.test(node.textContent);
  return (says || node.getAttribute("aria-busy") === "true") && node.checkVisibility();
}
