// Requests whose failure does not break a page.

const ESSENTIAL_RESOURCE = /^(document|frame|fetch|beacon|stream|script|stylesheet|websocket)$/;
const TRACKER_HOST =
  /(^|\.)(google-analytics|googletagmanager|doubleclick|googlesyndication|segment|sentry|mixpanel|amplitude|hotjar|posthog|plausible|clarity|datadoghq|nr-data|fullstory|bugsnag|analytics|telemetry|metrics|stats)\./;
const TRACKER_PATH =
  /\/_{0,2}(analytics|telemetry|collect|beacon|track|tracking|metrics|rum|vitals|pixel|gtag|gtm|sentry|pageviews?)(\.\w+)?(\/|$)/i;
const INESSENTIAL_PATH =
  /\.(map|ico|png|jpe?g|gif|webp|avif|svg|woff2?)$|webpack.hmr|\/(collect|beacon|pixel|telemetry)\/?$/i;

export function isIncidental(
  resource: string,
  method: string,
  url: string,
  origin: string,
): boolean {
  if (!ESSENTIAL_RESOURCE.test(resource)) return true;
  if (resource === "document" || !URL.canParse(url)) return false;
  const address = new URL(url);
  const isOwn = address.origin === origin;
  if (!isOwn && TRACKER_HOST.test(address.hostname)) return true;
  if (method === "GET" && INESSENTIAL_PATH.test(address.pathname)) return true;
  // An app may well read its own /api/metrics in order to show them.
  const readsData = method === "GET" && resource === "fetch" && address.pathname.includes("/api/");
  // Nor is /orders/7/tracking a beacon.
  const isRecordPath = /\/(\d+|[\da-f-]{20,})\/[a-z]+\/?$/i.test(address.pathname);
  const edits = /^(PUT|PATCH|DELETE)$/.test(method);
  return TRACKER_PATH.test(address.pathname) && !readsData && !isRecordPath && !edits;
}
