import { api, request } from "./client.js";

const MEMBERS = "/members";

export const listMembers = () => api.get(MEMBERS);

export const inviteMember = ({ email, role }) => api.post(MEMBERS, { email, role });

export const remindMember = (id) => api.post(`${MEMBERS}/${id}/reminders`);

export function getActivity(id) {
  return request(`${MEMBERS}/${id}/activity`, {
    headers: { Accept: "application/json" },
  });
}
