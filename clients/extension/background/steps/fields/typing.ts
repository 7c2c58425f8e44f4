// The ways for text to go into a field that has the focus. None of them presses Enter.

import type { Field } from "../../../content/fields/index.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import type { Keystroke } from "../../../protocol/input.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { type Input, sendGesture } from "../../engine/input/input.ts";
import { parseKey, strokeFor } from "../../engine/input/keys.ts";
import type { Control, Target } from "../../engine/targets/targets.ts";
import { type Frame, ignoreFrameGone } from "../../tab/frame.ts";
import { describeBriefly } from "../../view/describe.ts";

// Nothing reacts to single keys this far from the end, and each key costs a round trip.
const MAX_KEYS = 500;
// It types nothing, moves no caret and is part of no shortcut.
const BLANK_KEY: Keystroke = { key: "Unidentified", code: "", keyCode: 0, modifiers: [] };

export async function replaceText(batch: Batch, target: Control, text: string): Promise<void> {
  const { frame, id, field } = target;
  if (!text && !field.value) return;
  const selecting = frame.call("selectAll", id);
  const typing = sendGesture(batch, target, "input", async (input) => {
    await selecting;
    // In an editor, new text would take on the form of what it replaces: a list, a heading.
    if (!text || (field.kind === "rich" && field.value)) await clear(input, frame, field);
    if (!text) return;
    await insert(input, frame, field, text);
    // Many widgets read their field only when a key comes up.
    const place = await frame.call("caretLocation", id).catch(ignoreFrameGone);
    if (place === "field") await input.key(frame, BLANK_KEY);
  });
  await Promise.all([selecting, typing]);
}

export async function retypeText(batch: Batch, target: Control, text: string): Promise<void> {
  const { field } = target;
  if (field.acrossBoxes === undefined) await replaceText(batch, target, "");
  else await target.frame.call("selectAll", target.id);
  await typeText(batch, target, text);
}

/** Key by key, over the selection. With no text, it deletes the selection. */
export async function typeText(
  batch: Batch,
  target: Control,
  text: string,
  maxKeys = MAX_KEYS,
): Promise<void> {
  const { frame, field } = target;
  const characters = [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
  // Everything up to the last newline goes in at once.
  const bulk = Math.max(characters.lastIndexOf("\n") + 1, characters.length - maxKeys);
  const atOnce = field.kind === "rich" && bulk > 0 ? characters.length : bulk;
  await sendGesture(batch, target, "input", async (input) => {
    if (!text) await input.key(frame, parseKey("Backspace"));
    if (atOnce) await insert(input, frame, field, characters.slice(0, atOnce).join(""));
    for (const character of characters.slice(atOnce)) {
      batch.assertRunning();
      await followCaret(target);
      if (/^\P{Cc}$/u.test(character)) await input.key(frame, strokeFor(character));
      else await input.insertText(frame, character);
    }
  });
}

/** The rest of a password must not land in whatever took the focus. */
async function followCaret({ frame, id, node }: Target): Promise<void> {
  const place = await frame.call("caretLocation", id).catch(ignoreFrameGone);
  if (place === "field") return;
  const box = place === "next box" && (await frame.call("focused"));
  if (box) return frame.call("selectAll", box.id);
  throw new BridgeError(
    "value_not_kept",
    `The page moved the focus from ${describeBriefly(node)}, so the rest of the text was not typed.`,
  );
}

async function clear(input: Input, frame: Frame, field: Field): Promise<void> {
  if (field.kind === "rich")
    await input.key(frame, parseKey(/Mac/.test(navigator.platform) ? "Meta+a" : "Control+a"));
  await input.key(frame, parseKey("Backspace"));
}

async function insert(input: Input, frame: Frame, field: Field, text: string): Promise<void> {
  const pasted =
    field.kind === "rich" && text.includes("\n") && (await frame.call("dispatchPaste", text));
  if (!pasted) await input.insertText(frame, text);
}
