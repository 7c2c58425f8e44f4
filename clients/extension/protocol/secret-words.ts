// Words that name a password, a card or a one-time code, in a label, a field name or an address.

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
