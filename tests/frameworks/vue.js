// A form bound with v-model. `window.state` is what the app believes.

import { createApp, reactive } from "vue/dist/vue.esm-browser.prod.js";

window.state = reactive({
  name: "Old",
  notes: "Old",
  born: "",
  volume: "0",
  plan: "Free",
  news: false,
});

createApp({
  setup: () => ({ state: window.state }),
  template: `<form>
    <input aria-label="name" v-model.lazy="state.name">
    <textarea aria-label="notes" v-model="state.notes"></textarea>
    <input aria-label="born" type="date" v-model="state.born">
    <input aria-label="volume" type="range" v-model="state.volume">
    <select aria-label="plan" v-model="state.plan">
      <option>Free</option>
      <option>Team</option>
    </select>
    <input aria-label="news" type="checkbox" v-model="state.news">
  </form>`,
}).mount("#app");
