import { useState } from "react";

export function RowMenu({ label, items }) {
  const [open, setOpen] = useState(false);
  function choose(action) {
    setOpen(false);
    action();
  }
  return (
    <>
      <button
        type="button"
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        ⋯
      </button>
      {open && (
        <div role="menu">
          {Object.entries(items).map(([text, action]) => (
            <button key={text} type="button" role="menuitem" onClick={() => choose(action)}>
              {text}
            </button>
          ))}
        </div>
      )}
    </>
  );
}
