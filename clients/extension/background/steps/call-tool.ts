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
import type { Tab } from "../tab/tab.ts";
import { finishGesture } from "./click.ts";
import { answerOf, maskerFor } from "./tool-answer.ts";
import { faultIn } from "./tool-arguments.ts";

interface ToolEvent {
  invocationId: string;
  toolName?: string;
  exception?: { description?: string; value?: unknown };
}

const ANSWER_TIMEOUT_MS = 10_000;
const TICK_MS = 50;
const NOTES = {
  filled: "(The tool has filled in its form, and has not sent it. Send it with submit or click.)",
  held: "(The dry run held the tool's write, so it could not finish.)",
  left: "(The tool led to another page, and gave no answer.)",
};

export async function callTool(batch: Batch, step: Step): Promise<void> {
  const tool = await findTool(batch, step);
  const { frame, name, form } = tool;
  for (const { origin } of [frame, ...frame.owners.map((owner) => owner.frame)])
    await assertGranted(batch.agent, "act", origin);
  const mask = await maskerFor(frame);
  await assertMayRun(tool, step, mask);
  await assertTextStaysOnSite(batch, step, { frame });
  await assertValuesKept(batch);
  if (form?.sendsItself) await watchForm(frame, form.id, "submit");
  const baseline = await beginObserving(batch.tab);
  const heldBefore = heldWrites(batch);
  const watching = new AbortController();
  let thrown: () => string | undefined;
  try {
    thrown = await watchThrown(batch.tab, name, watching.signal);
    frame.toolEnd = undefined;
    batch.markSent();
    await frame.call("startTool", name, step.arguments ?? {}).catch(ignoreFrameGone);
    await awaitEnd(batch, frame, step.timeoutMs ?? ANSWER_TIMEOUT_MS);
    await finishGesture(batch, frame, baseline);
  } finally {
    watching.abort();
  }

  const end = endOf(frame, thrown());
  const answer = "text" in end ? answerOf(end) : { text: NOTES[end.kind], isError: false };
  // A tool whose write was stopped has every reason to fail.
  const wasHeld = heldWrites(batch) > heldBefore && (answer.isError || end.kind === "left");
  const text = wasHeld ? NOTES.held : await mask(answer.text);
  noteSource(batch.agent, frame, text);
  if (answer.isError && !wasHeld) {
    const [code, lead] =
      form && !form.sendsItself
        ? (["invalid_tool_input", "The tool did not fill in its form"] as const)
        : ([
            "script_error",
            "The page's tool failed, and may have done a part of its work",
          ] as const);
    throw new BridgeError(code, `${lead}: ${clip(text, 1000)}`, { untrusted: true });
  }
  if (text) batch.noEffect.delete(batch.index);
  batch.reads.push(text ? text.split("\n") : ["(The tool gave no answer.)"]);
}

function heldWrites({ dryRun }: Batch): number {
  return dryRun ? dryRun.writes.length + dryRun.omitted : 0;
}

function endOf({ toolEnd = { kind: "left" } }: Frame, thrown: string | undefined): ToolEnd {
  return toolEnd.kind === "failed" && thrown ? { kind: "failed", text: thrown } : toolEnd;
}

/** The browser tells the caller only that a tool failed, and tells the debugger what it threw. */
async function watchThrown(tab: Tab, name: string, signal: AbortSignal) {
  let own: string | undefined;
  let thrown: string | undefined;
  const onInvoked = ({ toolName, invocationId }: ToolEvent) => {
    if (toolName === name) own ??= invocationId;
  };
  const onResponded = ({ invocationId, exception }: ToolEvent) => {
    if (invocationId === own && exception)
      thrown = (exception.description ?? String(exception.value)).split(/\n\s+at /)[0];
  };
  tab.debugger.on("WebMCP.toolInvoked", onInvoked, signal);
  tab.debugger.on("WebMCP.toolResponded", onResponded, signal);
  await tab.debugger.trySend("WebMCP.enable", {});
  return () => thrown;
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

async function assertMayRun(
  { form, inputSchema }: OfferedTool,
  step: Step,
  mask: (text: string) => Promise<string>,
): Promise<void> {
  if (form?.hasUnsentInput) {
    throw new BridgeError(
      "permission_denied",
      "This tool's form holds the person's unsent input, so it did not run. Use open_tab, and call it there.",
    );
  }
  // The browser checks nothing for a script's tool. A form may hold a required value already.
  const schema =
    form && isObject(inputSchema)
      ? { ...inputSchema, required: [], additionalProperties: false }
      : inputSchema;
  const fault = faultIn(step.arguments ?? {}, schema, "arguments");
  if (!fault) return;
  const message = `The tool did not run: ${clip(await mask(fault), 500)}.`;
  throw new BridgeError("invalid_tool_input", message, { untrusted: true });
}

async function awaitEnd(batch: Batch, frame: Frame, timeoutMs: number): Promise<void> {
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
}
