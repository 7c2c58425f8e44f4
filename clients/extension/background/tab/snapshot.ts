// One tree for a tab: its top document, with the trees of the granted frames inside.

import type { Agent } from "../../protocol/generated.ts";
import { withTimeout } from "../lib/time.ts";
import { type Caller, disclosedUrl, may, originOf } from "../permissions/access.ts";
import { hasFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { requestStateOf } from "../state/request-state.ts";
import type { ViewSource } from "../view/cursors.ts";
import { documentText } from "../view/document-text.ts";
import { maskTitle, maskTree } from "../view/mask-tree.ts";
import type { TreeNode } from "../view/nodes.ts";
import { refs, staleRef } from "../view/refs.ts";
import { readWithHandlers } from "./click-listeners.ts";
import { type Frame, type FrameTree, ignorePageError, ScriptsRefused } from "./frame.ts";
import { HeldTree } from "./held-tree.ts";
import type { FrameDetails } from "./list-frames.ts";
import { listFrames } from "./list-frames.ts";
import { treeWithEditors } from "./shims/editor-shim.ts";
import { retryAcrossNavigation, type Tab } from "./tab.ts";

export interface Snapshot {
  root: TreeNode;
  url: string;
  title: string;
  /** The top document first. */
  frames: Frame[];
  /** The origins of the PDFs in its frames. */
  pdfOrigins: string[];
  /** Set if the tree was reused without asking the page. */
  treeVersion?: number;
}

/**
 * Only `values` is sure to show all values. `shape` may reuse a tree while the DOM stands still.
 * `cached` may reuse one without asking, and the caller then has the page confirm `treeVersion`.
 */
export type Freshness = "cached" | "shape" | "values";

// One stuck frame must not cost the whole page.
const FRAME_TIMEOUT_MS = 2000;
const MAX_FRAMES = 50;

const unmasked = new WeakMap<Frame, HeldTree>();

export function takeSnapshot(
  tab: Tab,
  caller: Caller,
  freshness: Freshness = "values",
): Promise<Snapshot> {
  return retryAcrossNavigation(async () => {
    const top = await tab.enter(caller, "read");
    const builder = new SnapshotBuilder(tab, caller.agent, freshness);
    const { root, url, title } = await builder.read(top);
    const frames = [...new Set([top, ...builder.frames])];
    // The page that confirms a tree can speak for no other document.
    if (builder.treeVersion !== undefined && frames.length > 1)
      return takeSnapshot(tab, caller, "shape");
    const { treeVersion, pdfOrigins } = builder;
    // A window that a page filled has no address of its own.
    const address = await disclosedUrl(caller.agent, url.startsWith("about:") ? top.origin : url);
    return { root, url: address, title, frames, pdfOrigins, treeVersion };
  });
}

export function frameOf(snapshot: Snapshot, node: TreeNode): Frame {
  return snapshot.frames.find((frame) => frame.key === node.document.key) as Frame;
}

/** The node for an element number, if the element was part of its frame's last tree. */
export function nodeById(frame: Frame, id: number): TreeNode | undefined {
  return frame.tree?.byId.get(id);
}

export async function nodeByRef(snapshot: Snapshot, ref: string): Promise<TreeNode> {
  const { key, id } = await refs.resolve(ref);
  const frame = snapshot.frames.find((candidate) => candidate.key === key);
  const node = frame && nodeById(frame, id);
  if (!node) throw staleRef(ref);
  return node;
}

class SnapshotBuilder {
  readonly frames: Frame[] = [];
  readonly pdfOrigins: string[] = [];
  treeVersion: number | undefined;
  /** The ids of frames that the browser keeps extensions out of, as it does with its PDF viewer. */
  private readonly closed = new Set<number | undefined>();
  private details: Promise<FrameDetails[]> | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly agent: Agent,
    private readonly freshness: Freshness,
  ) {}

  async read(frame: Frame, owner?: TreeNode): Promise<FrameTree> {
    const tree = await this.readDocument(frame, owner);
    this.frames.push(frame);
    const text = () => [tree.url, tree.title, documentText(tree.root)].join("\n");
    requestStateOf(this.agent).sources.set(frame.key, { origin: frame.origin, text });
    if (tree.frameNodes.length) await this.attachFrames(frame, tree.frameNodes);
    return tree;
  }

  private async readDocument(frame: Frame, owner?: TreeNode): Promise<FrameTree> {
    const last = frame.tree;
    const agentId = this.agent.id;
    // Another agent's tree holds the frames that it may see.
    const reusable = this.freshness !== "values" && last?.agentId === agentId;
    if (reusable && this.freshness === "cached" && this.tab.openFrames().length === 1) {
      this.treeVersion = last.version;
      return last;
    }
    if (reusable && last.version === (await frame.call("version"))) return last;
    const [built, whole] = await readWithHandlers(this.tab, frame, async () => {
      const held = unmasked.get(frame);
      const sent = await treeWithEditors(frame, owner?.backdrop, held?.serial);
      const next = new HeldTree(sent, held);
      unmasked.set(frame, next);
      return [sent, next] as const;
    });
    // With no mask and no frame in it, a copy would be the same. This one has its hints worked out.
    const isPlain = !owner && !frame.masked.length && !hasFlowSecrets();
    if (
      isPlain &&
      frame.tree &&
      !frame.tree.frameNodes.length &&
      whole.isSourceOf(frame.tree.root)
    ) {
      const { url, version } = built;
      frame.tree = { ...frame.tree, url, version, agentId, title: maskTitle(built.title, []) };
      return frame.tree;
    }
    const root = whole.copy({ tabId: frame.tabId, key: frame.key });
    const tree: FrameTree = {
      ...built,
      root,
      agentId,
      byId: new Map(),
      frameNodes: [],
      frameAddresses: new Map(),
    };
    const index = (node: TreeNode): void => {
      if (node.id !== undefined) tree.byId.set(node.id, node);
      if (node.role === "frame") tree.frameNodes.push(node);
      node.children?.forEach(index);
    };
    index(root);
    for (const node of tree.frameNodes) tree.frameAddresses.set(node, node.href);
    frame.masked = maskTree(root, frame.masked);
    tree.title = maskTitle(tree.title, frame.masked);
    frame.tree = tree;
    return tree;
  }

  private async attachFrames(parent: Frame, nodes: TreeNode[]): Promise<void> {
    this.details ??= listFrames(this.tab.id, this.tab.topFrame);
    const children = (await this.details).filter((child) => child.parentFrameId === parent.frameId);
    const opened = await Promise.all(
      children.slice(0, MAX_FRAMES).map((child) => this.open(child, parent)),
    );
    const unopened = children.filter((_, place) => !opened[place]);
    await Promise.all(
      nodes.map((node) => {
        const index = matchFrame(node, nodes, children, opened);
        const address = parent.tree?.frameAddresses.get(node);
        const child =
          children[index] ??
          children.find(({ url }) => url === address) ??
          (unopened.length === 1 && node.type !== "embed" ? unopened[0] : undefined);
        return this.attachFrame(parent, node, opened[index], child);
      }),
    );
  }

  private async attachFrame(
    parent: Frame,
    node: TreeNode,
    frame: Frame | undefined,
    child: FrameDetails | undefined,
  ): Promise<void> {
    node.children = undefined;
    // Of an <embed> or <object>, only a PDF is read.
    const isEmbed = node.type === "embed";
    const tree = frame && !isEmbed && (await this.unlessStuck(this.read(frame, node)));
    const isPdf = frame?.contentType === "application/pdf";
    if (frame && tree) frame.owner = { frame: parent, id: node.id as number };
    if (tree && !isPdf) {
      node.children = [tree.root];
      node.states = undefined;
      tree.root.parent = node;
      if (!node.inView) putOutOfView(tree.root);
      return;
    }
    const url = child?.url ?? parent.tree?.frameAddresses.get(node) ?? "";
    // Asking a site again is a request, so it takes a sign of a PDF.
    if (isPdf || isEmbed || /^(blob|data):/.test(url) || this.closed.has(child?.frameId)) {
      const pdfOrigin = await parent.pdfs.attach(this.agent, parent, node, { ...child, url });
      if (pdfOrigin) return void this.pdfOrigins.push(pdfOrigin);
    }
    const origin = originOf(url);
    const granted = !origin || (await may(this.agent, "read", origin));
    node.states = [granted ? "unreadable" : `${origin} not granted`];
  }

  private async open({ frameId, url }: FrameDetails, parent: Frame): Promise<Frame | undefined> {
    const inherits = url.startsWith("about:");
    if (!(await may(this.agent, "read", inherits ? parent.origin : originOf(url))))
      return undefined;
    const opening = this.tab.frame(frameId).catch((error) => {
      if (error instanceof ScriptsRefused) this.closed.add(frameId);
      throw error;
    });
    const frame = await this.unlessStuck(opening);
    if (frame && inherits && !originOf(frame.origin)) frame.origin = parent.origin;
    return frame && (await may(this.agent, "read", originOf(frame.origin))) ? frame : undefined;
  }

  private unlessStuck<T>(work: Promise<T>): Promise<T | undefined> {
    return withTimeout(FRAME_TIMEOUT_MS, work.catch(ignorePageError), () => undefined);
  }
}

/** Frames in a shadow root have no place in `window.frames`, and are told apart by address. */
function matchFrame(
  node: TreeNode,
  nodes: TreeNode[],
  children: FrameDetails[],
  opened: (Frame | undefined)[],
): number {
  if (node.frameIndex !== -1)
    return opened.findIndex((frame) => frame?.frameIndex === node.frameIndex);
  const inShadow = nodes.filter((other) => other.frameIndex === -1);
  const unplaced = [...children.keys()].filter((index) => (opened[index]?.frameIndex ?? -1) === -1);
  const sameAddress = unplaced.filter((index) => children[index]?.url === node.href);
  const twins = inShadow.filter((other) => other.href === node.href);
  if (sameAddress.length === twins.length) return sameAddress[twins.indexOf(node)] ?? -1;
  return unplaced.length === 1 && inShadow.length === 1 ? (unplaced[0] ?? -1) : -1;
}

function putOutOfView(node: TreeNode): void {
  node.inView = undefined;
  node.children?.forEach(putOutOfView);
}

export function sourceOf({ root, url, title, frames, pdfOrigins }: Snapshot): ViewSource {
  const origins = [...new Set([...frames.map((frame) => frame.origin), ...pdfOrigins])];
  return { tabId: root.document.tabId, url, title, origins };
}
