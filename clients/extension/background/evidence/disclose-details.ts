// What an agent may learn of a request's details. They hold no value, but a name can be data too.

import type { CallSite, RequestDetails } from "../../protocol/generated.ts";
import { looksLikeToken } from "../privacy/redact.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import { MAX_NAME_LENGTH, withNames } from "./shapes.ts";
import type { TabRecorder } from "./tab-recorder.ts";

// Such as `größe`, `items[0].id`, `@type` or `ctl00$name`. An email address or a sentence is none.
const NAME = /^[.@]?[\p{L}_$][\p{L}\p{M}\p{N}_$.:[\]-]*$/u;
const MAX_PATH_LENGTH = 300;
const MEDIA_TYPE = /^[a-z]{1,20}\/[a-z\d.+-]{1,80}$/;

export async function discloseDetails(
  details: RequestDetails,
  { secrets, sourceMaps }: TabRecorder,
  isReadable: (url: string) => Promise<boolean>,
  isShown: (name: string) => boolean,
): Promise<RequestDetails> {
  const shownType = (type = "") =>
    MEDIA_TYPE.test(type) && secrets.redactText(type) === type ? type : undefined;
  const headers = details.headers?.filter(({ name }) => isShown(name));
  const cookies = details.cookies?.filter(isShown);
  const isCut =
    headers?.length !== details.headers?.length || cookies?.length !== details.cookies?.length;
  const stack: CallSite[] = [];
  for (const site of details.stack ?? []) {
    if (!(await isReadable(site.url))) continue;
    const place = sourceMaps.placeOf(site);
    if (!place) {
      const name = isShown(site.function ?? "") ? site.function : undefined;
      stack.push({ ...site, url: secrets.redactUrl(site.url), function: name });
    } else if (!place.url.includes("node_modules/") && place.url.length <= MAX_PATH_LENGTH) {
      stack.push({ ...place, url: secrets.redactText(place.url), mapped: true });
    }
  }
  return {
    ...details,
    ...{ headers, cookies, stack },
    ...(isCut && { partial: true }),
    query: details.query && withNames(details.query, isShown),
    body: details.body && withNames(details.body, isShown),
    contentType: shownType(details.contentType),
    responseType: shownType(details.responseType),
  };
}

/** For one answer, whose requests have much the same names. */
export function nameFilter(secrets: KnownSecrets): (name: string) => boolean {
  const verdicts = new Map<string, boolean>();
  return (name) => {
    const isShown = verdicts.get(name) ?? (isName(name) && secrets.mask(name) === name);
    verdicts.set(name, isShown);
    return isShown;
  };
}

/** Whether a programmer chose it. An id has a long number, or digits all through a word. */
function isName(name: string): boolean {
  if (name.length > MAX_NAME_LENGTH || !NAME.test(name) || /\d{5}/.test(name)) return false;
  const isId = (word: string) => word.length >= 8 && /\d[a-z]+\d/i.test(word);
  const words = name.split(/[^a-z\d]/i);
  return !words.some(isId) && !/[\da-f]{8}-[\da-f]{4}-/i.test(name) && !looksLikeToken(name);
}
