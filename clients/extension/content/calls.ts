// Everything that the worker can ask of a document. Each call answers at once.

export { chipsOf, keepRefOf, openerOf, popupsOf, revealMoreOptions } from "./fields/combobox.ts";
export { dispatchPaste, moveToEnd, selectAll, selectPassage } from "./fields/editing.ts";
export {
  invalidFields,
  invalidFieldsAfterLoad,
  requestSubmit,
  sendsForm,
  submitterOf,
  watchForm,
} from "./fields/forms.ts";
export {
  blur,
  checkedRadioInGroup,
  chooseOptions,
  focus,
  focused,
  inspect,
  inspectIfPresent,
  isDisabledById,
  markFieldSecret,
  sanitized,
  setValue,
} from "./fields/index.ts";
export { caretLocation } from "./fields/split-inputs.ts";
export {
  addFilePart,
  beginUpload,
  chooseInputBeside,
  chooseInputIn,
  clickWouldLeave,
  dropFiles,
  endUpload,
  fileRules,
  hasFileInput,
  setInputFiles,
  uploadFeedback,
} from "./fields/upload.ts";
export { announceInput, endGesture, isPersonPointing } from "./input/attribution.ts";
export { avoidAutoscroll } from "./input/autoscroll.ts";
export { dropResult, watchDrop } from "./input/drop-result.ts";
export { hasFocus, muteFocusEvents } from "./input/focus.ts";
export { highlight } from "./input/highlight.ts";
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
export { blockTrustedInput, takePointerMoves } from "./input/input-counts.ts";
export { blockFilePicker } from "./input/native-popups.ts";
export { expectInput, receipt, stopExpectingInput } from "./input/receipt.ts";
export { scrollIntoView, scrollPage } from "./input/scrolling.ts";
export { finishDrag, insertText, key, mouse, startDrag } from "./input/synthetic.ts";
export {
  historyLength,
  identity,
  isVisibleById,
  metadata,
  selectedText,
  viewport,
} from "./inspect/document.ts";
export { tree } from "./inspect/page-tree.ts";
export { isBlank } from "./inspect/painting.ts";
export { listenForReact, reactReport } from "./inspect/react.ts";
export {
  clipsOf,
  hasPainted,
  hasScrollingPane,
  naturalWidth,
  rememberScroll,
  requestPaint,
  restoreScroll,
  scrollToMiddle,
  uncoveredBoxes,
} from "./inspect/screenshot.ts";
export { holdPageWidth, restoreScrollbars } from "./inspect/scrollbars.ts";
export { areStoresListed, beginListingStores, stores } from "./inspect/storage.ts";
export { answerLeaveDialog, askToLeave, endLeaveAnswer } from "./navigation/beforeunload.ts";
export {
  destinations,
  holdNavigations,
  resumeNavigation,
  stopHoldingNavigations,
} from "./navigation/cross-origin-guard.ts";
export {
  awaitBackgroundKey,
  deferNewTabs,
  deferredUrls,
  dropDeferredTabs,
  hasDeferredTabs,
  openTabsAtOnce,
  takeLaunches,
} from "./navigation/new-tabs.ts";
export {
  allowLeaving,
  guardUnsentInput,
  linkTarget,
  stopGuardingSoon,
} from "./navigation/unsent-input-guard.ts";
export { removeDialogShims } from "./person/dialogs.ts";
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
export { privateValues } from "./privacy/private-values.ts";
export { applyMasks, removeMasks } from "./privacy/screenshot-masks.ts";
export { valueToReveal } from "./privacy/secret-fields.ts";
export {
  beginStep,
  countFocusAndSelection,
  endStep,
  pageActivity,
  version,
} from "./watch/activity.ts";
export { watchToasts } from "./watch/toasts.ts";
