import type { Overview } from "../protocol/commands.ts";

/** Fills each `<code data-command="pair">` with that command, as this install spells it. */
export function drawCommands({ command }: Overview): void {
  for (const code of document.querySelectorAll<HTMLElement>("[data-command]")) {
    const text = `${command} ${code.dataset.command}`;
    // Writing it again would drop the selection of a person who is copying it.
    if (code.textContent !== text) code.textContent = text;
  }
}
