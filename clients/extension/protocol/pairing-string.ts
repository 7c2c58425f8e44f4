// Reads what `browserbridge pair` prints.

import { fromBase64 } from "./base64.ts";
import { type Invitation, PAIRING_PREFIX } from "./generated.ts";
import { parseObject } from "./json.ts";
import { VALIDATORS } from "./settings.ts";

const MAX_STRING_LENGTH = 4000;
const KEY = /^[A-Za-z0-9+/]{43}=$/;
const FORMS: Record<keyof Invitation, RegExp> = {
  url: /^[^\s\p{C}]{1,500}$/u,
  id: /^p[0-9a-f]{12}$/,
  ticket: /^[0-9a-f]{32}$/,
  secret: KEY,
  key: KEY,
};

/** Also true of one from another version, or one that is cut short. */
export function looksLikePairingString(text: string): boolean {
  return /^bbpair\d+_/.test(withoutWrapping(text));
}

/** Throws an error that says what to do, and never quotes the text, which is a secret. */
export function parsePairingString(text: string): Invitation {
  const bare = withoutWrapping(text);
  if (!bare.startsWith(PAIRING_PREFIX)) {
    throw new Error(
      looksLikePairingString(bare)
        ? "This pairing string is from another version of BrowserBridge. Update the extension."
        : `Paste a pairing string. It starts with ${PAIRING_PREFIX}.`,
    );
  }
  const fields = bare.length <= MAX_STRING_LENGTH ? decode(bare.slice(PAIRING_PREFIX.length)) : {};
  const field = (name: keyof Invitation) => {
    const value = fields[name];
    if (typeof value === "string" && FORMS[name].test(value)) return value;
    throw new Error("This pairing string is cut short or damaged. Copy all of it again.");
  };
  const [url, id, ticket] = [field("url"), field("id"), field("ticket")];
  const invitation = { url, id, ticket, secret: field("secret"), key: field("key") };
  if (VALIDATORS.url(url)) {
    throw new Error(
      "This pairing string names no usable relay. Set BROWSERBRIDGE_WEBSOCKET_URL to a ws:// or wss:// address, and make a new one.",
    );
  }
  return invitation;
}

/** Terminals and mail break long lines, and chats add quotes and unseen characters. */
function withoutWrapping(text: string): string {
  return text.replace(/[\s\p{Cf}"'`“”]/gu, "");
}

function decode(base64url: string): Record<string, unknown> {
  try {
    const bytes = fromBase64(base64url.replaceAll("-", "+").replaceAll("_", "/"));
    return parseObject(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    // Bad base64 and bad UTF-8 throw different errors, and both mean a damaged string.
    return {};
  }
}
