// A site that shows an address has already told its destination all that is in it. So an agent that
// goes to that very address carries nothing across.

const URLS = /\bhttps?:\/\/[^\s"'<>]{1,2000}/g;
const ORIGINS = /\bhttps?:\/\/[^\s"'<>/?#]+/g;
const HOSTS = /(?<![a-z\d.-])(?:[a-z\d-]{1,63}\.){2,8}[a-z]{2,24}\b/g;

/** The addresses in a text, each also without its query, and the names of hosts. */
export function linksIn(text: string): string[] {
  const urls = (text.match(URLS) ?? [])
    // What ends it may belong to the sentence, or to Markdown.
    .flatMap((url) => [url, url.replace(/[).,;:!?\]]{1,4}$/, ""), url.replace(/\).*/, "")])
    .filter((url) => URL.canParse(url))
    .map((url) => new URL(url));
  const pages = urls.flatMap(({ href, origin, pathname }) => [href, origin + pathname]);
  return [...pages, ...(text.match(HOSTS) ?? [])].map(asLink);
}

/** The port and the digits of an IP address would pass for a code. */
export function withoutOrigins(text: string): string {
  return text.replace(ORIGINS, " ");
}

/** The parts of an address that the agent put together itself. */
export function composedParts(url: string, wasShown: (link: string) => boolean): string {
  const { href, origin, username, password, hostname, pathname, search, hash } = new URL(url);
  if (wasShown(asLink(href))) return "";
  const isPlainHost = /^[\d.]+$|:/.test(hostname) || wasShown(asLink(hostname));
  const subdomain = isPlainHost
    ? []
    : hostname.split(".").slice(0, hostname.endsWith(".localhost") ? -1 : -2);
  const page = wasShown(asLink(origin + pathname)) ? [] : [...subdomain, pathname];
  return [username, password, ...page, search, hash].join(" ");
}

/** No other fragment has a space. */
function asLink(address: string): string {
  return `link ${address}`;
}
