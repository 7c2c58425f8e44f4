// Reads what Firefox's `webRequest` says of a request.

import { toBase64 } from "../../protocol/base64.ts";
import type { RawWrite } from "../../protocol/writes.ts";
import { NO_TAB, type WriteScope } from "./write-hold.ts";

export interface Request extends chrome.webRequest.OnBeforeRequestDetails {
  originUrl?: string;
  requestHeaders?: chrome.webRequest.HttpHeader[];
}

/** Firefox gives it the type "other", and no tab. See test_sockets.py. */
export function isFirefoxWebTransport({ requestHeaders = [] }: Request): boolean {
  return requestHeaders.some(({ name }) => /^sec-webtransport/i.test(name));
}

export function originOf({ originUrl = "" }: Request): string {
  return URL.parse(originUrl)?.origin ?? "null";
}

export function isInScope(request: Request, scope: WriteScope): boolean {
  const { tabIds, otherTabIds, origins } = scope;
  if (tabIds.includes(request.tabId)) return true;
  const mayBeNewTab = request.type === "main_frame" && !otherTabIds.includes(request.tabId);
  if (request.tabId !== NO_TAB && !mayBeNewTab) return false;
  const origin = originOf(request);
  // A sandboxed frame has no origin to go by.
  return origins.includes(origin) || (origin === "null" && tabIds.length > 0);
}

/** Without its headers, a write is partial: one of them may say what it does. */
export function rawWriteOf({ method, url, requestBody, requestHeaders }: Request): RawWrite {
  const headers = Object.fromEntries(
    (requestHeaders ?? []).map(({ name, value = "" }) => [name.toLowerCase(), value]),
  );
  const { body, isPartial } = bodyOf(requestBody);
  return { method, url, headers, body, isPartial: isPartial || !requestHeaders };
}

export function bodyOf(requestBody: Request["requestBody"]): Pick<RawWrite, "body" | "isPartial"> {
  const { error, formData, raw = [] } = requestBody ?? {};
  const isCut = raw.some((part) => !part.bytes || "truncated" in part);
  const fields = Object.entries(formData ?? {}).flatMap(([name, values]) =>
    values.map((value): [string, string] => [name, String(value ?? "")]),
  );
  const body = formData ? fields : join(raw.map(({ bytes }) => new Uint8Array(bytes ?? [])));
  return { body, isPartial: !!error || isCut };
}

/** Headers apart, since a service worker often adds one. */
export function isSameWrite(one: RawWrite, other: RawWrite): boolean {
  if (one.isPartial || other.isPartial) return false;
  return one.method === other.method && one.url === other.url && textOf(one) === textOf(other);
}

function textOf({ body = [] }: RawWrite): string {
  return Array.isArray(body) ? JSON.stringify(body) : toBase64(body);
}

function join(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
