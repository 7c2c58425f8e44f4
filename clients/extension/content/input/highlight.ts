import { elementOf } from "../lib/element-ids.ts";

const SHOWN_MS = 4000;

/** Outlines the element for the person. An animation leaves the page's DOM and styles alone. */
export function highlight(id: number): void {
  const outline = { outline: "3px solid #ff6a00", outlineOffset: "2px" };
  elementOf(id).animate([outline, outline], SHOWN_MS);
}
