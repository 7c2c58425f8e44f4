// call_tool: runs a tool that the page offers through WebMCP. What a tool says of itself, such as
// that it only reads, decides nothing: it is guarded as a click is.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import { isObject } from "../../protocol/json.ts";
import type { ToolEnd } from "../../protocol/page-tools.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { assertTextStaysOnSite } from "../engine/consent/crossings.ts";
import { watchForm } from "../engine/form-validation.ts";
import { assertValuesKept } from "../engine/kept-values.ts";
import { awaitVisits } from "../engine/navigation/visits.ts";
import { beginObserving } from "../engine/settle.ts";
import { poll } from "../lib/time.ts";
import { assertGranted } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { maskToolText } from "../privacy/mask-tool-text.ts";
import { type Frame, ignoreFrameGone } from "../tab/frame.ts";
import { noteSource, type OfferedTool, pageToolsOf } from "../tab/page-tools.ts";
import { finishGesture } from "./click.ts";
import { answerOf, maskerFor } from "./tool-answer.ts";

const ANSWER_TIMEOUT_MS = 10_000;
const TICK_MS = 50;
const NOTES = {
  filled: "(The tool has filled in its form, and has not sent it. Send it with submit or click.)",
  left: "(The tool led to another page, and gave no answer.)",
};

export async function callTool(batch: Batch, step: Step): Promise<void> {
  const tool = await findTool(batch, step);
  const { frame, name, form } = tool;
  for (const { origin } of [frame, ...frame.owners.map((owner) => owner.frame)])
    await assertGranted(batch.agent, "act", origin);
  assertMayRun(tool, step);
  await assertTextStaysOnSite(batch, step, { frame });
  await assertValuesKept(batch);
  const mask = await maskerFor(frame);
  if (form?.sendsItself) await watchForm(frame, form.id, "submit");
  const baseline = await beginObserving(batch.tab);
  frame.toolEnd = undefined;
  batch.markSent();
  await frame.call("startTool", name, step.arguments ?? {}).catch(ignoreFrameGone);
  const end = await awaitEnd(batch, frame, step.timeoutMs ?? ANSWER_TIMEOUT_MS);
  await finishGesture(batch, frame, baseline);

  const answer = "text" in end ? answerOf(end) : { text: NOTES[end.kind], isError: false };
  const text = await mask(answer.text);
  noteSource(batch.agent, frame, text);
  // A tool whose write was stopped has every reason to fail.
  if (answer.isError && !batch.dryRun?.writes.length) {
    const message = `The page's tool failed, and may have done a part of its work: ${clip(text, 1000)}`;
    throw new BridgeError("script_error", message, { untrusted: true });
  }
  if (text) batch.noEffect.delete(batch.index);
  batch.reads.push(text ? text.split("\n") : ["(The tool gave no answer.)"]);
}

/** A page may register its tools a moment after it has loaded. */
async function findTool(batch: Batch, { name }: Step): Promise<OfferedTool> {
  let offered: OfferedTool[] = [];
  await poll(batch.targetTimeoutMs, async () => {
    batch.assertRunning();
    const { frames } = await batch.snapshot("shape");
    if (!frames.some(({ hasWebMcp }) => hasWebMcp)) {
      const message =
        "The browser has no WebMCP on this page, so there are no tools. Use the page's controls.";
      throw new BridgeError("unsupported_action", message);
    }
    offered = await pageToolsOf(batch.agent, frames);
    return offered.some((tool) => tool.name === name);
  });
  const [first, second] = offered.filter((tool) => tool.name === name);
  if (first && (!second || first.frame.frameId === 0)) return first;
  if (first)
    throw new BridgeError(
      "ambiguous_target",
      "Several frames offer a tool of this name. Use their controls.",
    );
  const names = offered.map((tool) => maskToolText(tool.name, tool.frame.masked)).join(", ");
  const message = `The page offers no tool of this name. It has ${clip(names, 500) || "none"}.`;
  throw new BridgeError("target_not_found", message, { untrusted: true });
}

function assertMayRun({ form, inputSchema }: OfferedTool, step: Step): void {
  if (form?.hasUnsentInput) {
    throw new BridgeError(
      "permission_denied",
      "This tool's form holds the person's unsent input, so it did not run. Use open_tab, and call it there.",
    );
  }
  // The browser checks nothing for a script's tool. A form may hold the value already.
  const required =
    isObject(inputSchema) && Array.isArray(inputSchema.required) ? inputSchema.required : [];
  const missing = form ? [] : required.filter((name) => !Object.hasOwn(step.arguments ?? {}, name));
  if (!missing.length) return;
  const message = `The tool did not run. Its arguments lack ${clip(maskToolText(missing.join(", ")), 300)}.`;
  throw new BridgeError("invalid_tool_input", message, { untrusted: true });
}

async function awaitEnd(batch: Batch, frame: Frame, timeoutMs: number): Promise<ToolEnd> {
  let deadline = Date.now() + timeoutMs;
  try {
    while (!(await frame.awaitPushed(TICK_MS, () => frame.toolEnd)) && frame.isOpen) {
      batch.assertRunning();
      batch.tab.traffic.steppedAt = Date.now();
      // The time that the person takes to decide on a write is not the tool's.
      if (await awaitVisits(batch)) deadline = Date.now() + timeoutMs;
      if (Date.now() < deadline) continue;
      throw new BridgeError(
        "outcome_unknown",
        `The tool did not answer within ${timeoutMs} ms, and may still be at work. Observe before you try again, with a longer timeoutMs.`,
      );
    }
  } catch (error) {
    frame.notify("cancelTool");
    throw error;
  }
  return frame.toolEnd ?? { kind: "left" };
}
