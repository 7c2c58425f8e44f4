// Sets text in a code editor. Keys would be indented, completed and paired, so it sends none. The
// editor then has to hold exactly the result.

import type { TextPlace } from "../../../content/fields/code.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue, RENDER_TIMEOUT_MS } from "../../engine/field-values.ts";
import { type Control, elementError } from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { poll } from "../../lib/time.ts";

/** Gives false, and has changed nothing, if the field is to get its text as any other does. */
export async function editCode(
  batch: Batch,
  target: Control,
  place: TextPlace,
  text: string,
): Promise<boolean> {
  const { frame, id, field } = target;
  if (!field.mayBeCode) return false;
  // A shortcut that follows, such as the one that saves, goes to the focus.
  await frame.call("focus", id);
  const access = await frame.call("accessToCode", id, place === "selection");
  if (access === "window") await editWindow(batch, target, place, text);
  if (access !== "exact") return access === "window";
  await frame.call("rangeInCode", id, place);
  batch.markSent();
  const whole = await frame.call("editCode", id, place, text);
  recordFieldChange(batch, target, async (later, now) => {
    await editCode(later, now, "all", field.value);
  });
  await expectValue(batch, target, ({ value }) => (value === whole ? "as given" : "lost"));
  return true;
}

/** The window follows the caret, so it has to end with the text, or be the text's last lines. */
async function editWindow(batch: Batch, target: Control, place: TextPlace, text: string) {
  const { frame, id, node } = target;
  if (place !== "all" && place !== "end") {
    const cause =
      "draws only a part of its text, so no place in it can be checked. Nothing was changed. Append with type and a target.";
    throw elementError("unsupported_action", node, cause);
  }
  await frame.call("aimInWindow", id, place);
  const before = await frame.call("windowText", id);
  batch.markSent();
  await frame.call("writeInWindow", id, text);
  recordFieldChange(batch, target);
  const isDrawn = await poll(RENDER_TIMEOUT_MS, async () => {
    const drawn = await frame.call("windowText", id);
    if (drawn && text.endsWith(`\n${drawn}`)) return true;
    return place === "all" ? drawn === text : drawn !== before && drawn.endsWith(text);
  });
  if (isDrawn) return;
  const cause = "got the text, but the part that it draws does not end with it. Read it.";
  throw elementError("outcome_unknown", node, cause);
}
