// Describes a control, and decides whether a person can see it.

import { withoutMarks } from "../../protocol/hidden-text.ts";
import { FIELD_ROLES, type PageNode } from "../../protocol/tree.ts";
import { labelsOf, shadowRootOf } from "../lib/dom.ts";
import type { ClipState } from "../visibility/clips.ts";
import { parseColour } from "../visibility/colours.ts";
import type { Visibility } from "../visibility/index.ts";
import { heightOf, overlaps, viewportRect, widthOf } from "../visibility/rects.ts";
import type { Surface } from "../visibility/surface.ts";
import { columnHeaderOf } from "./column-headers.ts";
import { drawnPseudo } from "./icons.ts";
import { statedRowCount } from "./lists.ts";
import { accessibleName, controlName, drawnPlaceholderOf, tidy } from "./names.ts";
import { withoutAction } from "./nearby-text.ts";
import { drawingOf, isMarkedActive } from "./roleless-controls.ts";
import { describeState } from "./states.ts";

const MAX_PARTS = 12;
const PICTURES = "img, svg, canvas, video, input, select, textarea";

/** How many of the texts and pictures in an element are shown, marked as hidden, and left out. */
export interface ContentCounts {
  shown: number;
  marked: number;
  lost: number;
}

export function clipStateOfControl(
  surface: Surface,
  { shown, marked, lost }: ContentCounts,
  visibility: Visibility,
): ClipState {
  if (shown) return "shown";
  if (surface.isConcealed) return "gone";
  if (marked) return "clipped";
  const { element, box } = surface;
  const parts = () =>
    [...(shadowRootOf(element) ?? element).querySelectorAll("*")].slice(0, MAX_PARTS);
  const hasRoom = (each: typeof box) => widthOf(each) > 1 && heightOf(each) > 1;
  // A link may be stretched over its card by a pseudo-element.
  const boxesOfParts = () => parts().map((part) => part.getBoundingClientRect());
  const area = hasRoom(box) ? box : boxesOfParts().find(hasRoom);
  if (!area && (lost || ![element, ...parts()].some(drawnPseudo))) return "gone";
  const place = visibility.clipStateOf(area ?? box, surface);
  if (place === "gone" || (lost && !hasIcon(surface, parts()))) return "gone";
  return surface.appearsOnScroll ? "clipped" : place;
}

/** A control whose words are out of sight may show a picture in their place. */
function hasIcon({ element, style }: Surface, parts: Element[]): boolean {
  const isSwatch = style.textIndent !== "0px" || style.fontSize === "0px";
  return [element, ...parts].some((part) => {
    const { backgroundColor, backgroundImage, maskImage } = getComputedStyle(part);
    const isShape = part === element ? isSwatch : !part.textContent.trim();
    return (
      part.matches(PICTURES) ||
      `${backgroundImage}${maskImage}`.includes("url(") ||
      (isShape && parseColour(backgroundColor)[3] > 0) ||
      !!drawnPseudo(part)
    );
  });
}

export function describeControl(element: Element, node: PageNode, place: ClipState): void {
  node.control = true;
  describeState(element, node);
  if (!node.states && isMarkedActive(element)) node.states = ["active"];
  node.name = controlName(element, node);
  // A grid tells a screen reader there how to work the cell. A person goes by its column.
  const column =
    node.role === "checkbox" && element.closest("[role=gridcell]") && tidy(columnHeaderOf(element));
  if (column && column !== node.name) [node.name, node.parts] = [column, [node.name]];
  if (node.role === "combobox" && node.name && node.name === element.id && !accessibleName(element))
    node.unlabelled = true;
  const [ownLabel] = /^(textbox|combobox|spinbutton)$/.test(node.role) ? labelsOf(element) : [];
  const bare = ownLabel && withoutAction(node.name, ownLabel);
  if (bare && bare !== node.name) node.parts = [bare];
  if (node.type === "editable") node.placeholder = tidy(drawnPlaceholderOf(element)) || undefined;
  if (node.role === "listbox") node.totalRows = statedRowCount(element) ?? node.totalRows;
  if (place === "shown") return;
  // A styled checkbox conceals its input and shows its label.
  const label =
    place === "gone" &&
    FIELD_ROLES.has(node.role) &&
    ((element as HTMLInputElement).labels?.[0] ?? drawingOf(element));
  if (label && node.type !== "select" && label.checkVisibility({ opacityProperty: true })) {
    if (overlaps(label.getBoundingClientRect(), viewportRect())) node.inView = true;
    return;
  }
  node.unseen = true;
  node.name = withoutMarks(node.name);
}
