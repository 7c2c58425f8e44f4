// One line for many: repeated controls, and the links around the main content.

import { clip, counted } from "../../privacy/clip.ts";
import { differ, type Line, regionsAround, twinKey } from "../lines.ts";
import { isField, type TreeNode } from "../nodes.ts";

/** The form in which a line is shown; null if another line stands for it. */
export type Forms = Map<Line, Line | null>;

const SIDE_ROLES = new Set(["navigation", "banner", "contentinfo", "complementary"]);
const SHORT_PAGE_LINES = 80;
const FEWEST_REPEATS = { shortPage: 12, longPage: 4 };
const SUMMARY_NAMES = { inView: 10, elsewhere: 3 };
const LONGEST_SUMMARY_NAME = 24;

export function isSide(region: TreeNode): boolean {
  return SIDE_ROLES.has(region.role);
}

/** The outermost header, footer, sidebar or menu around a line. */
export function sideOf(line: Line): Line | undefined {
  return regionsAround(line).findLast(({ node }) => isSide(node));
}

/** Controls that repeat from row to row. The rows themselves stay apart. */
export function collapseRepeats(lines: Line[]): Forms {
  const fewest =
    lines.length < SHORT_PAGE_LINES ? FEWEST_REPEATS.shortPage : FEWEST_REPEATS.longPage;
  const controls = lines.filter((line) => line.kind === "control");
  const groups = Map.groupBy(controls, (line) => (isField(line.node) ? line.body : twinKey(line)));
  const forms: Forms = new Map();
  for (const twins of groups.values()) {
    if (twins.length < fewest || !differ(twins)) continue;
    for (const twin of twins) forms.set(twin, null);
    const first = twins.find(({ node }) => node.inView) ?? (twins[0] as Line);
    const body = `${first.body} ×${twins.length} (pick one by within or query)`;
    forms.set(first, { ...first, body });
  }
  return forms;
}

export function summarizeSides(lines: Line[]): Forms {
  const links = lines.filter(({ node }) => node.role === "link");
  const forms: Forms = new Map();
  for (const [side, members] of Map.groupBy(links, sideOf)) {
    if (!side) continue;
    const names = members.flatMap(({ node }) => (!node.unseen && node.name) || []);
    const most = side.node.inView ? SUMMARY_NAMES.inView : SUMMARY_NAMES.elsewhere;
    const shown = [...new Set(names)]
      .slice(0, most)
      .map((name) => clip(name, LONGEST_SUMMARY_NAME));
    const more = shown.length < members.length ? ", …" : "";
    const listed = shown.length ? `: ${shown.join(", ")}${more}` : "";
    forms.set(side, {
      ...side,
      body: `${side.body} (${counted(members.length, "link")}${listed})`,
    });
  }
  return forms;
}
