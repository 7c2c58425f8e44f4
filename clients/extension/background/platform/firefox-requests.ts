// Reads what Firefox's `webRequest` says of a request.

export interface Request extends chrome.webRequest.OnBeforeRequestDetails {
  originUrl?: string;
  requestHeaders?: chrome.webRequest.HttpHeader[];
}

/** Firefox gives it the type "other", and no tab. See test_sockets.py. */
export function isFirefoxWebTransport({ requestHeaders = [] }: Request): boolean {
  return requestHeaders.some(({ name }) => /^sec-webtransport/i.test(name));
}
