// The keyboard shortcuts. The browser owns them.

/** Empty if there is none, as when another extension had those keys first. */
export async function shortcutFor(command: "stop" | "show-question"): Promise<string> {
  const commands = (await chrome.commands?.getAll()) ?? [];
  return commands.find(({ name }) => name === command)?.shortcut ?? "";
}

/** Undefined where the browser has no page for it that we can open. */
export function shortcutEditor(): (() => unknown) | undefined {
  const firefox = chrome.commands as { openShortcutSettings?(): Promise<void> } | undefined;
  if (firefox?.openShortcutSettings) return () => firefox.openShortcutSettings?.();
  if (location.protocol !== "chrome-extension:") return undefined;
  return () => chrome.tabs.create({ url: "chrome://extensions/shortcuts" });
}
