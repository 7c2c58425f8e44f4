import { api, request } from "./client.js";

export async function signIn(email, password) {
  const tokens = await request("/auth/login", {
    method: "POST",
    body: { email, password },
    auth: false,
  });
  localStorage.setItem("planner.token", tokens.access_token);
  localStorage.setItem("planner.apiKey", tokens.api_key);
}

export async function signOut() {
  try {
    await api.post("/auth/logout");
  } finally {
    localStorage.clear();
  }
}

export const getMe = () => api.get("/auth/me");
