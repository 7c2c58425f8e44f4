export const API_BASE = "/api";

export const getToken = () => localStorage.getItem("planner.token");
export const getApiKey = () => localStorage.getItem("planner.apiKey");

export async function parse(response) {
  if (response.status === 204) return null;
  const data = await response.json();
  if (response.ok) return data;
  const message = typeof data.detail === "string" ? data.detail : "The request was not valid";
  throw Object.assign(new Error(message), { status: response.status });
}

export async function request(path, { method = "GET", params, body, headers, auth = true } = {}) {
  const query = params ? `?${new URLSearchParams(params)}` : "";
  const response = await fetch(`${API_BASE}${path}${query}`, {
    method,
    headers: {
      ...(auth && { Authorization: `Bearer ${getToken()}` }),
      ...(body && { "Content-Type": "application/json" }),
      ...headers,
    },
    body: body && JSON.stringify(body),
  });
  return parse(response);
}

export const api = {
  get: (path, params) => request(path, { params }),
  post: (path, body) => request(path, { method: "POST", body }),
  put: (path, body) => request(path, { method: "PUT", body }),
  patch: (path, body) => request(path, { method: "PATCH", body }),
  delete: (path) => request(path, { method: "DELETE" }),
};
