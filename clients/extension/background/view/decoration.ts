// What may stand beside a name without changing its meaning, in any language: an icon, a count or a
// shortcut hint. A word never may, since any word can be a "not". The texts here are in lower case.

const ICON =
  /(?!°)[\p{So}\p{Extended_Pictographic}\p{Emoji_Modifier}\u2190-\u21ff\u25a0-\u25ff\u27f0-\u27ff×‹›«»•·"]|\ufe0f|\u200d/u;
// A bare number is no count: "Windows 11" is not "Windows".
const COUNT = /[([][^\p{L}()[\]]+(?:(?<=\d)[km]\+?)?[)\]]|[•·] ?\d+\+?/u;

// Keyboards name their modifiers in many languages, so a chord is known by its single last key.
const KEY = /f\d\d?|[^\s()[\]]/u;
const NAMED_KEY = /enter|return|esc(?:ape)?|del(?:ete)?|backspace|tab|space/u;
const CHORD = RegExp(
  [
    `(?:\\p{L}{3,8}\\+)+(?:${KEY.source})`,
    `(?:(?:ctrl|alt|shift|cmd|meta) ?[+-] ?|[⌘⌥⇧⌃] ?\\+? ?)+(?:${NAMED_KEY.source}|${KEY.source})`,
  ].join("|"),
  "u",
);
const SHORTCUT = `(?<= )(?:${CHORD.source})|[([](?:${CHORD.source}|f\\d\\d?|esc|enter)[)\\]]`;
// Chinese, Japanese and Korean menus add the letter of their access key, as in "保存(S)".
const ACCESS_KEY = /(?<=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー])\(&?[a-z]\)/u;

// A sign that touches the name, or stands before a number, is part of it, as in "C++" and "< 5".
const LEADING = RegExp(
  `^(?: |${ICON.source}|${COUNT.source}|[¿¡]|\\+(?=\\p{L})|[+<>–—-]+ (?=\\p{L}))`,
  "u",
);
const TRAILING = RegExp(
  ` |${COUNT.source}|${SHORTCUT}|${ACCESS_KEY.source}|${ICON.source}|[.!?。؟*:]|(?<=\\p{L}{2} )[+>/]+`,
  "uy",
);

/** Whether all of `text` is decoration, apart from the stretch from `start` to `end`. */
export function isDecorated(text: string, start: number, end: number): boolean {
  let from = 0;
  while (from < start) {
    const length = LEADING.exec(text.slice(from))?.[0].length;
    if (!length) return false;
    from += length;
  }
  TRAILING.lastIndex = end;
  while (TRAILING.lastIndex < text.length) if (!TRAILING.test(text)) return false;
  return from === start;
}
