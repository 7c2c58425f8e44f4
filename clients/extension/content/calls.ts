// Everything that the worker can ask of a document. Each call answers at once.

export { beginStep, countFocusAndSelection, endStep, pulse, version } from "./activity.ts";
export {
  aim,
  aimThroughFrame,
  boxOf,
  narrowToText,
  placeOf,
  pointOf,
  probe,
  revealBox,
} from "./aim.ts";
export { takeMoves, takeOver } from "./arrivals.ts";
export { caretPlace } from "./boxes.ts";
export { holdDepartures, linkTarget, releaseDepartures, stopHoldingSoon } from "./departures.ts";
export { removeStandIns } from "./dialogs.ts";
export { landing, watchDrop } from "./drops.ts";
export { clearOfEdges } from "./edges.ts";
export { moveToEnd, offerPaste, selectAll, selectPassage } from "./editing.ts";
export { historyLength, identity, isOnShow, metadata, selectedText, viewport } from "./facts.ts";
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
} from "./fields.ts";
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
} from "./files.ts";
export { hasFocus, muteFocusEvents } from "./focus.ts";
export {
  refusedFields,
  requestSubmit,
  returnedFields,
  sendsForm,
  submitterOf,
  watchForm,
} from "./forms.ts";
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
} from "./framing.ts";
export { highlight } from "./highlight.ts";
export { answerLeaveDialog, askToLeave, endLeaveAnswer } from "./leave-dialog.ts";
export {
  forgetAgentsFocus,
  forgetCursor,
  leaveFocus,
  noteCursorElsewhere,
  returnCursor,
  takeFocus,
  yieldFocus,
} from "./lent-focus.ts";
export { chipsOf, keepRefOf, openerOf, popupsOf, revealMoreOptions } from "./lists.ts";
export { unveil, veil } from "./masking.ts";
export { keepPickerShut } from "./native-popups.ts";
export {
  destinations,
  holdNavigations,
  resumeNavigation,
  stopHoldingNavigations,
} from "./navigations.ts";
export {
  awaitBackgroundKey,
  deferNewTabs,
  deferredAddresses,
  dropDeferredTabs,
  hasDeferredTabs,
  openTabsAtOnce,
  takeLaunches,
} from "./new-tabs.ts";
export { isBlank } from "./painting.ts";
export { announceInput, endGesture, isPersonPointing } from "./person-input.ts";
export { privateValues } from "./private-values.ts";
export { hearReact, reactReport } from "./react-reports.ts";
export { arm, disarm, receipt } from "./receipt.ts";
export { holdPageWidth, restoreScrollbars } from "./scrollbars.ts";
export { scrollIntoView, scrollPage } from "./scrolling.ts";
export { valueToReveal } from "./secrets.ts";
export { areStoresListed, beginListingStores, stores } from "./storage.ts";
export { replayKey } from "./stray-keys.ts";
export { finishDrag, insertText, key, mouse, startDrag } from "./synthetic.ts";
export { watchToasts } from "./toasts.ts";
export { tree } from "./tree/index.ts";
export { hasBeenActive, personsUse } from "./unsent-input.ts";
export { beginTurn, endTurn, isActivated } from "./yielding.ts";
