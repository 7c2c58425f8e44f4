// What content scripts do differently from browser to browser.

const isFirefox = "wrappedJSObject" in window;

/** Each browser has its own API for this. See test_typing_in_a_closed_shadow_root. */
export function closedShadowRootOf(element: HTMLElement): ShadowRoot | null {
  const inFirefox = element as { openOrClosedShadowRoot?: ShadowRoot | null };
  return chrome.dom?.openOrClosedShadowRoot(element) ?? inFirefox.openOrClosedShadowRoot ?? null;
}

// Both flags are covered by test_a_value_that_the_page_takes_back_stops_the_batch.
/** Firefox fires `beforeinput` for an extension's `execCommand`, as it does for a key. */
export const execCommandFiresBeforeInput = isFirefox;

/** Firefox fires `change` for an edited field at any `blur`, also at one made by script. */
export const blurFiresChange = isFirefox;

/** For email and number inputs, which have no `setSelectionRange`. */
export function moveCaretToEnd(input: HTMLInputElement | HTMLTextAreaElement): void {
  // Firefox keeps a field's selection apart from the document's, and moves it for a new value.
  // See test_type_appends_to_an_email_and_after_a_masks_placeholder.
  if (isFirefox) for (const value of ["", input.value]) input.value = value;
  else getSelection()?.modify("move", "forward", "documentboundary");
}

/** A number for a frame that comes out the same in its own document and in its parent's. */
export function frameIndexOf(frame: Window, parent: Window): number {
  // Firefox's `window.frames` can differ between the two, and Chromium has no `getFrameId`.
  // https://github.com/w3c/webextensions/issues/12
  const { getFrameId } = chrome.runtime as { getFrameId?(frame: Window): number };
  if (getFrameId) return getFrameId(frame);
  return Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(frame);
}

/**
 * Firefox hides from the page what an extension puts in a DataTransfer, unless it goes in through
 * the page's own view of the object. https://bugzilla.mozilla.org/show_bug.cgi?id=1654724
 */
export function waiveXray(transfer: DataTransfer): DataTransfer {
  return (transfer as { wrappedJSObject?: DataTransfer }).wrappedJSObject ?? transfer;
}

/** A frame's own focused element gets no trusted keys until the frame has the focus. */
export function focusOwnFrame(): void {
  // Firefox would first take the focus from that element, and so close its list.
  // See test_an_editor_in_another_origins_frame.
  if (window !== top && !isFirefox) window.focus();
}

export function runEditCommand(field: Element, command: string, text?: string): boolean {
  const selection = getSelection();
  const isInShadow = field.getRootNode() instanceof ShadowRoot;
  const before = field.textContent;
  let wasTried = false;
  const noteTry = () => (wasTried = true);
  field.addEventListener("input", noteTry);
  const ran = document.execCommand(command, false, text);
  field.removeEventListener("input", noteTry);
  // In a shadow root, Firefox can fire `input` and leave the selected text as it is.
  // See test_typing_in_a_closed_shadow_root.
  const isStuck = isFirefox && isInShadow && wasTried && field.textContent === before;
  if (isStuck && selection && !selection.isCollapsed && field.contains(selection.anchorNode)) {
    selection.deleteFromDocument();
    if (text) selection.getRangeAt(0).insertNode(new Text(text));
    selection.collapseToEnd();
    field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  }
  return ran;
}
