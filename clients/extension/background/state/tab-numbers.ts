// The number by which agents know a tab. Every `tabId` of a request or a result is one.

export function tabNumberOf(tabId: number): number;
export function tabNumberOf(tabId: number | undefined): number | undefined;
export function tabNumberOf(tabId: number | undefined): number | undefined {
  return tabId;
}
