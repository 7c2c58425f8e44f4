// A page that says it is loading is not done, also while we have heard of no request.

const SAYS_SO = /^\s*(loading|saving|sending|searching|please wait)[\s.…]*$/i;

export function isWaitingSign(node: Node): boolean {
  if (!(node instanceof Element) || !node.isConnected) return false;
  const says = !node.firstElementChild && SAYS_SO.test(node.textContent);
  return (says || node.getAttribute("aria-busy") === "true") && node.checkVisibility();
}
