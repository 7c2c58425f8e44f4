// Lists the actions of a page, each kind once.

import type { Traits } from "../../../content/inspect/actions.ts";
import type { PageAction, Survey } from "../../../protocol/generated.ts";
import { LANDMARK_ROLES, textOf } from "../../../protocol/tree.ts";
import { clip } from "../../privacy/clip.ts";
import { frameOf, nodeById, type Snapshot } from "../../tab/snapshot.ts";
import { daysAmong } from "../../view/calendars.ts";
import { MAX_NAME_LENGTH, refTo } from "../../view/describe.ts";
import { closest, findAll, hasState, isInside, type TreeNode, topModal } from "../../view/nodes.ts";
import { keyOf } from "./keys.ts";

const MAX_CONTROLS = 5000;
const MAX_ACTIONS = 400;
const MAX_HREF_LENGTH = 300;
const NO_ACTION = /^(scroller|draggable|slider|listbox|frame|menu|tablist|tree|grid|radiogroup)$/;
const CHOSEN = /^(current|selected|active)$/;
const HOLDS_ACTIONS = /^(menu|menuitem|listbox|dialog|alertdialog|form)$/;
const LEAVES = /^(leaves the page|new tab|download|other app)$/;

type Listed = Pick<Survey, "actions" | "asksForPassword"> & { limits: string[] };

export async function actionsOf(snapshot: Snapshot): Promise<Listed> {
  const { root } = snapshot;
  const all = findAll(
    root,
    (node) =>
      node.control && node.id !== undefined && !NO_ACTION.test(node.role) && !isWrapper(node),
  );
  const paging = pagingOfCalendars(root);
  const controls = all.filter((node) => !paging.has(node)).slice(0, MAX_CONTROLS);
  const traitsByNode = await readTraits(snapshot, controls);
  const modal = topModal(root);
  const actions = new Map<string, PageAction>();
  const namesakes = new Map<string, number>();
  const filledIn = new Set(
    [...traitsByNode].flatMap(([{ document }, { fields = [] }]) =>
      fields.filter(({ spare }) => !spare).map(({ id }) => `${document.key}:${id}`),
    ),
  );
  const chosen = new Set<string>();
  let heading = "";
  for (const node of findAll(root, (at) => at.role === "heading" || traitsByNode.has(at))) {
    const traits = traitsByNode.get(node);
    if (!traits) heading = node.name || textOf(node.children ?? []);
    if (!traits || !isUsable(node, traits)) continue;
    // Its form's button sets it.
    if (
      traits.enclosed &&
      !/^(enter|submit)$/.test(traits.how) &&
      filledIn.has(`${node.document.key}:${node.id}`)
    )
      continue;
    const href = traits.hazards.some((hazard) => LEAVES.test(hazard)) ? node.href : undefined;
    const { key: name, isShared } = keyOf({ node, traits, heading, href });
    const nth = isShared ? 0 : (namesakes.get(name) ?? 0);
    namesakes.set(name, nth + 1);
    const key = `${hashOf(name)}.${nth}`;
    const covered = !!modal && !isInside(node, modal);
    const known = actions.get(key);
    const alike = known ? (known.alike ?? 0) + 1 : 0;
    // A click on the page or the option that is chosen already would do nothing.
    const isBetter = known?.covered ? !covered : !covered && chosen.delete(key);
    if (known && !isBetter) known.alike = alike;
    else {
      const region = regionOf(node, href, heading);
      actions.set(key, { key, ...describe(snapshot, node, traits, href), alike, covered, region });
      if (!href && node.states?.some((state) => CHOSEN.test(state))) chosen.add(key);
    }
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

function isUsable(node: TreeNode, { fields = [], enclosed, inert, hazards }: Traits): boolean {
  // A button may be disabled only until its fields are filled.
  if (hasState(node, "disabled")) return fields.some(({ spare }) => enclosed || !spare);
  if (!node.unseen || hazards.includes("upload")) return true;
  // A row may show its buttons under the pointer. Anything else is planned once it is on show.
  if (closest(node.parent, (at) => !at.unseen && /^(row|listitem)$/.test(at.role))) return true;
  return !inert && node.role !== "clickable";
}

/** What stands above the days of a date picker only turns its pages, of which there is no end. */
function pagingOfCalendars(root: TreeNode): Set<TreeNode> {
  const popups = findAll(root, ({ layer, role }) => layer === "overlay" || role === "dialog");
  return new Set(
    popups.flatMap((popup) => {
      const nodes = findAll(popup, () => true);
      const [first] = daysAmong(nodes);
      const above = first ? nodes.slice(0, nodes.indexOf(first)) : [];
      return above.some(({ role }) => role === "textbox") ? [] : above;
    }),
  );
}

/** The part of the page that it shares its turns with. */
function regionOf(node: TreeNode, href: string | undefined, heading: string): string {
  const landmark = closest(node, ({ role }) => LANDMARK_ROLES.has(role));
  if (href || node.role === "tab" || landmark?.role === "navigation") return "links";
  return hashOf(`${landmark?.role} ${landmark?.name} ${heading}`);
}

/** A click on it would land on one of the controls that it holds. */
function isWrapper(node: TreeNode): boolean {
  const isControl = (at: TreeNode) => at.control && !at.unseen;
  const hasText = (at: TreeNode): boolean =>
    at.role === "text" ? !!at.name?.trim() : !isControl(at) && !!at.children?.some(hasText);
  if (node.role !== "clickable") return false;
  if (findAll(node, ({ role }) => HOLDS_ACTIONS.test(role)).length) return true;
  // React listens on the root of each portal.
  const isPopup = findAll(node, ({ layer }) => layer).length > 0;
  const held = findAll(node, isControl).length - 1;
  return held > 0 && (isPopup || !node.children?.some(hasText));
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
  const { how, hazards, value, refused } = traits;
  const isCard = node.role === "clickable" && node.item;
  const fields = (isCard ? [] : (traits.fields ?? [])).map(({ id, ...sample }) => {
    // What a page draws in a field's place may stand for it in the tree.
    const field = nodeById(frameOf(snapshot, node), id) ?? {
      role: "",
      id,
      document: node.document,
    };
    return { ref: refTo(field), name: nameOf(field), ...sample };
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
    submits: traits.form !== undefined,
    refused: refused || hasState(node, "disabled"),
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
