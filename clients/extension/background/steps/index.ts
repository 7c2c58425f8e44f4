// The table of step actions.

import type { Action, Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { undo } from "../engine/undo.ts";
import { click, highlight, hover, submit } from "./click.ts";
import { drag } from "./drag.ts";
import { fill } from "./fill.ts";
import { handoff } from "./handoff.ts";
import { press, type } from "./keyboard.ts";
import { closeTab, focusTab, goBack, goForward, navigate, openTab, reload } from "./navigate.ts";
import { expect, read, scroll } from "./read.ts";
import { upload } from "./upload.ts";

export interface StepAction {
  run(batch: Batch, step: Step): Promise<void>;
  /** It works on the tab rather than in its page, and checks the grants that it needs itself. */
  onTab?: true;
}

export const STEP_ACTIONS: Record<Action, StepAction> = {
  navigate: { run: navigate, onTab: true },
  open_tab: { run: openTab, onTab: true },
  back: { run: goBack, onTab: true },
  forward: { run: goForward, onTab: true },
  reload: { run: reload, onTab: true },
  close_tab: { run: closeTab, onTab: true },
  focus_tab: { run: focusTab, onTab: true },
  handoff: { run: handoff, onTab: true },
  undo: { run: undo },
  click: { run: click },
  double_click: { run: click },
  right_click: { run: click },
  hover: { run: hover },
  submit: { run: submit },
  highlight: { run: highlight },
  fill: { run: fill },
  check: { run: fill },
  select: { run: fill },
  type: { run: type },
  press: { run: press },
  read: { run: read },
  scroll: { run: scroll },
  drag: { run: drag },
  upload: { run: upload },
  wait: { run: expect, onTab: true },
  expect: { run: expect, onTab: true },
};
