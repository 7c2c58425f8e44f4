// The steps of `act`. This table gives each action the function that runs it, and the words in which
// the person is asked to approve it. `runs/` checks the grants, and then calls these.

import type { Action, Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { hasTarget } from "../engine/targets/targets.ts";
import { undo } from "../engine/undo.ts";
import { callTool } from "./call-tool.ts";
import { click, highlight, hover, submit } from "./click.ts";
import { drag } from "./drag.ts";
import { fill } from "./fill.ts";
import { handoff } from "./handoff.ts";
import { press, type } from "./keyboard.ts";
import { closeTab, focusTab, goBack, goForward, navigate, openTab, reload } from "./navigate.ts";
import { expect, read } from "./read.ts";
import { scroll } from "./scroll.ts";
import * as sentences from "./sentences.ts";
import { upload } from "./upload.ts";
import { viewport } from "./viewport.ts";

export interface StepAction {
  run(batch: Batch, step: Step): Promise<void>;
  describe: sentences.Describe;
  /** It works on the tab rather than in its page, and checks the grants that it needs itself. */
  onTab?: true;
}

const withTarget =
  (verb: string): sentences.Describe =>
  ({ target }) => [verb, target];
const withQuoted =
  (verb: string, field: "url" | "reason"): sentences.Describe =>
  ({ step }) => [verb, sentences.quoted(step[field] ?? "")];

export const STEP_ACTIONS: Record<Action, StepAction> = {
  navigate: { run: navigate, onTab: true, describe: withQuoted("Go to", "url") },
  open_tab: { run: openTab, onTab: true, describe: withQuoted("Open a new tab at", "url") },
  back: { run: goBack, onTab: true, describe: () => "Go back one page" },
  forward: { run: goForward, onTab: true, describe: () => "Go forward one page" },
  reload: { run: reload, onTab: true, describe: () => "Reload the page" },
  close_tab: { run: closeTab, onTab: true, describe: () => "Close the tab" },
  focus_tab: { run: focusTab, onTab: true, describe: () => "Bring the tab to the front" },
  handoff: { run: handoff, onTab: true, describe: withQuoted("Ask you to take over:", "reason") },
  undo: {
    run: undo,
    describe: () => "Take back its last entry, choice or move to another page in this tab",
  },
  click: { run: click, describe: withTarget("Click") },
  double_click: { run: click, describe: withTarget("Double-click") },
  right_click: { run: click, describe: withTarget("Right-click") },
  hover: { run: hover, describe: withTarget("Point at") },
  submit: {
    run: submit,
    describe: ({ target, fingerprint }) => [
      fingerprint?.role === "form" ? "Send" : "Send the form that holds",
      target,
    ],
  },
  highlight: { run: highlight, describe: withTarget("Highlight") },
  fill: { run: fill, describe: sentences.describeFill },
  check: {
    run: fill,
    describe: ({ step, target }) => [step.checked ? "Turn on" : "Turn off", target],
  },
  select: { run: fill, describe: sentences.describeFill },
  type: { run: type, describe: sentences.describeType },
  press: { run: press, describe: sentences.describePress },
  read: {
    run: read,
    describe: ({ step, target }) => (hasTarget(step) ? ["Read", target] : "Read the page"),
  },
  scroll: { run: scroll, describe: () => "Scroll the page" },
  drag: { run: drag, describe: sentences.describeDrag },
  upload: { run: upload, describe: sentences.describeUpload },
  viewport: { run: viewport, describe: sentences.describeViewportStep },
  call_tool: { run: callTool, describe: sentences.describeToolCall },
  wait: { run: expect, onTab: true, describe: () => "Wait for the page, and check it" },
  expect: { run: expect, onTab: true, describe: () => "Wait for the page, and check it" },
};
