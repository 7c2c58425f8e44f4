// The table of calls: everything that the worker can ask of a document with `frame.call`. Each call
// answers at once, or with a promise that only the browser has to keep.
// A module that exports nothing but calls is listed with `*`.

export { takeNeedForEditorShim } from "./editors/model.ts";
export * from "./fields/code.ts";
export { chipsOf, keepRefOf, openerOf, popupsOf, revealMoreOptions } from "./fields/combobox.ts";
export { takeRedrawn } from "./fields/echo.ts";
export * from "./fields/editing.ts";
export * from "./fields/focusing.ts";
export * from "./fields/format-hints.ts";
export * from "./fields/forms.ts";
export { focusHandedOn } from "./fields/handover.ts";
export * from "./fields/index.ts";
export * from "./fields/pickers.ts";
export * from "./fields/prepare.ts";
export * from "./fields/rich-text.ts";
export * from "./fields/sliders.ts";
export { caretLocation } from "./fields/split-inputs.ts";
export * from "./fields/submit-guard.ts";
export { floatsBeside, hasHiddenValue, rowsAttachedTo } from "./fields/suggestions.ts";
export * from "./fields/upload.ts";
export * from "./fields/windowed.ts";
export { announceDrop, announceInput, endGesture, personsPointer } from "./input/attribution.ts";
export { avoidAutoscroll, holdScroll, noteScroll, undoAutoscroll } from "./input/autoscroll.ts";
export * from "./input/drag.ts";
export * from "./input/drop-result.ts";
export { muteFocusEvents } from "./input/focus.ts";
export * from "./input/grid-cells.ts";
export {
  boxOf,
  clickPointOf,
  elementsAt,
  hitTest,
  hitTestThroughFrame,
  layoutBoxOf,
  narrowToText,
  scrollToBox,
} from "./input/hit-test.ts";
export { blockTrustedInput } from "./input/input-counts.ts";
export * from "./input/keyboard-watch.ts";
export { blockFilePicker } from "./input/native-popups.ts";
export { paneFor, panesToSearch } from "./input/panes.ts";
export { expectInput, receipt, stopExpectingInput, wasToggleRefused } from "./input/receipt.ts";
export * from "./input/scrolling.ts";
export { finishDrag, insertText, key, mouse, startDrag } from "./input/synthetic.ts";
export * from "./input/wheel.ts";
export * from "./inspect/actions.ts";
export * from "./inspect/document.ts";
export * from "./inspect/react.ts";
export * from "./inspect/rows.ts";
export { noteChosen } from "./inspect/sample-fields.ts";
export * from "./inspect/screenshot.ts";
export * from "./inspect/storage.ts";
export { textFields } from "./inspect/text-fields.ts";
export { timesRedrawn } from "./lib/element-ids.ts";
export { answerLeaveDialog, askToLeave, endLeaveAnswer } from "./navigation/beforeunload.ts";
export * from "./navigation/cross-origin-guard.ts";
export {
  awaitBackgroundKey,
  deferNewTabs,
  deferredUrls,
  dropDeferredTabs,
  hasDeferredTabs,
  openTabsAtOnce,
  takeLaunches,
} from "./navigation/new-tabs.ts";
export * from "./navigation/unsent-input-guard.ts";
export * from "./page-tools.ts";
export * from "./person/browser-prompts.ts";
export { answerDialogs, removeDialogShims } from "./person/dialogs.ts";
export { replayKey } from "./person/key-forwarding.ts";
export {
  forgetAgentsFocus,
  forgetCursor,
  leaveFocus,
  noteCursorElsewhere,
  returnCursor,
  takeFocus,
  yieldFocus,
} from "./person/shared-focus.ts";
export { beginTurn, endTurn, isActivated } from "./person/turns.ts";
export { hasBeenActive, personsUse } from "./person/unsent-input.ts";
export * from "./prepare-click.ts";
export { privateValues } from "./privacy/private-values.ts";
export { applyMasks, removeMasks } from "./privacy/screenshot-masks.ts";
export { valueToReveal } from "./privacy/secret-fields.ts";
export { readsAsBefore } from "./tree/recheck.ts";
export * from "./watch/activity.ts";
export * from "./watch/app-start.ts";
export { watchToasts } from "./watch/toasts.ts";
export * from "./watch/under-way.ts";
