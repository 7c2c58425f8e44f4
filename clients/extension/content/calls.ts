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
export { moveToEnd, offerPaste, selectAll, selectPassage } from "./editing.ts";
export {
  boxesOf,
  identity,
  metadata,
  naturalWidth,
  privateBoxes,
  selectedText,
  viewport,
} from "./facts.ts";
export {
  blur,
  checkedRival,
  chooseOptions,
  focus,
  focused,
  inspect,
  inspectIfPresent,
  isDisabledById,
  sanitized,
  setValue,
  valueAcrossBoxes,
} from "./fields.ts";
export {
  addFilePart,
  adoptNearbyInput,
  beginUpload,
  dropFiles,
  endUpload,
  giveFiles,
  hasChooser,
  wasEmptied,
} from "./files.ts";
export { refusedFields, requestSubmit, sendsForm, submitterOf, watchForm } from "./forms.ts";
export { highlight } from "./highlight.ts";
export { openerOf, popupsOf, shownChoice } from "./lists.ts";
export { arm, disarm, receipt } from "./receipt.ts";
export { scrollIntoView, scrollPage } from "./scrolling.ts";
export { finishDrag, insertText, key, mouse, startDrag } from "./synthetic.ts";
export { tree } from "./tree/index.ts";
