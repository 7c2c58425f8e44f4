// A list that React or Vue builds anew with each change. `window.shipped` is what the app believes.

import { useId, useState } from "react";
import { createRoot } from "react-dom/client";
import { createApp, reactive } from "vue/dist/vue.esm-browser.prod.js";

const NAMES = ["Oak", "Elm", "Ash", "Yew"];

function Orders() {
  const [shipped, setShipped] = useState([]);
  window.shipped = shipped;
  // A component that is defined in another is a new one at each render.
  const Row = ({ name }) => (
    <li id={useId()}>
      {name}{" "}
      <button type="button" onClick={() => setShipped([...shipped, name])}>
        Ship
      </button>
    </li>
  );
  const open = NAMES.filter((name) => !shipped.includes(name));
  return (
    <ul>
      {open.map((name, index) => (
        <Row key={index} name={name} />
      ))}
    </ul>
  );
}

if (location.hash === "#react") {
  createRoot(document.getElementById("app")).render(<Orders />);
} else {
  window.shipped = reactive([]);
  createApp({
    setup: () => ({ shipped: window.shipped, names: NAMES }),
    template: `<ul :key="shipped.length">
      <li v-for="name in names.filter((name) => !shipped.includes(name))">
        {{ name }} <button @click="shipped.push(name)">Ship</button>
      </li>
    </ul>`,
  }).mount("#app");
}
