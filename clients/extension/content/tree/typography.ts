// What styling adds to the meaning of a text: without it, $20 and a raised 99 would read as $2099.

export function asStyled(text: string, tag: string, style: CSSStyleDeclaration): string {
  if (tag === "sup" && /^[-−]?\d/.test(text)) return `^${text}`;
  if (!style.textDecorationLine.includes("line-through")) return text;
  return text.replace(/\S(.*\S)?/s, (words) => `~~${words}~~`);
}

/** A badge such as "Sold out" may be drawn by the style sheet alone. */
export function generatedText(
  element: Element,
  shows: (pseudo: CSSStyleDeclaration) => boolean,
): string {
  if (element.firstChild || !element.hasAttribute("class")) return "";
  const parts = ["::before", "::after"].map((part) => {
    const style = getComputedStyle(element, part);
    const text = /^"(.*[\p{L}\p{N}]{2}.*)"$/u.exec(style.content)?.[1];
    return text && style.display !== "none" && style.visibility === "visible" && shows(style)
      ? text
      : "";
  });
  return parts.join(" ").trim();
}
