// The `regex` of `observe`. RE2 takes time in proportion to the text and the pattern, and both are
// bounded here. It is given only masked text, so that neither its matches nor its time can tell
// anything of a secret.

import { RE2JS, RE2JSException } from "re2js";
import { BridgeError } from "../../protocol/errors.ts";
import { sleep } from "../lib/time.ts";
import { clip } from "../privacy/clip.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";

export const NO_REGEX_MATCH = "Nothing matches. Case counts, unless the regex starts with (?i)";

const MAX_PROGRAM_SIZE = 2500;
// A longer text is searched in overlapping pieces, since nothing can interrupt the search of one.
const PIECE_LENGTH = 4000;
const OVERLAP = 1000;
const TURN_MS = 25;
// As JavaScript writes it. Without the flag, `/api/` is more likely a path.
const CASELESS_LITERAL = /^\/(.+)\/[gmu]*i[gmu]*$/s;
const WORD = "_\\pL\\pM\\pN";
const QUOTED_ESCAPED_OR_SET =
  /\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|(?!\[:\w+:\])[^\]\\])*\]/gs;

export class Pattern {
  private readonly regex: RE2JS;
  private spentMs = 0;
  private turnMs = 0;

  /** `budgetMs` is for all its searches together. */
  constructor(
    source: string,
    private readonly budgetMs: number,
  ) {
    this.regex = compile(withAllLetters(source.replace(CASELESS_LITERAL, "(?i)$1")));
  }

  /** The items with a text that matches. The worker answers other requests meanwhile. */
  async filter<T>(items: T[], textsOf: (item: T) => (string | undefined)[]): Promise<T[]> {
    const found = [];
    for (const item of items) {
      for (const text of textsOf(item)) {
        if (!text || (await this.indexIn(text)) < 0) continue;
        found.push(item);
        break;
      }
    }
    return found;
  }

  /** Where the first match begins in the masked text, or -1. */
  async indexIn(text: string): Promise<number> {
    const masked = maskFlowSecrets(text);
    for (let start = 0; ; start += PIECE_LENGTH - OVERLAP) {
      const end = start + PIECE_LENGTH;
      // A cut is no end of a line: the search starts after one character, and $ meets a mark.
      const mark = end < masked.length && this.regex.pattern().includes("$") ? "…" : "";
      const piece = masked.slice(start, end) + mark;
      const began = performance.now();
      const matcher = this.regex.test(piece) ? this.regex.matcher(piece) : undefined;
      const index = matcher?.find(start && 1) ? start + matcher.start() : -1;
      await this.spend(performance.now() - began);
      if (index >= 0 || end >= masked.length) return index;
    }
  }

  private async spend(ms: number): Promise<void> {
    this.spentMs += ms;
    this.turnMs += ms;
    if (this.spentMs > this.budgetMs) {
      throw new BridgeError(
        "too_large",
        `The regex had not searched all the text after ${this.budgetMs} ms. Use a simpler one, or narrow the search with ref or role.`,
      );
    }
    if (this.turnMs < TURN_MS) return;
    this.turnMs = 0;
    await sleep(0);
  }
}

/** RE2's own `\w` has only ASCII, and would miss most of the world's words. */
function withAllLetters(source: string): string {
  return source.replace(QUOTED_ESCAPED_OR_SET, (part) => {
    if (part[0] === "[") return part.replace(/\\./gs, (one) => (one === "\\w" ? WORD : one));
    return part === "\\w" ? `[${WORD}]` : part === "\\W" ? `[^${WORD}]` : part;
  });
}

function compile(source: string): RE2JS {
  try {
    const regex = RE2JS.compile(RE2JS.translateRegExp(source), RE2JS.MULTILINE);
    if (regex.programSize() <= MAX_PROGRAM_SIZE) return regex;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new BridgeError(
      "invalid_tool_input",
      `regex: ${clip(error.message, 200)}. The syntax is RE2's, without lookaround or backreferences.`,
    );
  }
  throw new BridgeError("invalid_tool_input", "regex is too large. Use smaller counts in {}.");
}
