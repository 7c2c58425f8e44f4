// Masks the secrets in a request. Unlike the evidence that goes to an agent, it leaves a value that
// merely looks random, since that may be the account which the person has to check.

import { maskText } from "../../../protocol/find-secrets.ts";
import { namesSecret } from "../../../protocol/secret-words.ts";
import { maskFlowSecrets, SECRET_MASK } from "../../privacy/flow-secret-mask.ts";
import { redactUrl } from "../../privacy/redact.ts";
import { EncodedSecrets, MIN_SUBSTRING_LENGTH } from "./encoded-secrets.ts";
import type { Field } from "./parameter.ts";
import { normalize, type WriteContext } from "./typed.ts";
import { isFlag, isToken } from "./variable-parts.ts";

const MAX_SECRETS = 50;

export class Mask {
  private readonly secrets: string[];
  private readonly encoded: EncodedSecrets;
  private readonly unmasked: Set<string>;

  constructor({ secrets, unmasked = [] }: WriteContext) {
    this.unmasked = new Set(unmasked.map(normalize));
    const spellings = [...new Set(secrets)]
      .filter((secret) => secret.trim())
      .slice(0, MAX_SECRETS)
      .flatMap((secret) => [
        secret,
        secret.trim(),
        secret.replace(/(?<=\d)[ -](?=\d)/g, ""),
        encodeURIComponent(secret.toWellFormed()),
        JSON.stringify(secret).slice(1, -1),
      ]);
    this.secrets = [...new Set(spellings)].sort((a, b) => b.length - a.length);
    this.encoded = new EncodedSecrets(this.secrets);
  }

  field({ name, value }: Field): string {
    const isNamed = value !== "" && !isFlag(value) && namesSecret(name);
    if (isNamed || isToken(name, value)) return SECRET_MASK;
    // Otherwise an agent could type its guesses at a secret, and see in a dry run which is masked.
    const isOnShow = this.unmasked.has(normalize(value));
    return isOnShow ? maskText(maskFlowSecrets(value), SECRET_MASK) : this.text(value);
  }

  text(text: string): string {
    return maskText(this.known(text), SECRET_MASK);
  }

  path(path: string): string {
    return redactUrl(path.split("/").map(this.known, this).join("/"));
  }

  hasKnownSecret(text: string): boolean {
    return this.known(text) !== text;
  }

  private known(text: string): string {
    if (this.secrets.includes(text)) return SECRET_MASK;
    let pieces = [text];
    for (const secret of this.secrets) {
      if (secret.length >= MIN_SUBSTRING_LENGTH) pieces = pieces.flatMap((at) => at.split(secret));
    }
    const rest = maskFlowSecrets(pieces.join(SECRET_MASK)).split(SECRET_MASK);
    return rest.map((piece) => this.encoded.mask(piece)).join(SECRET_MASK);
  }
}
