// Recognizes a login page by its URL.

const LOGIN =
  /\b(log[_-]?[io]n|sign[_-]?in|sso|oauth2?|authorize|authenticate|auth|sessions?\/new)\b|\/\/accounts\./i;

export function isLogin(address: string): boolean {
  return LOGIN.test(address.replace(/\?.*/s, ""));
}

/** A server that only adds or drops a slash, as many frameworks do, sends nobody to a login. */
export function leadsToLogin(from: string, to: string): boolean {
  const placeOf = (address: string) => address.replace(/\/?([?#].*)?$/s, "");
  return isLogin(to) && placeOf(to) !== placeOf(from);
}
