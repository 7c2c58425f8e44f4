const BROWSER_SCHEME =
  /^(https?|wss?|about|blob|data|javascript|file|filesystem|view-source|chrome|[\w-]+-extension):$/;

/** The scheme of an address that the browser would hand to another application, such as `mailto:`. */
export function appSchemeOf(url: string): string | undefined {
  const scheme = URL.parse(url)?.protocol;
  return scheme && !BROWSER_SCHEME.test(scheme) ? scheme : undefined;
}
