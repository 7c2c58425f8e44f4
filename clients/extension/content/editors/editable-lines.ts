// The code in an editable element, character for character, with a line for each block.

export interface EditableLines {
  text: string;
  /** Where a point of the DOM lies in the text. */
  offsetOf(node: Node, offset: number): number;
}

export function linesOfEditable(editor: Element): EditableLines {
  const [starts, ends] = [new Map<Node, number>(), new Map<Node, number>()];
  let text = "";
  // A line break is written once something follows it, so the last block and its filler add none.
  let line: "none" | "open" | "ended" = "none";
  const open = () => {
    if (line === "ended") text += "\n";
    line = "open";
  };
  const add = (node: Node): void => {
    const display = node instanceof Element ? getComputedStyle(node).display : "inline";
    if (display === "none") return;
    const isBlock = !/^(inline|contents)/.test(display);
    if (isBlock && line === "open") line = "ended";
    if ((node instanceof Text && node.data) || node instanceof HTMLBRElement) open();
    starts.set(node, text.length);
    if (node instanceof Text) text += node.data;
    for (const child of node.childNodes) add(child);
    ends.set(node, text.length);
    if ((isBlock || node instanceof HTMLBRElement) && line === "open") line = "ended";
  };
  add(editor);
  const offsetOf = (node: Node, offset: number): number => {
    if (node instanceof Text) return (starts.get(node) ?? 0) + offset;
    const child = node.childNodes[offset];
    if (child?.firstChild) return offsetOf(child, 0);
    return (child ? starts.get(child) : ends.get(node)) ?? text.length;
  };
  return { text, offsetOf };
}
