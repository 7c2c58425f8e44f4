/** A content script has our id too, but the origin of its page. */
export function isOwnPage(sender: chrome.runtime.MessageSender): boolean {
  return sender.id === chrome.runtime.id && sender.origin === location.origin;
}
