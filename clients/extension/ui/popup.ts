import { byId } from "./dom.ts";
import { drawSiteCard } from "./site-card.ts";
import { drawStatusCard } from "./status-card.ts";
import { watch } from "./worker.ts";

watch((overview) => {
  const isSetUp = overview.relay.token !== "";
  drawStatusCard(overview);
  byId("set-up").hidden = isSetUp;
  byId("site-card").hidden = !isSetUp;
  byId("settings").hidden = !isSetUp;
  drawSiteCard(overview);
});

for (const id of ["set-up", "settings"]) {
  byId(id).onclick = () => chrome.runtime.openOptionsPage();
}
