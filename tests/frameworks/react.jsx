// A form whose every field is controlled. `window.state` is what the app believes.

import { useState } from "react";
import { createRoot } from "react-dom/client";

function Profile() {
  const [state, setState] = useState({
    name: "Old",
    notes: "Old",
    born: "",
    volume: "0",
    plan: "Free",
    news: false,
    code: "",
    frozen: "Fixed",
  });
  window.state = state;
  const bind = (key, read = (field) => field.value) => ({
    "aria-label": key,
    value: state[key],
    onChange: ({ target }) => setState({ ...state, [key]: read(target) }),
  });
  return (
    <form>
      <input {...bind("name")} />
      <textarea {...bind("notes")} />
      <input type="date" {...bind("born")} />
      <input type="range" {...bind("volume")} />
      <select {...bind("plan")}>
        <option>Free</option>
        <option>Team</option>
      </select>
      <input type="checkbox" checked={state.news} {...bind("news", (field) => field.checked)} />
      <input {...bind("code", (field) => field.value.toUpperCase())} />
      <input {...bind("frozen", () => state.frozen)} />
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Profile />);
