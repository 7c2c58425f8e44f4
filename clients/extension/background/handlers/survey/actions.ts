// Lists the actions of a page, each kind once.

import type { Traits } from "../../../content/inspect/actions.ts";
import type { PageAction, Survey } from "../../../protocol/generated.ts";
import { textOf } from "../../../protocol/tree.ts";
import { clip } from "../../privacy/clip.ts";
import { frameOf, nodeById, type Snapshot } from "../../tab/snapshot.ts";
import { MAX_NAME_LENGTH, refTo } from "../../view/describe.ts";
import { findAll, hasState, isInside, type TreeNode, topModal } from "../../view/nodes.ts";
import { keyOf } from "./keys.ts";

const MAX_CONTROLS = 5000;
const MAX_ACTIONS = 400;
const MAX_HREF_LENGTH = 300;
const NO_ACTION = /^(scroller|draggable|slider|listbox|frame|menu|tablist|tree|grid|radiogroup)$/;
const LEAVES = /^(leaves the page|new tab|download|other app)$/;

type Listed = Pick<Survey, "actions" | "asksForPassword"> & { limits: string[] };

export async function actionsOf(snapshot: Snapshot): Promise<Listed> {
  const { root } = snapshot;
  const all = findAll(
    root,
    (node) =>
      node.control && node.id !== undefined && !NO_ACTION.test(node.role) && !isWrapper(node),
  );
  const controls = all.slice(0, MAX_CONTROLS);
  const traitsByNode = await readTraits(snapshot, controls);
  const modal = topModal(root);
  const actions = new Map<string, PageAction>();
  const namesakes = new Map<string, number>();
  let heading = "";
  for (const node of findAll(root, (at) => at.role === "heading" || traitsByNode.has(at))) {
    const traits = traitsByNode.get(node);
    if (!traits) heading = node.name || textOf(node.children ?? []);
    // A button may be disabled only until its fields are filled.
    if (!traits || (hasState(node, "disabled") && !traits.fields?.length)) continue;
    const href = traits.hazards.some((hazard) => LEAVES.test(hazard)) ? node.href : undefined;
    const { key: name, isShared } = keyOf({ node, traits, heading, href });
    const nth = isShared ? 0 : (namesakes.get(name) ?? 0);
    namesakes.set(name, nth + 1);
    const key = `${hashOf(name)}.${nth}`;
    const covered = !!modal && !isInside(node, modal);
    const known = actions.get(key);
    const alike = known ? (known.alike ?? 0) + 1 : 0;
    if (known && (covered || !known.covered)) known.alike = alike;
    else actions.set(key, { key, ...describe(snapshot, node, traits, href), alike, covered });
  }
  const listed = [...actions.values()].sort(
    (one, other) => Number(one.covered) - Number(other.covered),
  );
  const limits = [];
  if (all.length > MAX_CONTROLS || listed.length > MAX_ACTIONS)
    limits.push(
      `Only a page's first ${MAX_CONTROLS} controls and ${MAX_ACTIONS} actions are listed.`,
    );
  const isForeign = (node: TreeNode) =>
    !node.children?.[0] ||
    frameOf(snapshot, node.children[0]).origin !== snapshot.frames[0]?.origin;
  if (findAll(root, (node) => node.role === "frame").some(isForeign))
    limits.push("The actions in frames of other origins are not listed.");
  const asksForPassword = controls.some((node) => node.type === "password" && !node.unseen);
  return { actions: listed.slice(0, MAX_ACTIONS), asksForPassword, limits };
}

/** A click on it would land on one of the controls that it holds. */
function isWrapper(node: TreeNode): boolean {
  const isControl = (at: TreeNode) => at.control && !at.unseen;
  const hasText = (at: TreeNode): boolean =>
    at.role === "text" ? !!at.name?.trim() : !isControl(at) && !!at.children?.some(hasText);
  return (
    node.role === "clickable" &&
    findAll(node, isControl).length > 1 &&
    !node.children?.some(hasText)
  );
}

async function readTraits({ frames }: Snapshot, controls: TreeNode[]) {
  const found = new Map<TreeNode, Traits>();
  for (const frame of frames.filter(({ origin }) => origin === frames[0]?.origin)) {
    const own = controls.filter((node) => node.document.key === frame.key);
    const traits = await frame.call(
      "traitsOf",
      own.map(({ id }) => id as number),
    );
    for (const [index, node] of own.entries()) if (traits[index]) found.set(node, traits[index]);
  }
  return found;
}

function describe(snapshot: Snapshot, node: TreeNode, traits: Traits, href: string | undefined) {
  const { how, hazards, value } = traits;
  const fields = (traits.fields ?? []).flatMap(([id, sample]) => {
    const field = nodeById(frameOf(snapshot, node), id);
    return field ? [{ ref: refTo(field), name: nameOf(field), value: sample }] : [];
  });
  const address = href && clip(href, MAX_HREF_LENGTH);
  return {
    ref: refTo(node),
    role: node.role,
    name: nameOf(node),
    how,
    hazards,
    value,
    fields,
    href: address,
  };
}

function nameOf({ name, placeholder, children = [] }: TreeNode): string {
  return clip(name || placeholder || textOf(children), MAX_NAME_LENGTH).toWellFormed();
}

/** A key holds a form's address, which is not masked. */
function hashOf(text: string): string {
  let hash = 0;
  for (let at = 0; at < text.length; at++)
    hash = (Math.imul(hash, 16777619) ^ text.charCodeAt(at)) >>> 0;
  return hash.toString(36);
}
