// The DOM events between the content script and our shims in the page's own world.

/** The page's own world marks an element that has a click handler with this event. */
export const HANDLER_EVENT = "browserbridge-handler";
/** The page's own world hands over a file input that is in no document with this event. */
export const CHOOSER_EVENT = "browserbridge-chooser";

/** Between the content script and the dialog shims in the page's own world. */
export const DIALOG_EVENTS = {
  opened: "browserbridge-dialog",
  opensWindow: "browserbridge-window",
  answer: "browserbridge-dialogs-answer",
  restore: "browserbridge-dialogs-restore",
  remove: "browserbridge-dialogs-end",
};

/** Between the content script and the shim for new tabs in the page's own world. */
export const NEW_TAB_EVENTS = {
  opens: "browserbridge-opens",
  submits: "browserbridge-submits",
  openNow: "browserbridge-open-now",
  remove: "browserbridge-opens-end",
};

/** Between the content script and the shim around `pushState`. */
export const ROUTE_EVENTS = {
  held: "browserbridge-route-held",
  resume: "browserbridge-route-resume",
  remove: "browserbridge-route-end",
};

/** Between the content script and the shim for the question whether to leave a page. */
export const LEAVE_EVENTS = {
  intercepted: "browserbridge-intercepted",
  overrule: "browserbridge-overrule",
  remove: "browserbridge-leave-end",
};

/** Between the content script and the shim for the browser's prompts and the clipboard. */
export const PROMPT_EVENTS = {
  /** The content script cancels it if the page's call is the agent's doing. */
  asks: "browserbridge-asks",
  refused: "browserbridge-refused",
  /** The content script cancels it if the address is another application's. */
  loadsFrame: "browserbridge-loads-frame",
  ready: "browserbridge-prompts-ready",
  probe: "browserbridge-prompts-probe",
  /** Its `source` is a window that the page has opened. */
  opened: "browserbridge-opened",
  remove: "browserbridge-prompts-end",
};
