// A write is a request by any method but GET, HEAD and OPTIONS. These are its forms: as the browser
// holds it, as the person sees it, and as it is remembered.

import type { ScriptGrant } from "./grant-rules.ts";

export function isWriteMethod(method: string): boolean {
  return !/^(GET|HEAD|OPTIONS)$/i.test(method);
}

export interface RawWrite {
  method: string;
  url: string;
  /** With names in lower case. A browser may not know them all yet. */
  headers: Record<string, string>;
  /** A browser that has parsed a form gives its fields in place of its bytes. */
  body?: Uint8Array<ArrayBuffer> | [name: string, value: string][];
  /** The browser gives no more than a part of the body, as for a file or a stream. */
  isPartial: boolean;
}

/** What "always allow" covers. It holds no typed value and no secret. */
export interface WriteKind {
  /** A digest of all that tells it from other kinds. The rest is only for show. */
  id: string;
  method: string;
  /** The origin and the path, with `*` for a record's id. */
  address: string;
  /** What its parameters say that it does. */
  operation: string;
  /** The parameters that were typed, and may have any value. */
  typed: string[];
  /** Set if a part of the path may differ. */
  hasVariablePath?: boolean;
  /** The parameters in which an id, a number or a date may differ. */
  variable?: string[];
}

export type ShownField = [name: string, value: string];

/** Secrets are masked. Every text came from a page, and is only ever shown as text. */
export interface ShownWrite {
  method: string;
  origin: string;
  path: string;
  /** Of the query and the body. What was entered comes first. */
  fields: ShownField[];
  /** Empty fields, tokens and the like, which a display may fold away. */
  minorFields?: ShownField[];
  /** The short parameters of the query once more, by which the receipt names the request. */
  query?: ShownField[];
  /** Some of it could not be read, or is too long to show. */
  isCut: boolean;
  /** Absent if it cannot be told from other requests to its address. */
  kind?: WriteKind;
}

/** A kind of request that the person always allows. `origin` is that of the page which sends it. */
export interface AllowedWrite extends ScriptGrant {
  kind: WriteKind;
}
