// What a table's cell says about being edited.

import { elementOf } from "../lib/element-ids.ts";

export interface CellSigns {
  readonly: boolean;
  selected: boolean;
  /** Its table is a widget, or it shows in another way that it takes input. */
  mayEdit: boolean;
}

export function cellSigns(id: number): CellSigns {
  const cell = elementOf(id);
  const grid = cell.closest("[role=grid], [role=treegrid]");
  const stated = cell.ariaReadOnly ?? grid?.ariaReadOnly;
  return {
    readonly: stated === "true" || !!cell.closest("[aria-disabled=true]"),
    selected: cell.ariaSelected === "true",
    mayEdit:
      !!grid ||
      cell.matches("[tabindex], [ondblclick]") ||
      /^(text|cell)$/.test(getComputedStyle(cell).cursor),
  };
}
