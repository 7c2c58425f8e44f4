import { API_BASE, getToken, parse, request } from "./client.js";

export async function listUnread() {
  const response = await fetch(`${API_BASE}/notifications`, {
    cache: "no-store",
    headers: { Authorization: `Bearer ${getToken()}` },
  });
  return parse(response);
}

export async function getAnnouncement() {
  try {
    return await request("/notifications/announcement", { auth: false });
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}
