import { showText } from "./dom.ts";
import { drawRelayForm } from "./relay-form.ts";
import { drawSiteList } from "./site-list.ts";
import { drawStatusCard } from "./status-card.ts";
import { watch } from "./worker.ts";

watch((overview) => {
  drawStatusCard(overview);
  drawRelayForm(overview);
  drawSiteList(overview);
  showText("instance-id", overview.instanceId);
});
