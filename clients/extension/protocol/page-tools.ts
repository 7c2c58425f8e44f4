// The tools that a page offers through WebMCP. All of it is the page's own text, not yet masked.

export interface PageTool {
  name: string;
  description: string;
  /** A JSON Schema, unless the page gave something else. */
  inputSchema?: unknown;
  /** For a tool that a `<form toolname>` declares. */
  form?: { id: number; sendsItself: boolean; hasUnsentInput: boolean };
}

/** `filled`: a form has its values, and waits to be sent. `left`: it has led to another page. */
export type ToolEnd =
  | { kind: "answered"; text: string; isCut: boolean }
  | { kind: "failed"; text: string }
  | { kind: "filled" | "left" };
