// A write is a request by any method but GET, HEAD and OPTIONS. These are its forms: as the browser
// holds it, as the person sees it, and as it is remembered.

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

/** What "always allow" covers. */
export interface WriteKind {
  method: string;
  /** The origin and the path. */
  address: string;
  /** What its parameters say that it does. */
  operation: string;
}

/** Secrets are masked. Every text came from a page, and is only ever shown as text. */
export interface ShownWrite {
  method: string;
  origin: string;
  path: string;
  fields: [name: string, value: string][];
  /** Some of it could not be read, or is too long to show. */
  isCut: boolean;
  /** Absent if it cannot be told from other requests to its address. */
  kind?: WriteKind;
}
