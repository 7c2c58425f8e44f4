// What a document tells the worker, unasked, about all that an agent's step has set off in it.
// Times are in ms since 1970.

/** Between the content script and the shim around timers and sockets in the page's own world. */
export const WORK_EVENTS = {
  stepBegan: "browserbridge-step",
  stepEnded: "browserbridge-step-end",
  began: "browserbridge-work",
  ended: "browserbridge-work-end",
  unseen: "browserbridge-work-unseen",
  viaServiceWorker: "browserbridge-work-via-service-worker",
  remove: "browserbridge-work-remove",
};

/** Something that a step started in the page, and that is not over. */
export interface PageWork {
  /** Unique in its document. */
  id: string;
  /**
   * `socket`: a message that has no reply yet. `indicator`: the page shows that it is busy.
   * `ellipsis`: it shows words that may say so. `task`: a frame, a promise or a worker's reply.
   */
  kind: "timer" | "request" | "task" | "socket" | "indicator" | "ellipsis";
  since: number;
  /** Of a timer. */
  delay?: number;
  /** What an indicator says. */
  text?: string;
}

export interface InvalidField {
  id: number;
  name: string;
  reason: string;
}

/** A try to send a form. */
export interface FormAttempt {
  /** They tell the form again if the server sends it back. */
  fieldNames: string[];
  invalid: InvalidField[];
}

export interface ActivityReport {
  /** How many changes there were since the last report, and when the latest one was. */
  changes: number;
  changedAt: number;
  /** Nothing has happened for a moment. Otherwise another report follows. */
  isQuiet: boolean;
  /** Nothing will happen either, except by the work that is listed here. */
  isAtRest: boolean;
  isHidden: boolean;
  /** A navigation is on its way, which the browser may not have announced yet. */
  isLeaving: boolean;
  hasSubmitted: boolean;
  /** A control that the step made the page disable still is, as while a page works. */
  hasDisabled: boolean;
  animatesUntil: number;
  /** When the page set a timer that the shim did not see, so that its length is unknown. */
  unknownTimerAt: number;
  work: PageWork[];
  form?: FormAttempt;
}

/** Text that has just appeared. It may be gone again before the next tree is read. */
export interface AppearedText {
  text: string;
  /** The text before it, which may mark it as a secret. It is shown to nobody. */
  label: string;
  /** It lies over the page, as a toast does. */
  floats: boolean;
  at: number;
}

/** Without `report` and `appeared`, it says that the page is at work and a report follows. */
export interface ActivityNotice {
  notice: "activity";
  report?: ActivityReport;
  appeared?: AppearedText;
}

/** A few words and an ellipsis, which is how every language says that something goes on. */
export function trailsOff(text: string): boolean {
  return text.length < 200 && /^\p{L}[^.…]{0,39}(…{1,2}|\.{3})$/u.test(text.trim());
}
