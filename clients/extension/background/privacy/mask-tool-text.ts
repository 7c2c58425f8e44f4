// Masks what a page's tool says of itself, or answers. That is often JSON.

import { MASK } from "../../protocol/find-secrets.ts";
import { withoutInvisible } from "../../protocol/hidden-text.ts";
import { namesCredential } from "../../protocol/secret-words.ts";
import { maskFlowSecrets } from "./flow-secret-mask.ts";
import { maskStretch } from "./mask-file.ts";

// As in a page, a shorter value is not looked for, or an agent could test guesses.
const MIN_REPEATED_LENGTH = 12;
const MAX_NESTING = 4;
// The closing quote is optional, or each quote inside an open string would start another search.
const JSON_STRING = /"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*(")?/gu;
const JSON_MEMBER = /"([^"\\\n]{1,60})"(\s{0,3}:\s{0,3})(?:"(?:[^"\\\n]|\\.)+"?|\d{3,})/g;

/** `masked` is what is masked in the tool's document. */
export function maskToolText(text: string, masked: { value: string }[] = [], depth = 0): string {
  const plain = masked
    .filter(({ value }) => value.length >= MIN_REPEATED_LENGTH)
    .reduce((rest, { value }) => rest.replaceAll(value, MASK), withoutInvisible(text))
    // Escapes would hide a label, or JSON inside JSON.
    .replace(JSON_STRING, (literal, closingQuote) =>
      closingQuote && literal.includes("\\") && depth < MAX_NESTING
        ? JSON.stringify(maskToolText(JSON.parse(literal), masked, depth + 1))
        : literal,
    )
    .replace(JSON_MEMBER, (member, name, colon) =>
      namesCredential(name) ? `"${name}"${colon}"${MASK}"` : member,
    );
  return maskFlowSecrets(maskStretch(plain, 0, plain.length));
}
