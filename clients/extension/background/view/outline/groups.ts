// One line for the many controls that repeat from row to row.

import { areDistinct, type Line, roleAndName } from "../lines.ts";
import { isField } from "../nodes.ts";

/** The line that is shown in place of a line; null if another line stands for it. */
export type Replacements = Map<Line, Line | null>;

const SHORT_PAGE_LINES = 80;
const MIN_REPEATS = { shortPage: 12, longPage: 4 };

/** The rows themselves stay apart. */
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
