import { api } from "./client.js";

export const listProjects = () => api.get("/projects", { archived: false, limit: 20 });

export const getProject = (id) => api.get(`/projects/${id}`);

export function createProject(form) {
  return api.post("/projects", {
    name: form.name,
    owner_email: form.owner,
    seats: Number(form.seats),
    visibility: form.visibility,
    description: form.description || undefined,
  });
}

export const archiveProject = (id) => api.post(`/projects/${id}/archive`);

export const deleteProject = (id) => api.delete(`/projects/${id}`);
