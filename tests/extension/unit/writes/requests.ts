// Requests as a browser would hold them.

import {
  describeWrite,
  type WriteContext,
} from "../../../../clients/extension/background/permissions/writes/describe.ts";
import type { RawWrite, ShownWrite } from "../../../../clients/extension/protocol/writes.ts";

export function raw(type: string, body: string, more: Partial<RawWrite> = {}): RawWrite {
  return {
    method: "POST",
    url: "https://shop.example/api",
    body: new TextEncoder().encode(body),
    isPartial: false,
    ...more,
    headers: { "content-type": type, ...more.headers },
  };
}

export function form(body: string | Record<string, string>, more?: Partial<RawWrite>): RawWrite {
  return raw("application/x-www-form-urlencoded", String(new URLSearchParams(body)), more);
}

export function json(body: unknown, more?: Partial<RawWrite>): RawWrite {
  return raw("application/json", JSON.stringify(body), more);
}

export async function multipart(fields: Record<string, string | File>): Promise<RawWrite> {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.append(name, value);
  const response = new Response(data);
  const type = response.headers.get("content-type") ?? "";
  return raw(type, "", { body: new Uint8Array(await response.arrayBuffer()) });
}

export function at(path: string, method = "POST"): Partial<RawWrite> {
  return { url: `https://shop.example${path}`, method };
}

export function shown(write: RawWrite, context: Partial<WriteContext> = {}): Promise<ShownWrite> {
  return describeWrite(write, { entered: [], secrets: [], ...context });
}
