import { useState } from "react";
import { getActivity, inviteMember, listMembers, remindMember } from "../api/members.js";
import { Field, Form, Select } from "../components/Form.jsx";
import { Problem } from "../components/Problem.jsx";
import { useAction, useQuery } from "../hooks.js";

const ROLES = [
  ["viewer", "Viewer"],
  ["editor", "Editor"],
  ["admin", "Admin"],
];

function MemberRow({ member }) {
  const [activity, setActivity] = useState();
  const [run, error] = useAction();
  return (
    <li>
      {member.email} ({member.role}){" "}
      <button type="button" onClick={() => run(() => getActivity(member.id).then(setActivity))}>
        Show activity
      </button>{" "}
      <button type="button" onClick={() => run(() => remindMember(member.id))}>
        Send reminder
      </button>
      {activity && <p>Working on: {activity.join(", ") || "nothing"}</p>}
      <Problem error={error} />
    </li>
  );
}

export function Members() {
  const members = useQuery(listMembers);
  const invite = (values) => inviteMember(values).then(members.reload);
  return (
    <>
      <h1>Members</h1>
      <Problem error={members.error} />
      <ul>
        {members.data?.map((member) => (
          <MemberRow key={member.id} member={member} />
        ))}
      </ul>
      <Form label="Invitation" submit="Invite" onSubmit={invite}>
        <Field label="Email" name="email" type="email" required />
        <Select label="Role" name="role" options={ROLES} />
      </Form>
    </>
  );
}
