// The page around each code editor. `window.setup` has the text and the options.

/** `create` gives the editor's own `text` and `undo`. It calls `changed` when the editor says so. */
export function mount(create) {
  const { text, ...options } = window.setup;
  const host = document.getElementById("host");
  const save = document.getElementById("save");
  window.editor = create(host, text, options, () => (save.disabled = false));
  save.onclick = () => window.report("saved", window.editor.text());
  host.addEventListener("keydown", (event) => {
    if (!event.ctrlKey || event.key !== "s") return;
    event.preventDefault();
    save.click();
  });
}
