// What to call an element: its accessible name, else the best hint that the page gives.

import { computeAccessibleName } from "dom-accessibility-api";
import { withoutInvisible } from "../../protocol/hidden-text.ts";
import { FIELD_ROLES, normalizeSpace, type PageNode, textOf } from "../../protocol/tree.ts";
import { labelsOf, referencedBy } from "../lib/dom.ts";
import { isSecret } from "../privacy/secret-fields.ts";
import { inheritedLabel, labelFor } from "./backing-fields.ts";
import { columnHeaderOf } from "./column-headers.ts";
import { tooltipOf } from "./icons.ts";
import {
  labelBefore,
  MAX_GUESS_LENGTH,
  sectionTitleOf,
  textAfter,
  textBefore,
  textBeforeShape,
  textOfRow,
  textOfToggle,
} from "./nearby-text.ts";

const FIELDS = "input, textarea, select";
const MAX_NAME_LENGTH = 300;
// A shorter text after a field is its unit.
const MIN_LABEL_LENGTH = 6;
const TALLEST_SWITCH = 40;
const ICON_CLASS = /(?:^|\s)(?:(?:fa|bi|mdi|ti|ri|pi|lucide)|[\w-]*icons?)[-_]+([a-z][a-z-]+)/gi;
// Such classes say how an element looks, and nothing of what it is.
const UTILITY_CLASS = /[a-z]:[a-z]|(^| )([pm][xytrbl]?|[wh]|gap)-(\d|full)/;
const ICON_STYLE = /^(solid|regular|light|brands|fw|lg|sm|xs|small|large|only|button|btn|root)$/i;

/** Icon fonts draw from the private use area, and the rest has no width: none of it is text. */
export function readable(text: string): string {
  return /[^ -~]/.test(text) ? withoutInvisible(text).replace(/\p{Co}/gu, "") : text;
}

export function tidy(text: string | null | undefined): string {
  return normalizeSpace(readable(text ?? "").replaceAll("~~", "")).slice(0, MAX_NAME_LENGTH);
}

export function accessibleName(element: Element): string {
  // The naming rules splice in the value of any field that a label holds or points to.
  const { sources, fields } = partsOfName(element);
  if (fields.some((field) => field.matches("[type=hidden]") || isSecret(field))) {
    const texts = sources.map((source) => (source as HTMLElement).innerText);
    return tidy(element.getAttribute("aria-label") ?? texts.join(" "));
  }
  const options = { computedStyleSupportsPseudoElements: true };
  const name = computeAccessibleName(element, options);
  if (name || !element.closest("[aria-hidden=true]")) return tidy(name);
  return tidy(computeAccessibleName(element, { ...options, hidden: true }));
}

/** The elements that a name may be made from, and the fields in them other than its owner. */
function partsOfName(element: Element): { sources: Element[]; fields: Element[] } {
  const sources = new Set<Element>([element, ...labelsOf(element)]);
  const fields: Element[] = [];
  for (const source of sources) {
    const parts = source.querySelectorAll(`${FIELDS}, [aria-labelledby], [aria-owns]`);
    for (const inner of [source, ...parts]) {
      if (inner !== element && inner.matches(FIELDS)) fields.push(inner);
      for (const other of referencedBy(inner, "aria-labelledby", "aria-owns")) {
        if (other === element) fields.push(other);
        sources.add(other);
      }
    }
  }
  return { sources: [...sources], fields };
}

/** Only what the author stated, as for a region, whose content is no part of its name. */
export function statedName(element: Element): string {
  if (element.hasAttribute("aria-labelledby")) return labelledBy(element);
  const caption =
    /^(table|fieldset)$/.test(element.localName) &&
    element.querySelector<HTMLElement>(":scope > caption, :scope > legend");
  const alternative = element.localName === "img" && element.getAttribute("alt");
  return tidy(
    element.getAttribute("aria-label") || alternative || (caption ? caption.innerText : ""),
  );
}

/** For a picture, whose tooltip is all that says what it means. */
export function pictureName(element: Element): string {
  return statedName(element) || tidy(tooltipOf(element));
}

function labelledBy(element: Element, counts: (label: Element) => boolean = () => true): string {
  const labels = referencedBy(element, "aria-labelledby").filter(counts);
  const text = labels.map((label) => label.getAttribute("aria-label") ?? label.innerText).join(" ");
  return tidy(text) || tidy(element.getAttribute("aria-label"));
}

/** The browser ties `label[for]` to native fields alone, but pages point it at their widgets too. */
function widgetLabel(widget: Element): string {
  return "labels" in widget || widget.hasAttribute("aria-label") ? "" : tidy(labelFor(widget));
}

export function controlName(element: Element, node: PageNode): string {
  const takesValue = FIELD_ROLES.has(node.role) || element.hasAttribute("aria-haspopup");
  const label = takesValue && widgetLabel(element);
  if (label) return label;
  // A button that opens a list is labelled by its own text as well, which is its value.
  const outer = node.role === "combobox" && element.matches("button[aria-labelledby]");
  if (outer) return labelledBy(element, (at) => !element.contains(at)) || accessibleName(element);
  const guessed = (name: string) => {
    // A browser falls back on the placeholder too.
    if (!element.getAttribute("placeholder")) node.guessed = true;
    return name;
  };
  if (FIELD_ROLES.has(node.role))
    return accessibleName(element) || guessed(guessFieldName(element, node));
  const shown = tidy(textOf(node.children ?? []));
  const isPlain =
    !element.firstElementChild &&
    !element.hasAttribute("aria-label") &&
    !element.hasAttribute("aria-labelledby");
  // Most controls are a tag around text, which spares the full algorithm.
  if (shown && isPlain) return shown;
  if (!/^(clickable|draggable|row|cell|listitem|article)$/.test(node.role)) {
    const name = accessibleName(element);
    // A tooltip is the last resort, and that of a picture inside comes before it.
    const picture =
      name === element.getAttribute("title") && element.querySelector("img[title]:not([alt])");
    const tooltip = picture && !shown && tidy(picture.getAttribute("title"));
    return tooltip || name || shown || guessed(guessIconName(element));
  }
  const texts = shown ? [textOf(node.children ?? [], " | "), ...iconsIn(node)] : [];
  return statedName(element) || tidy(texts.join(" ")) || guessed(guessIconName(element));
}

/** A row that is a control has one line, which has to show its icons too. */
function iconsIn({ children = [] }: PageNode): string[] {
  return children.flatMap((child) => {
    if (child.role === "icon") return `[${child.name}]`;
    return child.control ? [] : iconsIn(child);
  });
}

function guessFieldName(field: Element, node: PageNode): string {
  const isToggle = /^(checkbox|radio|switch)$/.test(node.role);
  const usualSide = node.role === "switch" ? "previousSibling" : "nextSibling";
  return (
    tidy(inheritedLabel(field)) ||
    tidy(columnHeaderOf(field)) ||
    tidy(isToggle ? textOfToggle(field, usualSide) : labelBefore(field)) ||
    tidy(field.getAttribute("placeholder") ?? field.getAttribute("aria-placeholder")) ||
    tidy(isToggle ? "" : textBefore(field)) ||
    tidy(rowHeaderOf(field)) ||
    tidy(sectionTitleOf(field)) ||
    tidy(drawnPlaceholderOf(field)) ||
    tidy(isToggle ? textOfRow(field) : textAfter(field, MIN_LABEL_LENGTH)) ||
    tidy(field.getAttribute("name") ?? field.id) ||
    (isToggle ? "" : tidy(textAfter(field)))
  );
}

/** An editor has no `placeholder`, and draws one from this attribute. */
export function drawnPlaceholderOf(field: Element): string {
  const holder = field.querySelector("[data-placeholder]") ?? field;
  return holder.getAttribute("data-placeholder") ?? field.getAttribute("aria-placeholder") ?? "";
}

/** In a form that is laid out as a table, it names every field of its row. */
function rowHeaderOf(field: Element): string {
  const first = field.closest("tr")?.cells[0];
  return first?.localName === "th" && !first.contains(field)
    ? first.innerText.slice(0, MAX_GUESS_LENGTH)
    : "";
}

function guessIconName(control: Element): string {
  const parts = [control, ...[...control.querySelectorAll("*")].slice(0, 8)];
  const nearbyText = (part: Element) => (part === control ? switchLabel(control) : "");
  for (const hint of [statedHint, iconHint, pictureHint, nearbyText, swatchHint, markupHint]) {
    for (const part of parts) {
      const name = tidy(hint(part)).slice(0, MAX_GUESS_LENGTH);
      if (name) return name;
    }
  }
  return "";
}

/** A small shape beside a text, such as a switch that a page draws itself. */
function switchLabel(control: Element): string {
  const box = control.getBoundingClientRect();
  const isCommand = control.matches("a, button:not([aria-pressed], [aria-checked])");
  if (isCommand || box.height > TALLEST_SWITCH) return "";
  // The text of a link or a button is that control's name.
  if (control.previousElementSibling?.matches("a[href], button")) return "";
  // One text cannot tell the shapes of a row apart.
  const isShape = (other: Element | null) =>
    other?.localName === control.localName && !other.textContent.trim();
  if (isShape(control.previousElementSibling) || isShape(control.nextElementSibling)) return "";
  return textBeforeShape(control);
}

/** The file of an icon that the style sheet draws. That of a sprite sheet names no one icon. */
function pictureHint(part: Element): string {
  const { content, maskImage, backgroundImage, backgroundPosition } = getComputedStyle(part);
  const isWhole = /^(0|50)% (0|50)%$/.test(backgroundPosition);
  const pictures = [content, maskImage, isWhole ? backgroundImage : ""].join(" ");
  const file = lastSegment(/url\("(?!data:|blob:)([^"]*)"\)/.exec(pictures)?.[1] ?? "");
  const name = words(file.replace(/[-_]hover$/, ""));
  return /\d|sprite|icons/i.test(name) ? "" : name;
}

/** A patch in a palette is given its colour one by one, and has nothing else to go by. */
function swatchHint(part: Element): string {
  const colour = (part as HTMLElement).style?.backgroundColor;
  return colour && !/^(transparent|var)/.test(colour) ? `color ${colour}` : "";
}

function statedHint(part: Element): string | null | undefined {
  if (part.localName === "title") return part.textContent;
  const names = ["aria-label", "title", "alt", "data-tooltip", "data-title", "data-original-title"];
  return names.map((name) => part.getAttribute(name)).find(Boolean);
}

function iconHint(part: Element): string | undefined {
  const classes = [...(part.getAttribute("class") ?? "").matchAll(ICON_CLASS)];
  const source =
    part.matches("use, img") &&
    (part.getAttribute("href") ?? part.getAttribute("xlink:href") ?? part.getAttribute("src"));
  return words(
    part.getAttribute("data-icon") ??
      classes.map((match) => match[1] ?? "").find((name) => !ICON_STYLE.test(name)) ??
      (source && !source.startsWith("data:") ? lastSegment(source) : ""),
  );
}

function markupHint(part: Element): string | undefined {
  const href = part.getAttribute("href");
  return words(
    part.getAttribute("data-testid") ||
      part.getAttribute("name") ||
      part.getAttribute("id") ||
      (href && !href.startsWith("javascript:") && lastSegment(href)) ||
      (!UTILITY_CLASS.test(part.classList.value) &&
        [...part.classList].findLast((name) => /^[a-z_-]{3,}$/i.test(name))) ||
      "",
  );
}

function lastSegment(url: string): string {
  const segments = url.replace(/\?[^#]*/, "").split(/[/#]/);
  const segment = segments.findLast(Boolean) ?? "";
  return segment.replace(/\.(png|svg|jpe?g|gif|webp|html?)$/, "").replace(/(%\w\w)+/g, " ");
}

function words(identifier: string): string {
  return identifier
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[-_]+/g, " ")
    .replace(/\bicon\b/gi, "");
}
