// Finds the secrets that a page has encoded before it sends them, as in base64 or hex.

import { toBase64 } from "../../../protocol/base64.ts";
import { normalized, readingsOf } from "../../privacy/encodings.ts";
import {
  base64Spellings,
  hasFlowSecrets,
  maskFlowSecrets,
  SECRET_MASK,
} from "../../privacy/flow-secret-mask.ts";

// A shorter one, such as a card's security code, counts only as a whole value.
export const MIN_SUBSTRING_LENGTH = 4;
const ENCODED_RUN = /[\w+/%-]{4,}={0,2}/g;

export class EncodedSecrets {
  private readonly wholes: Set<string>;
  private readonly parts: string[];

  constructor(secrets: string[]) {
    const wholes = secrets.flatMap(bytesOf).flatMap((bytes) => [toBase64(bytes), ...inHex(bytes)]);
    this.wholes = new Set(wholes.flatMap((whole) => [whole, whole.replace(/=+$/, "")]));
    const long = secrets.filter(({ length }) => length >= MIN_SUBSTRING_LENGTH);
    // The decoders drop what is short or is not UTF-8, so the encoded forms are looked for too.
    const encoded = long.flatMap(bytesOf).flatMap((at) => [...base64Spellings(at), ...inHex(at)]);
    this.parts = [...new Set([...long.map(normalized), ...encoded])].filter(Boolean);
  }

  /** Only the encoded run is hidden, unless the secret is spread over several. */
  mask(text: string): string {
    if (this.wholes.has(text)) return SECRET_MASK;
    if (!this.isIn(text)) return text;
    const masked = text.replace(ENCODED_RUN, (run) => (this.isIn(run) ? SECRET_MASK : run));
    return masked.split(SECRET_MASK).some((rest) => this.isIn(rest)) ? SECRET_MASK : masked;
  }

  private isIn(text: string): boolean {
    if (!this.parts.length && !hasFlowSecrets()) return false;
    return [...readingsOf(text)].some(
      (reading) =>
        this.parts.some((part) => reading.includes(part)) || maskFlowSecrets(reading) !== reading,
    );
  }
}

/** In UTF-8, and in Latin-1, which is what `btoa` takes. */
function bytesOf(secret: string): Uint8Array[] {
  const codes = secret.split("").map((unit) => unit.charCodeAt(0));
  const latin1 = codes.every((code) => code < 256) ? [Uint8Array.from(codes)] : [];
  return [new TextEncoder().encode(secret), ...latin1];
}

function inHex(bytes: Uint8Array): string[] {
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return [hex, hex.toUpperCase()];
}
