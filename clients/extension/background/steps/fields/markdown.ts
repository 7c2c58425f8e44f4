// Writes Markdown into a rich-text editor as formatted text, and checks what the editor kept.

import MarkdownIt from "markdown-it";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue, fieldNow, RENDER_TIMEOUT_MS } from "../../engine/field-values.ts";
import { compareText } from "../../engine/targets/compare-text.ts";
import { type Control, elementError } from "../../engine/targets/targets.ts";
import { poll } from "../../lib/time.ts";
import { replaceText } from "./typing.ts";

/** Raw HTML stays text, and so does a link to a script. A picture would be fetched from any site. */
function htmlOf(markdown: string): string {
  const html = new MarkdownIt({ breaks: true }).disable("image").render(markdown);
  // Editors would keep these newlines as text, and make two blocks of `code` in `pre`.
  return html
    .replace(/<pre><code[^>]*>(.*?)\n?<\/code><\/pre>/gs, "<pre>$1</pre>")
    .replaceAll("<br>\n", "<br>")
    .replace(/(?<!<pre)>\n(?=<|$)/g, ">");
}

/** The editor has the focus. `record` is called once it may have changed. */
export async function setMarkdown(
  batch: Batch,
  target: Control,
  markdown: string,
  record: () => void,
): Promise<void> {
  const { frame, id, node } = target;
  const html = htmlOf(markdown);
  await replaceText(batch, target, "");
  batch.markSent();
  await frame.call("resetEmptyEditor", id);
  await frame.call("insertHtml", html);
  record();
  let dropped = null as string[] | null;
  await poll(RENDER_TIMEOUT_MS, async () => {
    dropped = await frame.call("droppedFormats", id, html);
    return dropped?.length === 0;
  });
  if (!dropped) throw elementError("value_not_kept", node, "did not keep the text. Read it.");
  if (dropped.length) {
    const cause = `holds the text, but not this formatting as given: ${dropped.join(", ")}. Go on if that will do.`;
    throw elementError("value_not_kept", node, cause);
  }
  const held = (await fieldNow(target))?.value ?? "";
  await expectValue(batch, target, ({ value }) => compareText(held, value));
}
