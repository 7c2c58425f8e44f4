// Takes out of an address what a form or a login has put into it.

import { namesSecret } from "../../protocol/secret-words.ts";
import { Recent } from "../recent.ts";

const TOKEN = /csrf|xsrf|(access|refresh|id|auth|session).?token/i;

const privateNames = new Recent<string, string[]>(200);

export function notePrivateParameters(action: string, names: string[]): void {
  privateNames.set(withoutQuery(action), names.slice(0, 100));
}

export function withoutSecrets(url: string): string {
  const known = privateNames.get(withoutQuery(url)) ?? [];
  const isPrivate = (name: string) => known.includes(name) || namesSecret(name) || TOKEN.test(name);
  return url
    .replace(/^(https?:\/\/)[^/?#]*@/, "$1")
    .replace(/([?&#])([^=&#?]{1,200})=[^&#]+/g, (pair, mark, name) => {
      const [decoded = ""] = new URLSearchParams(name).keys();
      return isPrivate(decoded) ? `${mark}${name}=…` : pair;
    });
}

/** A page without a title goes by its address. */
export function titleWithoutAddress(title: string, url: string): string {
  return /[?#]/.test(url) && title.includes(withoutQuery(url).replace(/^https?:\/\/(www\.)?/, ""))
    ? ""
    : title;
}

function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, "");
}
