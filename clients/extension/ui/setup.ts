import { drawAllowedWrites } from "./allowed-write-list.ts";
import { showText } from "./dom.ts";
import { watchLog } from "./log-card.ts";
import { drawCommands } from "./own-command.ts";
import { drawPairForm } from "./pair-form.ts";
import { drawPairedCard } from "./paired-card.ts";
import { drawRelayForm } from "./relay-form.ts";
import { drawSafetyCard } from "./safety-card.ts";
import { offerAgents } from "./site-form.ts";
import { drawScriptList, drawSiteList } from "./site-list.ts";
import { drawStatusCard } from "./status-card.ts";
import { watch } from "./worker.ts";

watch((overview) => {
  drawStatusCard(overview);
  drawRelayForm(overview);
  drawPairForm(overview);
  drawPairedCard(overview);
  drawCommands(overview);
  drawSiteList(overview);
  drawScriptList(overview);
  drawAllowedWrites(overview);
  drawSafetyCard(overview);
  offerAgents(
    overview.grants.flatMap(({ agent: id, agentName: name }) => (id ? [{ id, name }] : [])),
  );
  showText("instance-id", overview.instanceId);
});
watchLog();
