// Masks the secrets in a request. Unlike the evidence that goes to an agent, it leaves a value that
// merely looks random, since that may be the account which the person has to check.

import { maskText } from "../../../protocol/find-secrets.ts";
import { namesSecret } from "../../../protocol/secret-words.ts";
import { maskFlowSecrets, SECRET_MASK } from "../../privacy/flow-secret-mask.ts";
import { redactUrl } from "../../privacy/redact.ts";
import { EncodedSecrets, MIN_SUBSTRING_LENGTH } from "./encoded-secrets.ts";
import type { Field, Leaf } from "./parameter.ts";
import { normalize, type WriteContext } from "./typed.ts";
import { isFlag, isToken } from "./variable-parts.ts";

const MAX_SECRETS = 50;
const SEPARATORS = /[ ,-]/g;

export class Mask {
  private readonly secrets: string[];
  private readonly encoded: EncodedSecrets;
  private readonly unmasked: Set<string>;
  private readonly parts: Set<Leaf>;

  /** `fields` are those of the request, in their order. */
  constructor({ secrets, unmasked = [] }: WriteContext, fields: Field[]) {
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
    const runs = runsThatSpell(this.secrets, fields).filter(
      (run) => !run.every(({ value }) => this.isOnShow(value)),
    );
    this.parts = new Set(runs.flat().map(({ leaf }) => leaf));
  }

  field({ name, value, leaf }: Field): string {
    const isNamed = value !== "" && !isFlag(value) && namesSecret(name);
    if (isNamed || isToken(name, value) || this.parts.has(leaf)) return SECRET_MASK;
    return this.isOnShow(value) ? maskText(maskFlowSecrets(value), SECRET_MASK) : this.text(value);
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

  isPartOfSecret({ leaf }: Field): boolean {
    return this.parts.has(leaf);
  }

  /** Otherwise an agent could type its guesses at a secret, and see in a dry run which is masked. */
  private isOnShow(value: string): boolean {
    return this.unmasked.has(normalize(value));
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

/** A page may send a secret in groups, as a card's number: in one field, or in several in a row. */
function runsThatSpell(secrets: string[], fields: Field[]): Field[][] {
  const bare = (text: string) => text.replace(SEPARATORS, "");
  const values = fields.map(({ value }) => bare(value));
  const runs: Field[][] = [];
  for (const secret of new Set(secrets.map(bare))) {
    if (secret.length < MIN_SUBSTRING_LENGTH) continue;
    for (let start = 0; start < values.length; start++) {
      let [end, length] = [start, 0];
      for (let part = values[end]; part && secret.startsWith(part, length); part = values[++end])
        length += part.length;
      if (length === secret.length) runs.push(fields.slice(start, end));
    }
  }
  return runs;
}
