// Finds the values that a label gives away: after it in a line, or on a line below it.

import { fitsLabel, looksRandom, type Proximity, type Span, UUID } from "./secret-values.ts";
import {
  afterIs,
  isSecretKind,
  mentionsIn,
  namesCredential,
  type WordKind,
} from "./secret-words.ts";

/** A label above this line never applies to a value below it. */
export const SECTION_BREAK = "\f";

// How far a label may be from its value, in characters and in lines.
const REACH = 70;
const LINES_ABOVE = 3;
const MAX_LABEL_LENGTH = 200;
const MAX_CAPTION_LENGTH = 25;
const SHORTEST_SEED = 12;

const SEPARATOR = /(?:=>|[:=：]|>(?=[^<\s]{3,200}<\/))(?!\/\/)[ \t]{0,8}(?=\S)/g;
const QUOTED = /\\?"([^"\\]{3,4000})\\?"|'([^']{3,4000})'/dy;
const TOKEN = /[A-Z\d]{4}(?: [A-Z\d]{4}){2,15}\b|[!-~\u00c0-\u052f]{0,4000}/y;
const TOKEN_IN_ADDRESS = /[^\s&#;"'<>)]{0,4000}/y;
const NAME_AT_END = /$(?<=([?&#;]?)([\w.-]*)["'\\ ]{0,4})/;
// Groups of digits, and any word that has a digit or is long.
const WORD =
  /(?<![\w+/.-])(?:\d{1,6}(?: \d{1,6}){1,7}(?![\w-])|(?=[\w+/-]{0,15}\d|[\w+/-]{16})[\w+/-][\w+/.~-]{1,4000}[\w+/]={0,2})/g;
const VALUE_LINE = /^(?![A-Z][a-z]*$)([!-~]{3,}|\d[\d ]{2,40}|[^A-Z.,:]{15,300})$/;
// Amounts, dates and times are most of a long table, and no label makes a secret of one.
const QUANTITY = /^[$€£-]?\d[\d,]{0,20}[.,]\d+$|^\d{4}-\d\d-\d\d|^\d\d?[:/]\d\d/;
// A year, or a short word with a digit.
const IN_PROSE = /^(19|20)\d\d$|^(?=.*[a-z]).{0,7}$/i;
const SEED_IN_SENTENCE = /(?<![a-z])(?:[a-z]{3,8} ){11,23}[a-z]{3,8}\b/g;
const SEED_WORDS = /^(?:\d{1,2}[.)]? ?)?[a-z]{3,8}(?: +(?:\d{1,2}[.)]? ?)?[a-z]{3,8}){0,23}$/;
// The list that wallets draw their words from has none of these.
const PROSE = /\b(the|and|for|with|are|was|not|from|your|has|but|its|und|der|les|que|los|een)\b/;

interface Line {
  text: string;
  start: number;
}

interface Label {
  kind: WordKind;
  /** How many characters follow the listed word. A word such as "is" counts as none. */
  distance: number;
}

export function labelledSecrets(text: string): Span[] {
  const lines: Line[] = [];
  let start = 0;
  for (const whole of text.split("\n")) {
    const line = whole === SECTION_BREAK ? whole : whole.trim();
    if (line) lines.push({ text: line, start: start + whole.indexOf(line) });
    start += whole.length + 1;
  }
  const search = new Search();
  for (const line of lines) {
    if (line.text.length < 6 || !/[\d:=：]|\S{16}/.test(line.text)) continue;
    search.afterSeparators(line);
    search.inSentences(line);
  }
  search.belowLabels(lines);
  search.shownOnce(lines);
  search.seedPhrases(lines);
  return search.spans;
}

class Search {
  readonly spans: Span[] = [];
  // A long list repeats its labels.
  private readonly labels = new Map<string, Label | undefined>();

  /** As in `Password: value`, `NAME=value`, `"name": "value"` and `<name>value</name>`. */
  afterSeparators({ text, start }: Line): void {
    SEPARATOR.lastIndex = 0;
    for (let match = SEPARATOR.exec(text); match; match = SEPARATOR.exec(text)) {
      // A time of day.
      if (/\d:\d/.test(text.slice(match.index - 1, match.index + 2))) continue;
      const before = wordsBefore(text, match.index);
      const [, mark, name = ""] = NAME_AT_END.exec(before) ?? [];
      const whole = this.labelIn(before);
      // Some words count only in a name without spaces.
      const label = whole?.distance === 0 ? whole : (this.labelIn(name) ?? whole);
      if (!label && !(name.length > 2 && namesCredential(name))) continue;
      const isInAddress = !!mark || /[?&;]/.test(text[match.index - before.length - 1] ?? "");
      let at = SEPARATOR.lastIndex;
      QUOTED.lastIndex = at;
      const quoted = QUOTED.exec(text)?.indices?.findLast(Boolean);
      let value = quoted
        ? text.slice(...quoted)
        : tokenAt(text, at, isInAddress && match[0] === "=");
      if (quoted) at = quoted[0];
      else if (label?.kind === "phrase") value = text.slice(at, at + 300).replace(/\.$/, "");

      let proximity: Proximity = "direct";
      if (quoted || (match[0] === "=" && (isInAddress || !/[a-z]/.test(name))))
        proximity = "assigned";
      else if (at + value.length === text.length && match[0][0] !== "=") proximity = "alone";
      const fits =
        label &&
        fitsLabel(label.kind, value, label.distance ? distantProximity(label, value) : proximity);
      if (!fits && !(looksRandom(value) && namesCredential(name))) continue;
      this.add(start + at, value, before);
      SEPARATOR.lastIndex = at + value.length;
    }
  }

  /** As in "Your code is 123456", and "123456 is your code". */
  inSentences({ text, start }: Line): void {
    WORD.lastIndex = 0;
    for (let match = WORD.exec(text); match; match = WORD.exec(text)) {
      const { 0: word, index } = match;
      if (/\d/.test(word) ? QUANTITY.test(word) : !looksRandom(word)) continue;
      const before = wordsBefore(text, index);
      const label = this.labelIn(before);
      if (label && (label.kind !== "loose" || label.distance < 12)) {
        const isAnnounced = afterIs(before.trimEnd().split(" ").at(-1) ?? "") === "";
        const isNext = !label.distance && (isAnnounced || !IN_PROSE.test(word));
        // It is a part of a phone number or of code, a ticket's number, or a count of something.
        const isOther =
          /([#+,(]|\d |= )$|, $/.test(before) ||
          (!isNext && !isAnnounced && /^\d+ [a-z]/.test(text.slice(index, index + 12)));
        if (isOther) continue;
        // A password may go on with signs.
        const goesOn = label.kind === "password" && isNext && !word.includes(" ");
        const value = goesOn ? tokenAt(text, index) : word;
        if (!fitsLabel(label.kind, value, isNext ? "direct" : "near")) continue;
        this.add(start + index, value, before);
        WORD.lastIndex = index + value.length;
      } else if (/^\d{4,8}$/.test(word) && index + word.length < text.length) {
        const [sentence = ""] = text.slice(index + word.length, index + REACH).split(/[.。]/);
        const after = afterIs(sentence);
        if (after && this.labelIn(after)?.kind === "code") this.add(start + index, word, after);
      }
    }
  }

  /** A heading, a term or a cell, and then a line that is only a value, or several such lines. */
  belowLabels(lines: Line[]): void {
    let above: string[] = [];
    for (const { text, start } of lines) {
      const isValue = above.length > 0 && VALUE_LINE.test(text) && !QUANTITY.test(text);
      const label = isValue && this.labelAbove(text, above);
      if (label) this.add(start, text, label);
      else above = text === SECTION_BREAK ? [] : [text, ...above.slice(0, LINES_ABOVE - 1)];
    }
  }

  /** A new token stands alone, below a sentence about it. A page of hashes has more than one. */
  shownOnce(lines: Line[]): void {
    const [line, ...others] = lines.filter(({ text }) => looksRandom(text, 20) && !UUID.test(text));
    if (!line || others.some(({ text }) => text !== line.text)) return;
    const at = lines.indexOf(line);
    const above = lines
      .slice(Math.max(0, at - 2), at)
      .map(({ text }) => text.slice(-MAX_LABEL_LENGTH));
    const label = above.findLast((text) => this.labelIn(text));
    const kind = label && this.labelIn(label)?.kind;
    const isKnown = this.spans.some(({ start }) => start === line.start);
    if ((kind === "loose" || kind === "key") && !isKnown)
      this.add(line.start, line.text, label as string);
  }

  /** A wallet's words: in one line, or, under their label, in a list or a grid. */
  seedPhrases(lines: Line[]): void {
    const name = "recovery phrase";
    for (const { text, start } of lines.filter((line) => line.text.length > 60)) {
      for (const { 0: words, index } of text.matchAll(SEED_IN_SENTENCE)) {
        const label = PROSE.test(words) ? undefined : this.labelIn(wordsBefore(text, index));
        if (label?.kind === "phrase") this.add(start + index, words, name);
      }
    }
    for (let first = 0, next = 0; first < lines.length; first = Math.max(next, first + 1)) {
      let [words, end] = [0, 0];
      for (next = first; next < lines.length; next++) {
        const { text, start } = lines[next] as Line;
        if (words && (text === SECTION_BREAK || /^\d{1,2}[.)]?$/.test(text))) continue;
        if (!SEED_WORDS.test(text) || PROSE.test(text)) break;
        const count = text.match(/[a-z]+/g)?.length ?? 0;
        end = start + text.length;
        // Words that are drawn at random hardly repeat.
        const isDrawn = new Set(text.match(/[a-z]+/g)).size >= count - 2;
        if (count >= SHORTEST_SEED && count % 3 === 0 && isDrawn)
          this.spans.push({ start, end, name });
        words += count;
      }
      if (words < SHORTEST_SEED) continue;
      const above = lines.slice(Math.max(0, first - 2 * LINES_ABOVE), first);
      if (above.some(({ text }) => mentionsIn(text).some(({ kind }) => kind === "phrase")))
        this.spans.push({ start: (lines[first] as Line).start, end, name });
    }
  }

  private labelAbove(value: string, above: string[]): string | undefined {
    for (const [linesBetween, line] of above.entries()) {
      const text = line.slice(-MAX_LABEL_LENGTH);
      const label = this.labelIn(text);
      if (!label) {
        // A short line is the label of something else, unless it is a button beside a key.
        if (text.length < MAX_CAPTION_LENGTH && !looksRandom(value, 20)) return undefined;
        continue;
      }
      const hasItsValue = /[:=：]\s{0,8}\S{0,40}\d/.test(text);
      if (/[?？]$/.test(text)) break;
      if (hasItsValue || (label.kind === "loose" && (linesBetween || text.length > 40))) break;
      const hasColon = /[:：]$/.test(text);
      const isNext = !linesBetween && (!label.distance || (label.kind === "phrase" && hasColon));
      const proximity = isNext ? (hasColon ? "alone" : "direct") : "near";
      return fitsLabel(label.kind, value, proximity) ? text : undefined;
    }
    return undefined;
  }

  /** By the last listed word, which is the nearest to the value. */
  private labelIn(text: string): Label | undefined {
    if (!/[^\d\s.,:/-]{2}/.test(text)) return undefined;
    if (this.labels.has(text)) return this.labels.get(text);
    const mentions = mentionsIn(text);
    const [before, last] = [mentions.at(-2), mentions.at(-1)];
    // "Password (key)" is still a password.
    const mention = last?.kind === "loose" && isSecretKind(before?.kind) ? before : last;
    const label = mention && {
      kind: mention.kind,
      distance: afterIs(mention.rest) === "" ? 0 : mention.rest.trim().length,
    };
    this.labels.set(text, label);
    return label;
  }

  private add(start: number, value: string, label: string): void {
    const name = label.replace(/^[\s"'\\]+|[\s"'\\:=：>]{1,9}$/g, "");
    this.spans.push({ start, end: start + value.length, name });
  }
}

/** "Password for guests: tulip-4821" has one, and "Password attempts: 1200" none. */
function distantProximity({ kind, distance }: Label, value: string): Proximity {
  const isTelling =
    kind === "phrase" || (/[a-z]/i.test(value) && /\d/.test(value) && value.length > 7);
  return isTelling && distance < MAX_CAPTION_LENGTH ? "direct" : "near";
}

/** The words before a place in a line, back to the end of the last sentence or pair. */
function wordsBefore(line: string, at: number): string {
  const before = line.slice(Math.max(0, at - REACH), at);
  const whole = at > REACH ? before.replace(/^[a-z]+/i, "") : before;
  return whole.split(/[.!?] |[。;&?|{]|, ?(?=["'])/).at(-1) ?? "";
}

function tokenAt(text: string, at: number, isInAddress = false): string {
  const pattern = isInAddress ? TOKEN_IN_ADDRESS : TOKEN;
  pattern.lastIndex = at;
  return (pattern.exec(text)?.[0] ?? "").replace(/[,;.)\]}"']{1,4}$|([;&]\w{1,40}=|<\/).*/, "");
}
