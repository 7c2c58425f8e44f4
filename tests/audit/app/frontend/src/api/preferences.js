import { parse } from "./client.js";

export function getPreferences() {
  return fetch("/api/preferences", { credentials: "include" }).then(parse);
}

export function savePreferences({ digest, pageSize }) {
  return fetch("/api/preferences", {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ digest, page_size: Number(pageSize) }),
  }).then(parse);
}
