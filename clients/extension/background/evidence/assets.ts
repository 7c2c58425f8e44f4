// Images, fonts, media and the like. They are many, so the log has only those that failed. A spec
// may be about any of them, such as a tracking pixel, so all are kept here, in the worker's memory.

import type { SeenRequest } from "../../protocol/generated.ts";
import { countDropped, type Drops } from "./drops.ts";
import type { Log, WithOrigin } from "./log.ts";

const MAX_ASSETS = 300;

interface Assets extends Drops {
  requests: WithOrigin<SeenRequest>[];
}

const byLog = new WeakMap<Log, Assets>();

export function assetsOf(log: Log): Assets {
  const assets = byLog.get(log) ?? { requests: [], dropped: 0 };
  byLog.set(log, assets);
  return assets;
}

export function appendAsset(log: Log, request: WithOrigin<SeenRequest>): void {
  const assets = assetsOf(log);
  const oldest = assets.requests.push(request) > MAX_ASSETS && assets.requests.shift();
  if (oldest) countDropped(assets, "requests", oldest);
}
