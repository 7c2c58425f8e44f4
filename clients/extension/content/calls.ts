// Everything that the worker can ask of a document. Each call answers at once.

export { chipsOf, keepRefOf, openerOf, popupsOf, revealMoreOptions } from "./fields/combobox.ts";
export { moveToEnd, offerPaste, selectAll, selectPassage } from "./fields/editing.ts";
export {
  refusedFields,
  requestSubmit,
  returnedFields,
  sendsForm,
  submitterOf,
  watchForm,
} from "./fields/forms.ts";
export {
  blur,
  checkedRival,
  chooseOptions,
  focus,
  focused,
  inspect,
  inspectIfPresent,
  isDisabledById,
  keepSecret,
  sanitized,
  setValue,
} from "./fields/index.ts";
export { caretPlace } from "./fields/split-inputs.ts";
export {
  addFilePart,
  beginUpload,
  chooseInputBeside,
  chooseInputIn,
  clickWouldLeave,
  dropFiles,
  endUpload,
  fileRules,
  giveFiles,
  hasFileInput,
  uploadReaction,
} from "./fields/upload.ts";
export { announceInput, endGesture, isPersonPointing } from "./input/attribution.ts";
export { clearOfEdges } from "./input/autoscroll.ts";
export { landing, watchDrop } from "./input/drop-result.ts";
export { hasFocus, muteFocusEvents } from "./input/focus.ts";
export { highlight } from "./input/highlight.ts";
export {
  aim,
  aimThroughFrame,
  boxOf,
  narrowToText,
  placeOf,
  pointOf,
  probe,
  revealBox,
} from "./input/hit-test.ts";
export { takeMoves, takeOver } from "./input/input-counts.ts";
export { keepPickerShut } from "./input/native-popups.ts";
export { arm, disarm, receipt } from "./input/receipt.ts";
export { scrollIntoView, scrollPage } from "./input/scrolling.ts";
export { finishDrag, insertText, key, mouse, startDrag } from "./input/synthetic.ts";
export {
  historyLength,
  identity,
  isOnShow,
  metadata,
  selectedText,
  viewport,
} from "./inspect/document.ts";
export { tree } from "./inspect/page-tree.ts";
export { isBlank } from "./inspect/painting.ts";
export { hearReact, reactReport } from "./inspect/react.ts";
export {
  beginDrawing,
  clipsOf,
  hasScrollingPane,
  isDrawn,
  naturalWidth,
  rememberScroll,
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
  deferredAddresses,
  dropDeferredTabs,
  hasDeferredTabs,
  openTabsAtOnce,
  takeLaunches,
} from "./navigation/new-tabs.ts";
export {
  holdDepartures,
  linkTarget,
  releaseDepartures,
  stopHoldingSoon,
} from "./navigation/unsent-input-guard.ts";
export { removeStandIns } from "./person/dialogs.ts";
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
export { unveil, veil } from "./privacy/screenshot-masks.ts";
export { valueToReveal } from "./privacy/secret-fields.ts";
export { beginStep, countFocusAndSelection, endStep, pulse, version } from "./watch/activity.ts";
export { watchToasts } from "./watch/toasts.ts";
