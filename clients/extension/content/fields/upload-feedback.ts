// What a page shows after it was given files, and did not show before.

import { normalizeSpace } from "../../protocol/tree.ts";
import { allElements, ancestry, isVisible } from "../lib/dom.ts";
import { isRed, textColourOf } from "../visibility/colours.ts";

export interface UploadMessage {
  text: string;
  tone?: "error" | "alert";
}

export interface UploadFeedback {
  /** A file input in the document still has the files. */
  isHeld: boolean;
  /** Why the page marked that input as invalid. */
  invalid?: string;
  showsPicture: boolean;
  remarks: UploadMessage[];
}

const MAX_REMARKS = 50;
const ERROR_CLASS = /error|invalid|danger|reject/i;

let before = new WeakMap<Element, string>();

export function rememberShown(): void {
  before = new WeakMap(shown());
}

export function feedbackFor(input: HTMLInputElement | undefined): UploadFeedback {
  const fresh = shown().filter(([element, content]) => before.get(element) !== content);
  const remarks = fresh
    .filter(([element]) => !isPreview(element))
    .slice(0, MAX_REMARKS)
    .map(([element, text]) => ({ text: text.slice(0, 500), tone: toneOf(element) }));
  return {
    isHeld: !!input?.isConnected && !!input.files?.length,
    invalid: input?.validity.customError ? input.validationMessage : undefined,
    showsPicture: fresh.some(([element]) => isPreview(element)),
    remarks,
  };
}

/** Each visible element with its own text, or with the picture that it previews. */
function shown(): [Element, string][] {
  return allElements().flatMap((element): [Element, string][] => {
    const content = isPreview(element) ? element.src.slice(-200) : ownText(element);
    return content && isVisible(element) ? [[element, content]] : [];
  });
}

function isPreview(element: Element): element is HTMLImageElement {
  return element instanceof HTMLImageElement && /^(blob:|data:image\/(?!svg))/.test(element.src);
}

function ownText(element: Element): string {
  if (element instanceof HTMLTextAreaElement) return "";
  const texts = [...element.childNodes].filter((node) => node instanceof Text);
  return normalizeSpace(texts.map(({ data }) => data).join(""));
}

function toneOf(element: Element): UploadMessage["tone"] {
  const around = ancestry(element).slice(0, 3);
  // The button that removes a listed file is often red.
  if (around.some((at) => at.matches("button, a, [role=button]"))) return undefined;
  const hasWords = /\p{L}{2}/u.test(element.textContent);
  if (hasWords && around.some((at) => ERROR_CLASS.test(`${at.classList} ${at.id}`))) return "error";
  if (hasWords && isRed(textColourOf(element))) return "alert";
  return around.some((at) => at.role === "alert") ? "alert" : undefined;
}
