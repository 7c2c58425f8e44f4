// An ARIA combobox in the shapes that widget libraries give it. It reports each change as "chosen".
//
// search: it is an input that filters. remote: the filter asks this URL. multiple: choices are chips.
// portal: the list is at the end of the body. virtual: only the rows in view exist.
// silent: nothing ties the list to the field. ignores: a click closes the list and chooses nothing.
window.combobox = (host, label, labels, shape = {}) => {
  const ROW_HEIGHT = 24;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const chips = make("span");
  const field = make(shape.search ? "input" : "button", { role: "combobox", ariaLabel: label });
  const list = make("div", { role: "listbox", id: `${label.replaceAll(" ", "-")}-list` });
  let chosen = shape.chosen ?? [];
  let offered = labels;

  function showChoice() {
    if (shape.multiple) chips.replaceChildren(...chosen.map(chip));
    if (shape.search) field.value = shape.multiple ? "" : (chosen[0] ?? "");
    else field.textContent = (!shape.multiple && chosen[0]) || "Choose";
    host.dataset.chosen = chosen;
  }

  function chip(text) {
    return make("span", { textContent: text, style: "margin-right: 8px" });
  }

  function choose(text) {
    if (!shape.ignores) {
      const toggled = chosen.includes(text)
        ? chosen.filter((other) => other !== text)
        : [...chosen, text];
      chosen = shape.multiple ? toggled : [text];
      report("chosen", chosen);
      showChoice();
    }
    if (shape.multiple) drawRows();
    else close();
  }

  function drawRows() {
    const first = shape.virtual ? Math.floor(list.scrollTop / ROW_HEIGHT) : 0;
    const rows = offered.slice(first, shape.virtual ? first + 10 : undefined).map((text, index) =>
      make("div", {
        role: "option",
        textContent: text,
        ariaSelected: chosen.includes(text),
        style: `position: absolute; top: ${(first + index) * ROW_HEIGHT}px; width: 100%`,
        onclick: () => choose(text),
      }),
    );
    const track = list.firstChild ?? list.appendChild(make("div"));
    track.style.height = `${offered.length * ROW_HEIGHT}px`;
    track.replaceChildren(...rows);
  }

  function open() {
    const { left, bottom } = field.getBoundingClientRect();
    list.style = `position: fixed; left: ${left}px; top: ${bottom}px; width: 240px;
      max-height: 192px; overflow: auto; background: white; z-index: 9`;
    (shape.portal ? document.body : host).append(list);
    field.ariaExpanded = true;
    drawRows();
  }

  function close() {
    list.remove();
    field.ariaExpanded = false;
  }

  async function filter() {
    const query = field.value;
    if (shape.remote) await fetch(shape.remote);
    if (query !== field.value) return;
    offered = labels.filter((text) => text.toLowerCase().includes(query.toLowerCase()));
    open();
  }

  let debounce;
  field.oninput = () => {
    clearTimeout(debounce);
    debounce = setTimeout(filter, shape.remote ? 300 : 0);
  };
  field.onclick = open;
  field.onblur = () => {
    close();
    showChoice();
  };
  field.onkeydown = (event) => {
    if (event.key !== "Escape" || !list.isConnected) return;
    event.preventDefault();
    close();
  };
  list.onmousedown = (event) => event.preventDefault();
  if (shape.virtual) list.onscroll = drawRows;
  if (shape.remote) offered = [];
  if (!shape.search) field.type = "button";
  if (!shape.silent) field.setAttribute("aria-controls", list.id);
  host.append(chips, field);
  close();
  showChoice();
};
