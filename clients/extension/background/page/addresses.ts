// Takes out of an address what a form or a login has put into it.

import { maskShapes, maskText } from "../../protocol/find-secrets.ts";
import { looksRandom, UUID } from "../../protocol/secret-values.ts";
import {
  isCardNumber,
  isSecretKind,
  kindOfName,
  LINK_WORDS,
  namesCredential,
} from "../../protocol/secret-words.ts";
import { Recent } from "../recent.ts";

/** The mask of an address, and of evidence. */
export const STRUCK = "…";

/** Without a value, any value under that name is private. */
type SentField = [name: string, value?: string];

// These also name what is no secret, as in `code=US`, so the value decides.
const SOMETIMES_A_LOGIN = /^(code|key|ticket|otk|hmac|assertion|oobCode)$/i;
const PLAIN_VALUE = /^([A-Za-z][a-z]{0,14}|[A-Z]{1,5}|\d{1,3})$/;
// No shorter part of an address is a secret by its shape.
const MAY_HOLD_SECRET = /[=@]|[A-Za-z\d]{12}|[\da-f]{8}-/;
const DEEPEST = 3;

const sentFields = new Recent<string, SentField[]>(200);

export function notePrivateParameters(action: string, fields: SentField[]): void {
  sentFields.set(withoutQuery(action), fields.slice(0, 100));
}

export function withoutSecrets(url: string, depth = 0): string {
  if (!MAY_HOLD_SECRET.test(url) || url.startsWith("data:")) return url;
  const sent = sentFields.get(withoutQuery(url)) ?? [];
  const masked = url
    .replace(/^(\w+:\/\/)[^/?#]*@/, "$1")
    .replace(
      /([?&#;])([^=&#?;]{1,200})=([^&#?]*\?[^&#]*|[^&#]+)/g,
      (pair, mark, rawName, rawValue) => {
        const [name, value] = [decoded(rawName), decoded(rawValue)];
        const wasSent = sent.some((field) => field[0] === name && (field[1] ?? value) === value);
        return wasSent || isPrivate(name, value, depth) ? `${mark}${rawName}=${STRUCK}` : pair;
      },
    )
    .replace(/^[^?#]*|#!?\/[^?]*/g, withoutLinkTokens);
  return maskShapes(masked, STRUCK);
}

function isPrivate(name: string, value: string, depth: number): boolean {
  const kind = kindOfName(name);
  if (isSecretKind(kind)) return true;
  if (!PLAIN_VALUE.test(value) && namesCredential(name)) return true;
  if (SOMETIMES_A_LOGIN.test(name) && looksRandom(value)) return true;
  if (isCardNumber(value)) return kind !== "id" && maskText(value) !== value;
  // A value may be another address, with parameters of its own.
  return depth < DEEPEST && withoutSecrets(value, depth + 1) !== value;
}

/** As in `/reset/TOKEN` and `/reset/USER/TOKEN`. */
function withoutLinkTokens(path: string): string {
  if (!LINK_WORDS.test(path) && !/token|secret|key/i.test(path)) return path;
  const segments = path.split("/");
  const isLinkWord = (at: number) => {
    const isHost = at === 2 && segments[1] === "";
    return !isHost && (segments[at] ?? "").length < 25 && LINK_WORDS.test(segments[at] ?? "");
  };
  const isToken = (segment: string, at: number) => {
    if (!looksRandom(segment) || /\.[a-z]{2,4}$/.test(segment)) return false;
    if (isLinkWord(at - 1)) return true;
    const before = segments[at - 1] ?? "";
    const isAnnounced = isLinkWord(at - 2) || (!before.endsWith("s") && namesCredential(before));
    return isAnnounced && !UUID.test(segment);
  };
  return segments.map((segment, at) => (isToken(segment, at) ? STRUCK : segment)).join("/");
}

function decoded(part: string): string {
  return /[%+]/.test(part) ? (new URLSearchParams(`v=${part}`).get("v") ?? "") : part;
}

/** A tab's title, masked. A page without one goes by its address. */
export function titleWithoutAddress(title: string, url: string): string {
  const address = withoutQuery(url).replace(/^https?:\/\/(www\.)?/, "");
  const hasMore = /[?#]/.test(url) || withoutSecrets(url) !== url;
  return hasMore && title.includes(address) ? "" : maskText(title);
}

function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, "");
}
