// What styling adds to the meaning of a text: without it, $20 and a raised 99 would read as $2099.

export function asStyled(text: string, tag: string, style: CSSStyleDeclaration): string {
  if (tag === "sup" && /^[-−]?\d/.test(text)) return `^${text}`;
  if (!style.textDecorationLine.includes("line-through")) return text;
  return text.replace(/\S(.*\S)?/s, (words) => `~~${words}~~`);
}

/** A badge such as "Sold out" may be drawn by the style sheet alone. */
export function generatedText(element: Element): string {
  if (element.firstChild || !element.hasAttribute("class")) return "";
  const parts = ["::before", "::after"].map((part) => {
    const { content, display, opacity, visibility } = getComputedStyle(element, part);
    const isShown = display !== "none" && opacity !== "0" && visibility === "visible";
    return (isShown && /^"(.*[\p{L}\p{N}]{2}.*)"$/u.exec(content)?.[1]) || "";
  });
  return parts.join(" ").trim();
}
