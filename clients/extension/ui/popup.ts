import { byId } from "./dom.ts";
import { openReceipt } from "./open-receipt.ts";
import { drawSiteCard } from "./site-card.ts";
import { drawStatusCard } from "./status-card.ts";
import { isSetUp } from "./wording.ts";
import { watch } from "./worker.ts";

watch((overview) => {
  drawStatusCard(overview);
  byId("set-up").hidden = isSetUp(overview);
  for (const id of ["site-card", "open-receipt", "settings", "connect-agent"])
    byId(id).hidden = !isSetUp(overview);
  drawSiteCard(overview);
});

byId("set-up").onclick = () => chrome.tabs.create({ url: "welcome.html" }).then(() => close());
byId("settings").onclick = () => chrome.runtime.openOptionsPage();
byId("open-receipt").onclick = () => openReceipt().then(() => close());
