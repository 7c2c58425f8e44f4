import { getApiKey, request } from "./client.js";

const withKey = () => ({ auth: false, headers: { "X-API-Key": getApiKey() } });

export const getSummary = () => request("/reports/summary", withKey());

export const getProgress = () => request("/reports/progress", withKey());

export function getWorkload(unit) {
  return request("/reports/workload", { ...withKey(), params: { unit } });
}
