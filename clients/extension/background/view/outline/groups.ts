// One line for many: repeated controls, and the links around the main content.

import { clip, counted } from "../../privacy/clip.ts";
import { areDistinct, type Line, regionsAround, roleAndName } from "../lines.ts";
import { isField, type TreeNode } from "../nodes.ts";

/** The line that is shown in place of a line; null if another line stands for it. */
export type Replacements = Map<Line, Line | null>;

const PERIPHERAL_ROLES = new Set(["navigation", "banner", "contentinfo", "complementary"]);
const SHORT_PAGE_LINES = 80;
const MIN_REPEATS = { shortPage: 12, longPage: 4 };
const MAX_SUMMARY_NAMES = { inView: 10, elsewhere: 3 };
const MAX_SUMMARY_NAME_LENGTH = 24;

export function isPeripheral(region: TreeNode): boolean {
  return PERIPHERAL_ROLES.has(region.role);
}

/** The outermost header, footer, sidebar or menu around a line. */
export function peripheralRegionOf(line: Line): Line | undefined {
  return regionsAround(line).findLast(({ node }) => isPeripheral(node));
}

/** Controls that repeat from row to row. The rows themselves stay apart. */
export function collapseRepeats(lines: Line[]): Replacements {
  const minRepeats = lines.length < SHORT_PAGE_LINES ? MIN_REPEATS.shortPage : MIN_REPEATS.longPage;
  const controls = lines.filter((line) => line.kind === "control");
  const groups = Map.groupBy(controls, (line) =>
    isField(line.node) ? line.body : roleAndName(line),
  );
  const replacements: Replacements = new Map();
  for (const repeats of groups.values()) {
    if (repeats.length < minRepeats || !areDistinct(repeats)) continue;
    for (const repeat of repeats) replacements.set(repeat, null);
    const first = repeats.find(({ node }) => node.inView) ?? (repeats[0] as Line);
    const body = `${first.body} ×${repeats.length} (pick one by within or query)`;
    replacements.set(first, { ...first, body, isSummary: true });
  }
  return replacements;
}

export function summarizePeripheralLinks(lines: Line[]): Replacements {
  const links = lines.filter(({ node }) => node.role === "link");
  const replacements: Replacements = new Map();
  for (const [region, members] of Map.groupBy(links, peripheralRegionOf)) {
    if (!region) continue;
    const names = members.flatMap(({ node }) => (!node.unseen && node.name) || []);
    const maxNames = region.node.inView ? MAX_SUMMARY_NAMES.inView : MAX_SUMMARY_NAMES.elsewhere;
    const shown = [...new Set(names)]
      .slice(0, maxNames)
      .map((name) => clip(name, MAX_SUMMARY_NAME_LENGTH));
    const more = shown.length < members.length ? ", …" : "";
    const listed = shown.length ? `: ${shown.join(", ")}${more}` : "";
    const body = `${region.body} (${counted(members.length, "link")}${listed})`;
    replacements.set(region, { ...region, body });
  }
  return replacements;
}
