import { useState } from "react";
import { api } from "../api/client.js";
import { Field, Form } from "./Form.jsx";

export function SearchBox() {
  const [tasks, setTasks] = useState();
  async function search({ text }) {
    setTasks(await api.get(`/search?q=${encodeURIComponent(text)}&limit=5`));
  }
  return (
    <search>
      <Form label="Task search" submit="Search" onSubmit={search}>
        <Field label="Find a task" name="text" type="search" required />
      </Form>
      {tasks && <p>Found: {tasks.map((task) => task.title).join(", ") || "nothing"}</p>}
    </search>
  );
}
