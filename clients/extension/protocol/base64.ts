// Messages carry JSON only, so bytes travel as base64.

const CHARACTERS_PER_CALL = 0x8000;

// Browsers have these, and they are many times faster. Node.js 20, which runs the tests, does not.
type Encodable = Uint8Array & { toBase64?(): string };
const decoder = Uint8Array as { fromBase64?(base64: string): Uint8Array<ArrayBuffer> };

export function toBase64(bytes: Encodable): string {
  if (bytes.toBase64) return bytes.toBase64();
  let binary = "";
  for (let start = 0; start < bytes.length; start += CHARACTERS_PER_CALL) {
    const part = bytes.subarray(start, start + CHARACTERS_PER_CALL);
    binary += String.fromCharCode.apply(null, part as unknown as number[]);
  }
  return btoa(binary);
}

export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  if (decoder.fromBase64) return decoder.fromBase64(base64);
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
