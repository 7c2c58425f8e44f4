import { api } from "./client.js";

export const listTasks = (projectId) => api.get(`/projects/${projectId}/tasks`);

export function createTask(projectId, form) {
  return api.post(`/projects/${projectId}/tasks`, {
    title: form.title,
    estimate: { amount: Number(form.amount), unit: form.unit },
    assignee_id: form.assignee ? Number(form.assignee) : null,
  });
}

export const setDone = (task, done) => api.patch(`/tasks/${task.id}`, { done });
