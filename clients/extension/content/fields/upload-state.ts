// How a file input and the page's previews stand. The page's words are not read here: they reach
// the worker as the messages of any step do.

import { allElements, isVisible } from "../lib/dom.ts";

export interface UploadState {
  /** The input is in the document and still has the files. */
  isHeld: boolean;
  /** The page marked the input or the target as invalid. This is its reason, which may be empty. */
  invalid?: string;
  hasNewPreview: boolean;
}

/** Call before the files are handed over. The result tells what has become of them since. */
export function watchUpload(target: Element, input?: HTMLInputElement): () => UploadState {
  const unmarked = [target, input].filter((element) => !isMarkedInvalid(element));
  const before = new Set(previews());
  return () => ({
    isHeld: !!input?.isConnected && !!input.files?.length,
    invalid: input?.validity.customError
      ? input.validationMessage
      : unmarked.some(isMarkedInvalid)
        ? ""
        : undefined,
    hasNewPreview: previews().some((preview) => !before.has(preview)),
  });
}

function isMarkedInvalid(element: Element | undefined): boolean {
  return element?.getAttribute("aria-invalid") === "true";
}

/** The addresses of what the page shows from its own memory. An icon is often an inline SVG. */
function previews(): string[] {
  return allElements().flatMap((element) => {
    const source = element.getAttribute("src") ?? element.getAttribute("data");
    const address = source ?? (element as HTMLElement).style?.backgroundImage ?? "";
    const isLocal = /^(url\(")?(blob:|data:(?!image\/svg))/.test(address);
    return isLocal && isVisible(element) ? [address] : [];
  });
}
