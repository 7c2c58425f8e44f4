// Puts formatted text into a rich-text editor, and finds what the editor made of it.

import { textNodesIn } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { dispatchPaste } from "./editing.ts";

type Test = (element: Element, style: CSSStyleDeclaration) => unknown;

const FORMATTED = "h1, h2, h3, h4, h5, h6, li, blockquote, pre, code, b, strong, i, em, a";
// Draft.js and Slate break if their DOM is changed under them.
const DRAWN_BY_REACT = "[data-offset-key], [data-slate-node]";

/** For an element that holds text. A list also has to be of the same kind. */
const FORMATS: Record<string, Test> = {
  headings: (element) => !!element.closest("h1, h2, h3, h4, h5, h6, [role=heading]"),
  bold: (element, { fontWeight }) => !!element.closest("b, strong") || Number(fontWeight) >= 600,
  italics: (element, { fontStyle }) => !!element.closest("i, em") || fontStyle === "italic",
  strikethrough: (element, { textDecorationLine }) =>
    !!element.closest("s, del, strike") || textDecorationLine.includes("line-through"),
  code: (element, { fontFamily }) =>
    !!element.closest("code, pre, [class*=code-block]") || /mono/.test(fontFamily),
  links: (element) => !!element.closest("a[href]"),
  lists: (element) => {
    const item = element.closest("li");
    // Quill draws every list as an `ol`.
    const isNumbered = item?.dataset.list
      ? item.dataset.list === "ordered"
      : item?.matches("ol > *");
    return item && (isNumbered ? "numbered" : "bulleted");
  },
  quotes: (element) => !!element.closest("blockquote"),
  tables: (element) => !!element.closest("td, th"),
};

/** An emptied editor may keep its first block, and would make a heading or a list of new text. */
export function resetEmptyEditor(id: number): void {
  const editor = elementOf(id);
  if (editor.textContent.trim() || !editor.querySelector(FORMATTED)) return;
  if (editor.querySelector(DRAWN_BY_REACT)) return;
  const paragraph = document.createElement("p");
  paragraph.append(document.createElement("br"));
  editor.replaceChildren(paragraph);
  getSelection()?.collapse(paragraph, 0);
}

/** An editor takes it as a paste, and so keeps only what its own schema allows. */
export function insertHtml(html: string): void {
  const text = parsed(html).textContent.trim();
  if (!dispatchPaste(text, html)) document.execCommand("insertHTML", false, html);
}

/** The formats of the HTML that the editor lacks or has spread. Null if it does not even have the text. */
export function droppedFormats(id: number, html: string): string[] | null {
  const [given, held] = [charactersIn(parsed(html)), charactersIn(elementOf(id))];
  const isSame =
    given.length === held.length &&
    given.every(({ character }, at) => character === held[at]?.character);
  if (!isSame) return null;
  return Object.keys(FORMATS).filter((name, format) =>
    given.some(({ formats }, at) => {
      // A style sheet may add the others, as it makes a heading bold.
      const counts = formats[format] || name === "headings" || name === "lists";
      return counts && formats[format] !== held[at]?.formats[format];
    }),
  );
}

/** Such a document loads nothing and runs nothing. */
function parsed(html: string): HTMLElement {
  return new DOMParser().parseFromString(html, "text/html").body;
}

function charactersIn(root: Element): { character: string; formats: unknown[] }[] {
  const isLive = root.ownerDocument === document;
  return textNodesIn(root).flatMap(({ data, parentElement }) => {
    const element = parentElement as HTMLElement;
    // An editor's own controls, such as the choice of a code block's language, are not its text.
    if (isLive && !(element.isContentEditable && element.checkVisibility())) return [];
    const style = isLive ? getComputedStyle(element) : element.style;
    const formats = Object.values(FORMATS).map((test) => test(element, style));
    return [...data.replace(/[\s\u200b]/g, "")].map((character) => ({ character, formats }));
  });
}
