// What a step can change with no mutation and no event: the values of fields, the focus, the caret.

import { focusedElement } from "../lib/dom.ts";

const MAX_FIELDS = 500;

export class SilentState {
  private readonly focused = focusedElement();
  private readonly values = valuesNow();
  private caret: unknown[] | undefined;

  includeCaret(): void {
    this.caret = caretNow();
  }

  hasChanged(): boolean {
    const focused = focusedElement();
    if (focused !== this.focused && focused?.matches(":read-write, select")) return true;
    return differs(this.values, valuesNow()) || (!!this.caret && differs(this.caret, caretNow()));
  }
}

function differs(before: unknown[], now: unknown[]): boolean {
  return now.some((part, index) => part !== before[index]);
}

function valuesNow(): unknown[] {
  const fields = document.querySelectorAll<HTMLInputElement>("input, select, textarea");
  return [...fields].slice(0, MAX_FIELDS).flatMap(({ value, checked }) => [value, checked]);
}

function caretNow(): unknown[] {
  const focused = focusedElement() as HTMLInputElement | null;
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection() ?? {};
  const inField = [focused, focused?.selectionStart, focused?.selectionEnd];
  return [...inField, anchorNode, anchorOffset, focusNode, focusOffset];
}
