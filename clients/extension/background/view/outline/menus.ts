// The menus of a page: its header, sidebars and footer, with or without landmarks.

import { textOf } from "../../../protocol/tree.ts";
import { clip, counted } from "../../privacy/clip.ts";
import { isWithin, type Line, regionAt, regionsAround } from "../lines.ts";
import { closest, findAll, hasState, isField, type TreeNode } from "../nodes.ts";

export interface Menu {
  /** The line whose place its summary takes: the landmark, or else the first member. */
  anchor: Line;
  node: TreeNode;
  members: Line[];
}

const PERIPHERAL_ROLES = new Set(["navigation", "banner", "contentinfo", "complementary"]);
const MEMBER_ROLES = /^(link|clickable|button|tab|menuitem|treeitem)$/;
const MIN_MEMBERS = 4;
const MAX_MEMBERS = 30;
const MAX_MEMBER_LENGTH = 30;
const MAX_NAME_LENGTH = 24;

export function isPeripheral(region: TreeNode): boolean {
  return PERIPHERAL_ROLES.has(region.role);
}

/** The outermost header, footer, sidebar or menu around a line. */
export function peripheralRegionOf(line: Line): Line | undefined {
  return line.region && regionsAround(line).findLast(({ node }) => isPeripheral(node));
}

/** `mayBeInMenu` keeps out the page's content, since a list of results is links too. */
export function menusOf(lines: Line[], mayBeInMenu: (line: Line) => boolean): Menu[] {
  const menus: Menu[] = [];
  const runs: Menu[] = [];
  const members = lines.filter((line) => MEMBER_ROLES.test(line.node.role) && mayBeInMenu(line));
  for (const [anchor, group] of Map.groupBy(members, peripheralRegionOf)) {
    const own = group.filter(({ node, region }) => node.role === "link" || !isForm(region));
    if (anchor && own.length) menus.push({ anchor, node: anchor.node, members: own });
    if (!anchor) runs.push(...runsOf(own));
  }
  const isMenu = ({ members }: Menu) =>
    members.length >= MIN_MEMBERS &&
    members.length <= MAX_MEMBERS &&
    members.every(({ node }) => (node.name?.length ?? 0) <= MAX_MEMBER_LENGTH);
  return [...menus, ...runs.filter(isMenu)];
}

/** Controls that stand side by side in one box, with no words between them. */
function runsOf(members: Line[]): Menu[] {
  const isLoose = (line: Line) =>
    line.kind === "control" &&
    !line.parent &&
    !isWithin(line, ({ layer, role }) => layer || role === "tablist");
  const boxOf = ({ node }: Line) =>
    closest(node.parent, (at) => at.children?.some((child) => isOther(child, node)));
  const isOther = (child: TreeNode, node: TreeNode) =>
    child.role !== "text" && !closest(node, (at) => at === child);
  return [...Map.groupBy(members.filter(isLoose), boxOf)].flatMap(([node, group]) =>
    node && node.role !== "row" && !node.children?.some(isField)
      ? { anchor: group[0] as Line, node, members: group }
      : [],
  );
}

/** A form that is only a button, as for signing out, is an item like any other. */
function isForm(region: Line | undefined): boolean {
  return (
    !!region && /^(form|search)$/.test(region.node.role) && findAll(region.node, isField).length > 0
  );
}

/** A step finds a control by its name or by the words that it shows. */
function captionOf({ name = "", children = [] }: TreeNode): string {
  const shown = textOf(children);
  return /\p{L}/u.test(shown) && name.includes(shown) ? shown : name;
}

/** The lines of the menus that have been opened, unlike those that are part of the layout. */
export function popupMenusIn(lines: Line[]): Line[] {
  return lines.flatMap((menu, at) => {
    if (menu.kind !== "region" || menu.node.role !== "menu" || !menu.node.inView) return [];
    const inside = regionAt(lines, at);
    const opener = lines[at - 1];
    const isOpen = menu.node.layer || (opener && hasState(opener.node, "expanded"));
    // A script adds its menu at the end of the page.
    return isOpen || inside.at(-1) === lines.at(-1) ? inside : [];
  });
}

/** One line that stands for the members, and names the first `maxNames` of them. */
export function summaryOf({ anchor, node }: Menu, members: Line[], maxNames: number): Line {
  // An item and the link that it wraps count once.
  const items = members.filter(({ node, parent }) => parent?.node.name !== node.name);
  const visible = items.filter(({ node }) => !node.unseen && node.name);
  const names = [...new Set(visible.map(({ node }) => clip(captionOf(node), MAX_NAME_LENGTH)))];
  const isCut = names.length > maxNames || visible.length < items.length;
  const listed = names.length
    ? `: ${names.slice(0, maxNames).join(", ")}${isCut ? ", …" : ""}`
    : "";
  const noun = members.every(({ node }) => node.role === "link") ? "link" : "item";
  const label = anchor.node === node ? anchor.body : "list";
  const body = `${label} (${counted(items.length, noun)}${listed})`;
  return { kind: "region", node, key: anchor.key, region: anchor.region, body, standsFor: members };
}
