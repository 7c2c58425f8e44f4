import { listMembers } from "../api/members.js";
import { getProject } from "../api/projects.js";
import { createTask, listTasks, setDone } from "../api/tasks.js";
import { Field, Form, Select } from "../components/Form.jsx";
import { Problem } from "../components/Problem.jsx";
import { useAction, useQuery } from "../hooks.js";

const UNITS = [
  ["hours", "Hours"],
  ["days", "Days"],
];

export function Project({ id }) {
  const project = useQuery(getProject, id);
  const tasks = useQuery(listTasks, id);
  const members = useQuery(listMembers);
  const [run, error] = useAction();

  const toggle = (task) => run(() => setDone(task, !task.done).then(tasks.reload));
  const add = (values) => createTask(id, values).then(tasks.reload);
  const assignees = (members.data ?? []).map((member) => [member.id, member.email]);

  return (
    <>
      <h1>{project.data?.name}</h1>
      <Problem error={error ?? project.error ?? tasks.error} />
      <ul>
        {tasks.data?.map((task) => (
          <li key={task.id}>
            {task.title}{" "}
            <button type="button" onClick={() => toggle(task)}>
              {task.done ? "Reopen" : "Mark done"}
            </button>
          </li>
        ))}
      </ul>
      <Form label="New task" submit="Add task" onSubmit={add}>
        <Field label="Title" name="title" required />
        <Field label="Estimate" name="amount" type="number" min="1" required />
        <Select label="Unit" name="unit" options={UNITS} />
        <Select label="Assignee" name="assignee" options={[["", "Nobody"], ...assignees]} />
      </Form>
    </>
  );
}
