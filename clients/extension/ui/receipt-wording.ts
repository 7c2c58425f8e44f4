// The receipt's words for actions, outcomes and writes.

import type { Action, ErrorCode } from "../protocol/generated.ts";
import {
  END_NOT_SEEN,
  PERSONS_UNDO_ACTION,
  RUNNING,
  SCRIPT_ACTION,
  type WriteEvent,
  type WriteFate,
  wasKeptBack,
} from "../protocol/receipt.ts";

export interface Tag {
  text: string;
  tone?: "good" | "bad" | "busy";
}

// They name the action and claim no result, which the outcome gives.
const STEP_NAMES: Record<Action, string> = {
  navigate: "Go to this page",
  open_tab: "Open in a new tab",
  back: "Go back",
  forward: "Go forward",
  reload: "Reload",
  close_tab: "Close the tab",
  focus_tab: "Bring the tab to the front",
  handoff: "Ask you to take over",
  undo: "Undo",
  click: "Click",
  double_click: "Double-click",
  right_click: "Right-click",
  hover: "Point at",
  submit: "Submit",
  highlight: "Highlight",
  fill: "Set",
  check: "Set",
  select: "Set",
  type: "Type in",
  press: "Press",
  read: "Read page",
  scroll: "Scroll",
  drag: "Drag",
  upload: "Upload",
  viewport: "Show the page as",
  call_tool: "Run the page's tool",
  wait: "Wait",
  expect: "Check the page",
};
const ACTION_NAMES = new Map([
  ...Object.entries(STEP_NAMES),
  [SCRIPT_ACTION, "Run a script"],
  [PERSONS_UNDO_ACTION, "You undid"],
  ["act", "Try a step"],
]);

const OUTCOMES = new Map<string, Tag>([
  [RUNNING, { text: "Running", tone: "busy" }],
  ["no_effect", { text: "No change seen" }],
  ["permission_denied", { text: "Not allowed", tone: "bad" }],
  ["approval_denied", { text: "Not approved", tone: "bad" }],
  ["approval_pending", { text: "Waiting for you", tone: "busy" }],
  ["outcome_unknown", { text: "Outcome unknown", tone: "bad" }],
  ["stopped_by_user", { text: "Stopped by you" }],
  ["interrupted_by_user", { text: "Gave way to you" }],
] satisfies [ErrorCode | "no_effect", Tag][]);

const FATES: Record<WriteFate, string> = {
  allowed: "You allowed it",
  remembered: "Always allowed",
  denied: "You denied it",
  refused: "Refused",
  "dry run": "Dry run",
  abandoned: "Given up while it waited",
};

export const QUESTION_NAMES = new Map([
  ["access", "Use this site?"],
  ["confirm", "Allow these steps?"],
  ["send", "Let this be sent?"],
  ["crossing", "Let text go to another site?"],
  ["script", "Run a script?"],
  ["leave", "Leave this page?"],
  ["visit", "Go to this site?"],
  ["reveal", "Show a secret?"],
  ["handoff", "It needs your help"],
  ["pick", "It asks for a file"],
]);

/** Earlier releases logged the steps of a batch as one line, with commas between them. */
export function actionName(action: string): string {
  const words = action.replaceAll("_", " ");
  return ACTION_NAMES.get(action) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

export function outcomeTag(outcome: string): Tag | undefined {
  if (outcome === "ok") return undefined;
  return OUTCOMES.get(outcome) ?? { text: `Failed: ${outcome.replaceAll("_", " ")}`, tone: "bad" };
}

/** A write that failed may still have reached its server, so only the hold can say "not sent". */
export function writeTags(write: WriteEvent): Tag[] {
  const fate = write.fate ? [{ text: FATES[write.fate] }] : [];
  const times = write.times ? [{ text: `${write.times} times` }] : [];
  return [statusTag(write), ...fate, ...times];
}

function statusTag(write: WriteEvent): Tag {
  const { status } = write;
  if (wasKeptBack(write)) return { text: "Not sent" };
  if (status === undefined) return { text: "Pending", tone: "busy" };
  if (status === END_NOT_SEEN) return { text: "No answer seen" };
  if (typeof status === "string") return { text: `Failed: ${status}`, tone: "bad" };
  return { text: `Sent · ${status}`, tone: status < 400 ? "good" : "bad" };
}
