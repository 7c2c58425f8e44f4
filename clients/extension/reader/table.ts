/** Rows of cells as the lines of a Markdown table. The first row is its header. */
export function tableLines(rows: string[][]): string[] {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lines = rows.map((row) => {
    const cells = Array.from({ length: width }, (_, column) => escapeCell(row[column] ?? ""));
    return `| ${cells.join(" | ")} |`;
  });
  return width ? lines.toSpliced(1, 0, `|${"---|".repeat(width)}`) : [];
}

function escapeCell(text: string): string {
  return text
    .trim()
    .replaceAll("|", "\\|")
    .replace(/\r\n?|\n/g, "<br>");
}
