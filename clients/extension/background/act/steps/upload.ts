// upload: to a file input, through the button that opens its picker, or onto a drop zone.

import { BridgeError } from "../../../protocol/errors.ts";
import { LIMITS, type Step } from "../../../protocol/generated.ts";
import { CHOOSER_EVENT } from "../../../protocol/tree.ts";
import { openFile, partOf } from "../../files/store.ts";
import { unlessGone } from "../../page/frame.ts";
import { poll } from "../../time.ts";
import { mention } from "../../view/describe.ts";
import type { Batch } from "../batch.ts";
import { reach } from "../reach.ts";
import { beginWatch, settle } from "../settle.ts";
import { patiently, type Target } from "../targets.ts";
import { noteChange } from "../undo.ts";
import { clickOn } from "./click.ts";
import { openField } from "./fill.ts";

const SLOWEST_PICKER_MS = 700;

export async function upload(batch: Batch, step: Step): Promise<void> {
  const files = await Promise.all((step.files ?? []).map(({ id }) => openFile(batch.agent, id)));
  const facts = files.map(({ name, type }) => ({ name, mimeType: type }));
  const [target, field] = await patiently(batch, step, async (isFirst) => {
    const opened = await openField(batch, step, isFirst);
    await reach(opened[0], true);
    return opened;
  });
  const { frame, id, node } = target;
  try {
    await frame.call("beginUpload");
    for (const [index, file] of files.entries()) {
      for (let offset = 0; offset < file.size; offset += LIMITS.FILE_PART_BYTES) {
        await frame.call("addFilePart", index, await partOf(file, offset));
      }
    }
    const hasInput = field.kind === "file" || (await findInput(batch, target));
    const since = await beginWatch(batch.tab);
    batch.send();
    if (hasInput)
      await frame.call("giveFiles", field.kind === "file" ? id : null, facts).catch(unlessGone);
    else if (!(await frame.call("dropFiles", id, facts))) {
      throw new BridgeError(
        "unsupported_action",
        `${mention(node)} opens no file picker and takes no dropped file.`,
      );
    }
    noteChange(batch);
    await settle(batch, since, "value");
    // A page empties the input when it has taken the file, and also when it has refused it.
    const emptied = hasInput && (await frame.call("wasEmptied").catch(unlessGone));
    if (
      emptied &&
      batch.tab.traffic.requests === since.requests &&
      !(await showsAny(batch, files))
    ) {
      throw new BridgeError(
        "value_not_kept",
        "The page emptied the file input, and neither sent nor lists the file. See the delta for its reason.",
      );
    }
  } finally {
    await frame.call("endUpload").catch(() => {});
  }
}

async function showsAny(batch: Batch, files: File[]): Promise<boolean> {
  const shown = [...(await batch.look()).bodies.values()];
  return shown.some(
    (body) => body.startsWith("img") || files.some(({ name }) => body.includes(name)),
  );
}

/** Clicks the button, and catches the input whose picker that would open. */
async function findInput(batch: Batch, target: Target): Promise<boolean> {
  const { frame, id, node } = target;
  const { debugger: session, dialogs } = batch.tab;
  // The content script cannot hear an input that is in no document, but the debugger can.
  dialogs.onFileChooser = async (backendNodeId) => {
    const found = await session.offer<{ object: { objectId: string } }>("DOM.resolveNode", {
      backendNodeId,
    });
    await session.offer("Runtime.callFunctionOn", {
      objectId: found?.object.objectId,
      functionDeclaration: `function () { dispatchEvent(new FocusEvent("${CHOOSER_EVENT}", { relatedTarget: this })); }`,
    });
  };
  try {
    // A click on a button that sends the form would be an action that nobody asked for.
    if (!(await frame.call("sendsForm", id)) && node.role !== "link") {
      await patiently(batch, batch.step, () => clickOn(batch, target));
      if (await poll(SLOWEST_PICKER_MS, () => frame.call("hasChooser"))) return true;
    }
    return await frame.call("adoptNearbyInput", id);
  } finally {
    dialogs.onFileChooser = undefined;
  }
}
