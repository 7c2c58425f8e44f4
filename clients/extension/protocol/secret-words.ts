// What tells a password, a card or a one-time code: the words that name it, or a card number.

const SECRET_WORDS = new RegExp(
  "pass(word|wd|code|phrase|wort)|contraseña|mot de passe|密码|密碼|パスワード|验证码|" +
    "\\b(pass|pwd?|pin|t?otp|2fa|mfa|cvv2?|cvc2?|csc|ccnum)\\b|" +
    "\\b(card|cc) ?(number|num|no)\\b|credit ?card|one ?time|" +
    "(security|verification|auth|authentication|authenticator|recovery|backup|sms|digit) ?code",
);

export function namesSecret(text: string): boolean {
  const words = text.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
  return SECRET_WORDS.test(words.toLowerCase());
}

export function isCardNumber(value: string): boolean {
  if (!/^[2-6]\d{3}([ -]?\d){10,15}$/.test(value)) return false;
  const digits = [...value.replace(/\D/g, "")].reverse().map(Number);
  const luhn = digits.map((digit, place) => (place % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit));
  return luhn.reduce((sum, digit) => sum + digit) % 10 === 0;
}

const CREDENTIAL_WORDS = new RegExp(
  "token|secret|credential|cookie|signature|csrf|xsrf|jwt|bearer|sessid|authoriz|saml|" +
    "(api|access|private|client|license|signing|encryption|master|admin|subscription) ?key|" +
    "^x (?!idempotency|cache)\\w+( \\w+)* key$|session ?(id|key)|\\b(auth|session|sid|sig|ssn)$",
);

/** For the name of a header, a parameter or a key, where programs keep their secrets too. */
export function namesCredential(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_.-]/g, " ");
  return CREDENTIAL_WORDS.test(words.toLowerCase()) || namesSecret(name);
}

export function cookiesIn(line: string): [name: string, value: string][] {
  return [...line.matchAll(/([^=;\s]+)=([^;]*)/g)].map(([, name = "", value = ""]) => {
    try {
      return [name, decodeURIComponent(value)];
    } catch {
      return [name, value];
    }
  });
}
