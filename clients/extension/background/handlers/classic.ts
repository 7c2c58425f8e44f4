// The classic readings: a page's context, and its content in numbered chunks.

import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import type { GetPageContent, GetPageContext } from "../../protocol/generated.ts";
import { HIDDEN } from "../../protocol/hidden-text.ts";
import { LANDMARK_ROLES, textOf } from "../../protocol/tree.ts";
import type { Caller } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { maskUrl } from "../privacy/urls.ts";
import { tabNumberOf } from "../state/tab-numbers.ts";
import { readPdfTab } from "../tab/file-reader.ts";
import { secretPlaces } from "../tab/masked-values.ts";
import { markPageSeen } from "../tab/seen-page.ts";
import { takeSnapshot } from "../tab/snapshot.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { namedOrActiveTab } from "../tab/tabs.ts";
import { rememberSeenLines } from "../view/delta.ts";
import { refTo } from "../view/describe.ts";
import { linesOf } from "../view/lines.ts";
import { markdownOf } from "../view/markdown.ts";
import { closest, findAll, hasState, isField, proseOf, type TreeNode } from "../view/nodes.ts";
import { pageOf, START } from "../view/paging.ts";
import { refs } from "../view/refs.ts";
import { clipToTokens, countTokens } from "../view/tokens.ts";

// The context and five chunks stay under the limit for any result.
const STRUCTURE_TOKENS = 2400;
const CHUNK = { tokens: 2800 };
const MAX_OPTIONS = 30;

type RefOf = (node: TreeNode) => string;

export async function pageContext(request: GetPageContext, caller: Caller): Promise<object> {
  const tab = await namedOrActiveTab(request.tabId);
  return retryAcrossNavigation(async () => {
    const snapshot = await takeSnapshot(tab, caller);
    const { root, url, title, frames } = snapshot;
    const [metadata, selections] = await Promise.all([
      frames[0]?.call("metadata"),
      Promise.all(frames.map((frame) => frame.call("selectedText", secretPlaces(frame)))),
    ]);
    rememberSeenLines(caller.agent, root, linesOf(root));
    markPageSeen(caller.agent, tab, snapshot);
    const main = findAll(root, (node) => node.role === "main")[0] ?? root;
    return {
      tabId: tabNumberOf(tab.id),
      url: clipToTokens(url, 200),
      title: clipToTokens(title, 80),
      timestamp: new Date().toISOString(),
      selectedText: clipToTokens(selections.find(Boolean) ?? "", 500),
      preview: clipToTokens(proseOf(main, 600), 100),
      metadata: Object.fromEntries(
        Object.entries(metadata ?? {}).map(([name, value]) => [
          name,
          clipToTokens(name === "canonical" ? maskUrl(value) : maskText(value), 50),
        ]),
      ),
      ...structureOf(root),
    };
  });
}

export async function pageContent(
  { tabId, index = 1 }: GetPageContent,
  caller: Caller,
): Promise<object> {
  const tab = await namedOrActiveTab(tabId);
  const { root, url, frames } = await takeSnapshot(tab, caller);
  const isPdf = frames[0]?.contentType === "application/pdf";
  const view = { entries: isPdf ? (await readPdfTab(caller, tab))[0] : markdownOf(root, url) };
  let page = pageOf(view, START, CHUNK);
  let reached = 1;
  for (; reached < index && page.next; reached++) page = pageOf(view, page.next, CHUNK);
  if (reached !== index) {
    throw new BridgeError(
      "invalid_index",
      index < 1 ? "Chunks count from 1." : `The last chunk of this page is ${reached}.`,
    );
  }
  return { index, content: page.text, truncated: page.next !== undefined };
}

const KINDS = {
  controls: {
    turn: 6,
    has: (node) => isField(node) && node.type !== "editable",
    entry: controlEntry,
  },
  editables: {
    turn: 1,
    has: (node) => node.type === "editable",
    entry: (node, ref) => ({ id: ref(node), label: nameOf(node) }),
  },
  actions: {
    turn: 2,
    has: (node) => !!node.control && !isField(node) && node.role !== "link",
    entry: (node, ref) => ({
      id: ref(node),
      role: node.role,
      name: nameOf(node),
      enabled: !hasState(node, "disabled"),
    }),
  },
  headings: {
    turn: 1,
    has: (node) => node.role === "heading",
    entry: (node) => ({ level: node.level, text: clip(textOf([node]), 100) }),
  },
  links: {
    turn: 2,
    has: (node) => node.role === "link",
    entry: (node, ref) => ({ id: ref(node), text: nameOf(node), href: clip(node.href ?? "", 200) }),
  },
  landmarks: {
    turn: 1,
    has: (node) => LANDMARK_ROLES.has(node.role),
    entry: (node) => ({ role: node.role, name: nameOf(node) }),
  },
  images: {
    turn: 1,
    has: (node) => node.role === "img" && !!node.name,
    entry: (node) => ({ alt: nameOf(node), src: node.href && clip(node.href, 200) }),
  },
} satisfies Record<
  string,
  { turn: number; has: (node: TreeNode) => boolean; entry: (node: TreeNode, ref: RefOf) => object }
>;

type Kind = keyof typeof KINDS;

/** The kinds take turns, so that a thousand links cannot crowd out a form. */
function structureOf(root: TreeNode) {
  const kinds = Object.keys(KINDS) as Kind[];
  const lists = kinds.map((kind) => ({ kind, all: findAll(root, KINDS[kind].has), taken: 0 }));
  const forms = new Set<TreeNode>();
  let left = STRUCTURE_TOKENS;
  for (let progress = true; progress; ) {
    progress = false;
    for (const list of lists) {
      for (const node of list.all.slice(list.taken, list.taken + KINDS[list.kind].turn)) {
        const form = list.kind === "controls" ? formOf(node) : undefined;
        const entries = [
          KINDS[list.kind].entry(node, refs.sample),
          form && !forms.has(form) && formEntry(form, [], refs.sample),
        ];
        const cost = countTokens(JSON.stringify(entries.filter(Boolean)));
        if (cost > left) break;
        left -= cost;
        if (form) forms.add(form);
        list.taken++;
        progress = true;
      }
    }
  }
  const structure: Record<string, object[]> = {};
  const omitted: Record<string, number> = {};
  for (const { kind, all, taken } of lists) {
    const shown = all.slice(0, taken);
    if (taken < all.length) omitted[kind] = all.length - taken;
    if (kind !== "controls") structure[kind] = shown.map((node) => KINDS[kind].entry(node, refTo));
    else
      structure.forms = [...Map.groupBy(shown, formOf)].map(([form, controls]) =>
        formEntry(form, controls, refTo),
      );
  }
  return { structure, omitted };
}

function nameOf(node: TreeNode): string {
  return (node.unseen && node.name ? HIDDEN : "") + clip(node.name ?? "", 100);
}

/** Controls outside any form are listed under their document. */
function formOf(control: TreeNode): TreeNode {
  return closest(control, (at) => /^(form|search|page)$/.test(at.role)) as TreeNode;
}

function formEntry(form: TreeNode, controls: TreeNode[], ref: RefOf): object {
  const label = form.role === "page" ? "Outside any form" : nameOf(form);
  return { id: ref(form), label, controls: controls.map((control) => controlEntry(control, ref)) };
}

function controlEntry(node: TreeNode, ref: RefOf): object {
  const options = node.options ?? findAll(node, (at) => at.role === "option").map(nameOf);
  return {
    id: ref(node),
    label: nameOf(node),
    type: node.type ?? node.role,
    required: hasState(node, "required"),
    disabled: hasState(node, "disabled"),
    sensitive: hasState(node, "secret"),
    checked: /^(checkbox|radio|switch)$/.test(node.role) ? hasState(node, "checked") : undefined,
    value: node.value ? clip(node.value, 100) : undefined,
    options: options.length
      ? options.slice(0, MAX_OPTIONS).map((option) => clip(option, 60))
      : undefined,
    optionsOmitted: options.length > MAX_OPTIONS ? options.length - MAX_OPTIONS : undefined,
  };
}
