// Characters that show nothing, or reorder the text around them.

// Direction controls, zero-width characters and the like. A variation selector after an emoji
// only picks its style.
export const INVISIBLE =
  /((?:(?![\n\t]|(?<=\p{Emoji})\uFE0F)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])+)/u;

/** For a name or a title that is shown in passing. */
export function replaceInvisible(text: string): string {
  return text.replace(new RegExp(INVISIBLE, "gu"), "\uFFFD");
}

export function codePoints(text: string): string {
  const hex = (character: string) => character.codePointAt(0)?.toString(16).padStart(4, "0");
  return [...text].map((character) => `[U+${hex(character)?.toUpperCase()}]`).join("");
}
