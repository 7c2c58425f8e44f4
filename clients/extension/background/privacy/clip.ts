import { maskFlowSecrets } from "./flow-secret-mask.ts";

/** The start of a text, never cut inside a character. */
export function head(text: string, length: number): string {
  const splitsPair = /[\ud800-\udbff]/.test(text[length - 1] ?? "");
  return text.slice(0, splitsPair ? length - 1 : length);
}

export function clip(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${head(maskFlowSecrets(text), maxLength).trimEnd()}…`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
