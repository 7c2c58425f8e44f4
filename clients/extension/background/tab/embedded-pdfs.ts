// A PDF inside a page. The browser's viewer is closed to extensions, so the file is fetched again
// and its text is put into the page's tree.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { fetchShownPdf } from "../files/fetch-bytes.ts";
import { textOfFile } from "../files/file-text.ts";
import { keepFile } from "../files/store.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { withTimeout } from "../lib/time.ts";
import { may, originOf } from "../permissions/access.ts";
import { maskStretch } from "../privacy/mask-file.ts";
import type { TreeNode } from "../view/nodes.ts";

interface Shown {
  state: string;
  lines: string[];
}

interface Reading {
  /** Undefined if the frame shows something else. */
  shown: Promise<Shown | undefined>;
  startedAt: number;
}

const MAX_PDFS = 20;
// Only this long after it began does a reading hold up a look at the page.
const WAIT_MS = 3000;
const MAX_INLINE_LENGTH = 20_000;
const UNFINISHED = { state: "PDF still being read, observe again", lines: [] };

/** Those of one document. Each is read once for as long as its frame shows it. */
export class EmbeddedPdfs {
  private readonly readings = new BoundedMap<string, Reading>(MAX_PDFS);

  /** Gives the PDF's origin, if the frame shows one that the agent may read. */
  async attach(
    agent: Agent,
    parent: { tabId: number; frameId: number; origin: string },
    node: TreeNode,
    { url, documentId }: { url: string; documentId?: string },
  ): Promise<string | undefined> {
    const origin = url.startsWith("data:") ? parent.origin : originOf(url);
    if (!origin || !(await may(agent, "read", origin))) return undefined;
    const key = [agent.id, node.id, documentId, url].join(" ");
    const start = async () => {
      const bytes = await fetchShownPdf(agent, parent, url);
      return bytes && read(agent, bytes, [...new Set([origin, parent.origin])]);
    };
    const onError = (error: unknown): Shown => {
      if (!(error instanceof BridgeError)) throw error;
      if (error.code === "browser_busy") this.readings.delete(key);
      return { state: "unreadable", lines: [`(${error.message})`] };
    };
    const reading = this.readings.get(key) ?? {
      shown: start().catch(onError),
      startedAt: Date.now(),
    };
    this.readings.set(key, reading);
    const left = reading.startedAt + WAIT_MS - Date.now();
    const shown = await withTimeout(left, reading.shown, () => UNFINISHED);
    if (!shown) return undefined;
    node.states = [shown.state];
    node.children = shown.lines.length
      ? shown.lines.map((line) => paragraph(line, node))
      : undefined;
    return origin;
  }
}

async function read(agent: Agent, bytes: Blob, origins: string[]): Promise<Shown> {
  const { text, notes } = await textOfFile(bytes);
  const id = keepFile(
    agent,
    new File([bytes], "embedded.pdf", { type: "application/pdf" }),
    origins,
  );
  const isCut = text.length > MAX_INLINE_LENGTH;
  const end = isCut ? text.lastIndexOf("\n", MAX_INLINE_LENGTH) + 1 : text.length;
  const lines = maskStretch(text, 0, end)
    .split("\n")
    .filter((line) => line && !line.startsWith("|---"));
  const cut = isCut
    ? [`(Only the start of this PDF is here. observe with file ${id} reads it all.)`]
    : [];
  return { state: `PDF, file ${id}`, lines: [...notes, ...cut, ...lines] };
}

function paragraph(name: string, parent: TreeNode): TreeNode {
  const { document, inView } = parent;
  const block: TreeNode = { role: "block", parent, document, inView };
  block.children = [{ role: "text", name, inline: true, parent: block, document, inView }];
  return block;
}
