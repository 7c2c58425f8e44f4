// How a reading treats text that a person cannot see, where it cannot simply be left out.

/** In a text or a name, the words after this are not visible. */
export const HIDDEN = "[hidden] ";

const INVISIBLE = /(?:(?![\t\n\v\f\r])[\p{Default_Ignorable_Code_Point}\p{Cc}])+/gu;
// One joiner or variation selector shapes the letter or the emoji before it.
const SHAPING = /^(?:[\u180b-\u180f\ufe00-\ufe0f\u{e0100}-\u{e01ef}]|\ufe0f?\u200d|\u200c)$/u;
const SELECTS_A_VARIANT = /^[\u{e0100}-\u{e01ef}]$/u;
// Scripts without spaces have no words to compare, so each character counts as one.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}\p{N}]+/gu;

/** Characters with no width can spell a whole message that only a model reads. */
export function withoutInvisible(text: string): string {
  if (!/[^ -~\n]/.test(text)) return text;
  return text.replace(INVISIBLE, (run, at: number) => {
    const before = text.slice(Math.max(0, at - 2), at);
    if (SELECTS_A_VARIANT.test(run)) return /\p{sc=Han}$/u.test(before) ? run : "";
    const shapes = /[^\p{ASCII}\p{sc=Latin}]$/u.test(before) || text[at + 1] === "\u20e3";
    return shapes && SHAPING.test(run) ? run : "";
  });
}

export function withoutMarks(text: string): string {
  return text.includes(HIDDEN) ? text.replaceAll(HIDDEN, "") : text;
}

/** Marks a text from its first word that is not in `seen`, if such words have over `most` letters. */
export function markUnseen(text: string, seen: string, most: number): string {
  if (text.length <= most || text.includes(HIDDEN)) return text;
  const known = new Set(seen.toLowerCase().match(WORD));
  const unseen = [...text.matchAll(WORD)].filter(([word]) => !known.has(word.toLowerCase()));
  const [first] = unseen;
  const letters = unseen.reduce((sum, [word]) => sum + word.length, 0);
  if (!first || letters <= most) return text;
  return text.slice(0, first.index) + HIDDEN + text.slice(first.index);
}
